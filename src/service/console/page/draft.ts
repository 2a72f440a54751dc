// An action as the MODIFY form holds it: text, since a half-typed number is not yet a number.
import type { Vector3 } from '../../../geometry/vector.js';
import { checkPath } from '../../../kernel/limits/airspace.js';
import { overLimit } from '../../../kernel/limits/over-limit.js';
import type { Action } from '../../../schema/action.js';
import type { Contract } from '../../../schema/contract.js';
import type { Flow, Point, Reason, Situation } from '../../../schema/flow.js';
import { coordinatesOf, groundDistanceM, HOME, positionOf } from './places.js';

export type ActionType = Action['type'];
export type DraftPoint = Record<keyof Point, string>;

export interface Draft {
  type: ActionType;
  /** A route uses them all, and the other types the last. */
  points: DraftPoint[];
  speed: string;
}

/** Kept from a limit, which a hover in gusts would otherwise cross. */
const MARGIN_M = 1;
const ORIGIN: Point = { ...HOME, altitude_above_home_m: 0 };

/** A move is entered as a place, so it is offered only to an agent that has no goto. */
export function typesAllowed(contract: Contract | undefined): ActionType[] {
  const all: ActionType[] = ['goto', 'move', 'route', 'takeoff', 'stop', 'land', 'rtl'];
  const allowed = all.filter((type) => contract?.allowed_actions.includes(type) ?? true);
  return allowed.filter((type) => type !== 'move' || !allowed.includes('goto'));
}

/** As for the guard, a take-off's speed is a climb rate. */
const speedRule = (type: ActionType) => (type === 'takeoff' ? 'max_climb_rate_mps' : 'max_speed_mps');

function drawnIn(point: Point, contract: Contract | undefined): DraftPoint {
  const { max_distance_from_home_m: reachM = Infinity, max_altitude_above_home_m: ceilingM = Infinity } =
    contract ?? {};
  const floorM = contract?.min_altitude_above_home_m ?? -Infinity;
  const farM = groundDistanceM(HOME, point);
  const share = farM > reachM ? Math.max(0, reachM - MARGIN_M) / farM : 1;
  let heightM = point.altitude_above_home_m;
  if (heightM > ceilingM) heightM = Math.max(floorM, ceilingM - MARGIN_M);
  if (heightM < floorM) heightM = Math.min(ceilingM, floorM + MARGIN_M);
  const text = (valueM: number) => String(Number(valueM.toFixed(1)));
  return {
    north_of_home_m: text(point.north_of_home_m * share),
    east_of_home_m: text(point.east_of_home_m * share),
    altitude_above_home_m: text(heightM),
  };
}

/** What the agent asked for, drawn inside the limits on height, distance and speed. */
export function firstDraft({ action, path }: Flow, contract: Contract | undefined): Draft {
  const types = typesAllowed(contract);
  const targets = path.slice(action?.type === 'route' ? -action.waypoints.length : -1);
  const speedMps = action && 'speed_mps' in action ? action.speed_mps : undefined;
  const type = types.find((each) => each === action?.type) ?? types[0] ?? 'stop';
  return {
    type,
    points: (targets.length > 0 ? targets : [ORIGIN]).map((point) => drawnIn(point, contract)),
    speed: speedMps === undefined ? '' : String(Math.min(speedMps, contract?.[speedRule(type)] ?? Infinity)),
  };
}

const numbersOf = (point: DraftPoint): Point => ({
  north_of_home_m: Number(point.north_of_home_m),
  east_of_home_m: Number(point.east_of_home_m),
  altitude_above_home_m: Number(point.altitude_above_home_m),
});

/** The action, and the path that it means from where the vehicle is. */
export function readDraft(
  { type, ...draft }: Draft,
  situation: Situation,
): { action: Action; path: Point[] } {
  const here = positionOf(situation) ?? ORIGIN;
  const points = draft.points.map(numbersOf);
  const end = points.at(-1) ?? here;
  const { altitude_above_home_m } = end;
  const speed_mps = draft.speed === '' ? undefined : Number(draft.speed);
  switch (type) {
    case 'goto':
      return { action: { type, ...end, speed_mps }, path: [here, end] };
    case 'move': {
      const north_m = end.north_of_home_m - here.north_of_home_m;
      const east_m = end.east_of_home_m - here.east_of_home_m;
      const up_m = altitude_above_home_m - here.altitude_above_home_m;
      return { action: { type, north_m, east_m, up_m, speed_mps }, path: [here, end] };
    }
    case 'route':
      return { action: { type, waypoints: points, speed_mps }, path: [here, ...points] };
    case 'takeoff':
      return {
        action: { type, altitude_above_home_m, speed_mps },
        path: [here, { ...here, altitude_above_home_m }],
      };
    case 'rtl':
      return { action: { type, speed_mps }, path: [here, { ...here, ...HOME }] };
    case 'stop':
    case 'land':
      return { action: { type }, path: [here] };
  }
}

/** By the guard's own test of a path, since a modified action that breaks a limit ends its flow. */
export function limitsBroken(draft: Draft, situation: Situation, contract: Contract | undefined): Reason[] {
  const { action, path } = readDraft(draft, situation);
  if (!contract || !situation.home || path.length < 2) return [];
  const pathNedM = path.map((at): Vector3 => [
    at.north_of_home_m,
    at.east_of_home_m,
    -at.altitude_above_home_m,
  ]);
  const { findings } = checkPath(contract, coordinatesOf(situation.home), pathNedM);
  const speedMps = ('speed_mps' in action ? action.speed_mps : undefined) ?? 0;
  const rule = speedRule(action.type);
  const limitMps = contract[rule] ?? Infinity;
  if (speedMps > limitMps) findings.push(overLimit(rule, limitMps, 'it is', speedMps, 'fly slower'));
  return findings;
}
