// An action as the MODIFY form holds it: text, since a half-typed number is not yet a number.
import type { Action } from '../../../schema/action.js';
import type { Contract } from '../../../schema/contract.js';
import type { Flow, Point, Situation } from '../../../schema/flow.js';
import { count } from '../../../wording/figures.js';
import { type ActionType, type Field, FIELDS, FORMS } from './forms.js';
import { groundDistanceM, HOME, positionOf } from './places.js';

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

/** A move is entered as a place, so it is offered only to an agent that has no goto. */
export function typesAllowed(contract: Contract | undefined): ActionType[] {
  const all = Object.keys(FORMS) as ActionType[];
  const allowed = all.filter((type) => contract?.allowed_actions.includes(type) ?? true);
  return allowed.filter((type) => type !== 'move' || !allowed.includes('goto'));
}

const millimetres = (valueM: number) => Number(valueM.toFixed(3));

const asText = (numbers: object): Values =>
  Object.fromEntries(
    Object.entries(numbers).flatMap(([key, value]) =>
      typeof value === 'number' ? [[key, String(millimetres(value))]] : [],
    ),
  );

function drawnIn(point: Point, contract: Contract | undefined): Point {
  const { max_distance_from_home_m: reachM = Infinity, max_altitude_above_home_m: ceilingM = Infinity } =
    contract ?? {};
  const floorM = contract?.min_altitude_above_home_m ?? -Infinity;
  const farM = groundDistanceM(HOME, point);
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
export function firstDraft({ action, path, frozen_context }: Flow, contract: Contract | undefined): Draft {
  const types = typesAllowed(contract);
  const type = types.find((each) => each === action?.type) ?? types[0] ?? 'stop';
  const end = path.at(-1) ?? positionOf(frozen_context) ?? ORIGIN;
  const targets = action?.type === 'route' && path.length > 0 ? path.slice(-action.waypoints.length) : [end];
  const speedMps = action && 'speed_mps' in action ? action.speed_mps : undefined;
  // As for the guard, a take-off's speed is a climb rate.
  const limitMps = contract?.[type === 'takeoff' ? 'max_climb_rate_mps' : 'max_speed_mps'] ?? Infinity;
  return {
    type,
    values: asText({
      ...action,
      ...drawnIn(end, contract),
      speed_mps: speedMps && Math.min(speedMps, limitMps),
    }),
    points: targets.map((point) => asText(drawnIn(point, contract))),
  };
}

function problemIn(values: Values, fields: readonly Field[], where = ''): string | undefined {
  for (const field of fields) {
    const { label, min, max, unset } = FIELDS[field];
    const text = values[field] ?? '';
    if (text === '' && unset === undefined) return `${where}${label} needs a number.`;
    if (text !== '' && !(Number(text) >= min && Number(text) <= max))
      return `${where}${label} must be between ${count(min)} and ${count(max)}.`;
  }
  return undefined;
}

const numbersIn = (values: Values, fields: readonly Field[]): Partial<Record<Field, number>> =>
  Object.fromEntries(fields.flatMap((field) => (values[field] ? [[field, Number(values[field])]] : [])));

/** The action, or else what keeps the draft from being one. */
export function readDraft(
  { type, values, points }: Draft,
  situation: Situation,
): { action?: Action; problem?: string } {
  const { fields, pointFields = [] } = FORMS[type];
  const problems = points.map((point, index) => problemIn(point, pointFields, `Point ${index + 1}: `));
  const problem = problemIn(values, fields) ?? problems.find(Boolean);
  if (problem !== undefined) return { problem };

  const numbers = numbersIn(values, fields);
  const places = points.map((point) => numbersIn(point, pointFields) as Point);
  const { speed_mps, altitude_above_home_m: heightM = 0 } = numbers;
  if (type === 'takeoff' && heightM <= 0) return { problem: 'A take-off must end above the ground.' };
  if (type === 'route') return { action: { type, waypoints: places, speed_mps } };
  if (type !== 'move') return { action: { type, ...numbers } as Action };

  const here = positionOf(situation);
  if (!here) return { problem: 'The position of the vehicle is not known.' };
  const by = (axis: keyof Point) => millimetres((numbers[axis] ?? 0) - here[axis]);
  return {
    action: {
      type,
      north_m: by('north_of_home_m'),
      east_m: by('east_of_home_m'),
      up_m: by('altitude_above_home_m'),
      speed_mps,
    },
  };
}
