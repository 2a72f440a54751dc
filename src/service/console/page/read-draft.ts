// From the MODIFY form's text to an action, or to what keeps it from being one.
import { placeAt } from '../../../geometry/place.js';
import type { Action } from '../../../schema/action.js';
import type { Point, Situation } from '../../../schema/flow.js';
import { count } from '../../../wording/figures.js';
import { type Draft, millimetres, type Values } from './draft.js';
import { type Field, FIELDS, FORMS } from './forms.js';
import { coordinatesOf, nedOf, positionOf } from './places.js';

type Numbers = Partial<Record<Field, number>>;

interface Reading {
  action?: Action;
  problem?: string;
}

const NO_POSITION = { problem: 'The position of the vehicle is not known.' };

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

const numbersIn = (values: Values, fields: readonly Field[]): Numbers =>
  Object.fromEntries(fields.flatMap((field) => (values[field] ? [[field, Number(values[field])]] : [])));

function move(numbers: Numbers, here: Point): Reading {
  const by = (axis: keyof Point) => millimetres((numbers[axis] ?? 0) - here[axis]);
  const [north_m, east_m, up_m] = [by('north_of_home_m'), by('east_of_home_m'), by('altitude_above_home_m')];
  return { action: { type: 'move', north_m, east_m, up_m, speed_mps: numbers.speed_mps } };
}

function look({
  heading_deg,
  gimbal_pitch_deg,
  at_north_m: northM,
  at_east_m: eastM,
  at_height_m: heightM,
}: Numbers): Reading {
  const hasPlace = (northM ?? eastM ?? heightM) !== undefined;
  if (hasPlace && heading_deg !== undefined) return { problem: 'Give a heading or a place, not both.' };
  if (hasPlace && (northM === undefined || eastM === undefined))
    return { problem: 'A place needs both north and east.' };
  if (!hasPlace && (heading_deg ?? gimbal_pitch_deg) === undefined)
    return { problem: 'It needs a heading, a place or a tilt.' };
  const at = hasPlace
    ? { north_of_home_m: northM, east_of_home_m: eastM, altitude_above_home_m: heightM }
    : undefined;
  return { action: { type: 'look', heading_deg, at, gimbal_pitch_deg } };
}

export function readDraft({ type, values, points }: Draft, situation: Situation): Reading {
  const { fields, pointFields = [] } = FORMS[type];
  const problems = points.map((point, index) => problemIn(point, pointFields, `Point ${index + 1}: `));
  const problem = problemIn(values, fields) ?? problems.find(Boolean);
  if (problem !== undefined) return { problem };

  const numbers = numbersIn(values, fields);
  const places = points.map((point) => numbersIn(point, pointFields) as Point);
  const [here, { home }] = [positionOf(situation), situation];
  if (type === 'takeoff' && (numbers.altitude_above_home_m ?? 0) <= 0)
    return { problem: 'A take-off must end above the ground.' };
  switch (type) {
    case 'move':
      return here ? move(numbers, here) : NO_POSITION;
    case 'look':
      return look(numbers);
    case 'route':
      return { action: { type, waypoints: places, speed_mps: numbers.speed_mps } };
    case 'survey': {
      if (!home) return NO_POSITION;
      const corners = places.map((place) => placeAt(coordinatesOf(home), nedOf(place)));
      const polygon = corners.map(({ latitudeDeg, longitudeDeg }) => [latitudeDeg, longitudeDeg]);
      return { action: { type, ...numbers, polygon } as Action };
    }
    default:
      return { action: { type, ...numbers } as Action };
  }
}
