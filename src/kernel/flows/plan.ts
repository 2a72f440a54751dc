// The path that an action means, from where the vehicle is.
import { offsetNedM } from '../../geometry/place.js';
import { add, length, subtract, type Vector3 } from '../../geometry/vector.js';
import type { Action, Waypoint } from '../../schema/action.js';
import type { Contract } from '../../schema/contract.js';
import { stoppingPointNedM } from '../limits/stopping.js';
import type { NavigationState } from '../limits/navigation.js';

const AT_REST_MPS = 0.5;

export const isAtRest = ({ velocityNedMps }: NavigationState): boolean =>
  length(velocityNedMps) < AT_REST_MPS;

function placeOf(waypoint: Waypoint, { home }: NavigationState): Vector3 {
  const { latitude_deg: latitudeDeg, longitude_deg: longitudeDeg } = waypoint;
  const [north, east] =
    latitudeDeg === undefined || longitudeDeg === undefined
      ? [waypoint.north_of_home_m ?? NaN, waypoint.east_of_home_m ?? NaN]
      : offsetNedM(home, { latitudeDeg, longitudeDeg });
  return [north, east, -waypoint.altitude_above_home_m];
}

/** Where the vehicle would come to rest. Every action but a landing begins by stopping. */
export function restingPointNedM(here: NavigationState): Vector3 {
  return isAtRest(here) ? here.positionNedM : stoppingPointNedM(here.positionNedM, here.velocityNedMps);
}

export function coastM(here: NavigationState): number {
  return length(subtract(restingPointNedM(here), here.positionNedM));
}

/** The places to fly to, in order. A return ends above home, where the landing begins. */
export function targetsOf(action: Action, here: NavigationState, contract: Contract): Vector3[] {
  const [north, east, down] = here.positionNedM;
  switch (action.type) {
    case 'takeoff':
      return [[north, east, -action.altitude_above_home_m]];
    case 'goto':
      return [placeOf(action, here)];
    case 'move':
      return [add(here.positionNedM, [action.north_m ?? 0, action.east_m ?? 0, -(action.up_m ?? 0)])];
    case 'route':
      return action.waypoints.map((waypoint) => placeOf(waypoint, here));
    case 'rtl': {
      const homeward = Math.min(down, -contract.min_altitude_above_home_m);
      const highest = Math.max(homeward, -(contract.max_altitude_above_home_m ?? Infinity));
      return [[0, 0, highest]];
    }
    case 'stop':
    case 'land':
      return [];
  }
}
