// An action as the MODIFY form holds it: text, since a half-typed number is not yet a number.
import { offsetNedM } from '../../../geometry/place.js';
import type { Action, Spot as GivenSpot } from '../../../schema/action.js';
import type { Contract } from '../../../schema/contract.js';
import type { Flow, Point, Situation } from '../../../schema/flow.js';
import { type ActionType, type Field, FORMS } from './forms.js';
import { coordinatesOf, groundDistanceM, HOME, positionOf, type Spot } from './places.js';

export type Values = Partial<Record<Field, string>>;

export interface Draft {
  type: ActionType;
  /** The form's `fields`, and those of the types that it had before. */
  values: Values;
  /** Each has the form's `pointFields`. */
  points: Values[];
}

/** Kept from a limit, which a hover in gusts would otherwise cross. */
const MARGIN_M = 1;
const ORIGIN: Point = { ...HOME, altitude_above_home_m: 0 };

export function typesAllowed({ action }: Flow, contract: Contract | undefined): ActionType[] {
  const all = Object.keys(FORMS) as ActionType[];
  const allowed = all.filter(
    (type) => type === 'release' || (contract?.allowed_actions.includes(type) ?? true),
  );
  const isOffered: Partial<Record<ActionType, boolean>> = {
    // It is entered as a place, just as a goto is.
    move: !allowed.includes('goto'),
    // The form can move a field's corners, but draws none.
    survey: action?.type === 'survey',
    release: action?.type === 'release',
  };
  return allowed.filter((type) => isOffered[type] ?? true);
}

export const millimetres = (valueM: number): number => Number(valueM.toFixed(3));

const asText = (numbers: object): Values =>
  Object.fromEntries(
    Object.entries(numbers).flatMap(([key, value]) =>
      typeof value === 'number' ? [[key, String(millimetres(value))]] : [],
    ),
  );

function fromHome(spot: GivenSpot, home: Situation['home']): Spot {
  const {
    latitude_deg: latitudeDeg,
    longitude_deg: longitudeDeg = 0,
    north_of_home_m = 0,
    east_of_home_m = 0,
  } = spot;
  if (latitudeDeg === undefined || !home) return { north_of_home_m, east_of_home_m };
  const [northM, eastM] = offsetNedM(coordinatesOf(home), { latitudeDeg, longitudeDeg });
  return { north_of_home_m: Number(northM.toFixed(2)), east_of_home_m: Number(eastM.toFixed(2)) };
}

/** The places that the action names. Undefined for one whose path alone says where it leads. */
function placesOf(action: Action | null, home: Situation['home']): Point[] | undefined {
  const at = (spot: GivenSpot, heightM: number) => ({
    ...fromHome(spot, home),
    altitude_above_home_m: heightM,
  });
  switch (action?.type) {
    case 'goto':
    case 'orbit':
      return [at(action, action.altitude_above_home_m)];
    case 'route':
      return action.waypoints.map((waypoint) => at(waypoint, waypoint.altitude_above_home_m));
    case 'survey':
      return action.polygon.map(([latitude_deg, longitude_deg]) =>
        at({ latitude_deg, longitude_deg }, action.altitude_above_home_m),
      );
    default:
      return undefined;
  }
}

/** `radiusM` is how far the path reaches around the point. */
function drawnIn(point: Point, contract: Contract | undefined, radiusM: number): Point {
  const { max_distance_from_home_m: rangeM = Infinity, max_altitude_above_home_m: ceilingM = Infinity } =
    contract ?? {};
  const floorM = contract?.min_altitude_above_home_m ?? -Infinity;
  const [farM, reachM] = [groundDistanceM(HOME, point), Math.max(0, rangeM - radiusM)];
  const inReach = (valueM: number) =>
    farM > reachM ? Number(((valueM * Math.max(0, reachM - MARGIN_M)) / farM).toFixed(1)) : valueM;
  let heightM = point.altitude_above_home_m;
  if (heightM > ceilingM) heightM = Math.max(floorM, ceilingM - MARGIN_M);
  if (heightM < floorM) heightM = Math.min(ceilingM, floorM + MARGIN_M);
  return {
    north_of_home_m: inReach(point.north_of_home_m),
    east_of_home_m: inReach(point.east_of_home_m),
    altitude_above_home_m: heightM,
  };
}

/** What the agent asked for, drawn inside the limits on height, distance and speed. */
export function firstDraft(flow: Flow, contract: Contract | undefined): Draft {
  const { action, path, frozen_context: context } = flow;
  const types = typesAllowed(flow, contract);
  const type = types.find((each) => each === action?.type) ?? types[0] ?? 'stop';
  const places = placesOf(action, context.home) ?? [path.at(-1) ?? positionOf(context) ?? ORIGIN];
  const points = places.map((point) =>
    drawnIn(point, contract, action?.type === 'orbit' ? action.radius_m : 0),
  );
  const speedMps = action && 'speed_mps' in action ? action.speed_mps : undefined;
  // As for the guard, a take-off's speed is a climb rate.
  const limitMps = contract?.[type === 'takeoff' ? 'max_climb_rate_mps' : 'max_speed_mps'] ?? Infinity;
  const at = action?.type === 'look' ? action.at : undefined;
  const sight = at && fromHome(at, context.home);
  const values = asText({
    ...action,
    ...points.at(-1),
    ...{
      at_north_m: sight?.north_of_home_m,
      at_east_m: sight?.east_of_home_m,
      at_height_m: at?.altitude_above_home_m,
    },
    speed_mps: speedMps && Math.min(speedMps, limitMps),
  });
  return { type, values, points: points.map(asText) };
}
