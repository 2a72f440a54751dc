// The path that an action means, from where the vehicle is.
import { add, length, subtract, type Vector3 } from '../../geometry/vector.js';
import type { Action } from '../../schema/action.js';
import type { NavigationState } from '../limits/navigation.js';
import { stoppingPointNedM } from '../limits/stopping.js';
import { atHeight, type Chart, homewardM, wayHome } from '../limits/way.js';
import { planOrbit } from './orbit.js';
import { placeOf, type Plan, planThrough } from './places.js';
import { planSurvey } from './survey.js';

const AT_REST_MPS = 0.5;

export const isAtRest = ({ velocityNedMps }: NavigationState): boolean =>
  length(velocityNedMps) < AT_REST_MPS;

/** Where the vehicle would come to rest. Every action but a landing begins by stopping. */
export function restingPointNedM(here: NavigationState): Vector3 {
  return isAtRest(here) ? here.positionNedM : stoppingPointNedM(here.positionNedM, here.velocityNedMps);
}

export function coastM(here: NavigationState): number {
  return length(subtract(restingPointNedM(here), here.positionNedM));
}

/** A return ends above home, where the landing begins. With no way there it is straight, and fails its check. */
export function planOf(action: Action, here: NavigationState, chart: Chart): Plan {
  const [from, { home }] = [restingPointNedM(here), here];
  switch (action.type) {
    case 'takeoff':
      return planThrough([atHeight(here.positionNedM, action.altitude_above_home_m)]);
    case 'goto':
      return planThrough([placeOf(action, home)]);
    case 'move':
      return planThrough([
        add(here.positionNedM, [action.north_m ?? 0, action.east_m ?? 0, -(action.up_m ?? 0)]),
      ]);
    case 'route':
      return planThrough(action.waypoints.map((waypoint) => placeOf(waypoint, home)));
    case 'orbit':
      return planOrbit(action, from, chart);
    case 'survey':
      return planSurvey(action, from, chart);
    case 'rtl':
      return planThrough(wayHome(chart, from) ?? [atHeight([0, 0, 0], homewardM(chart.terms, from))]);
    case 'look':
    case 'photo':
    case 'stop':
    case 'release':
    case 'land':
      return planThrough([]);
  }
}
