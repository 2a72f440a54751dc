// What the MODIFY form asks for, for each type of action. The ranges are those of schema/action.ts.
import type { Action } from '../../../schema/action.js';

interface FieldSpec {
  label: string;
  min: number;
  max: number;
  /** What it means to leave it empty. Without this it is needed. */
  unset?: string;
}

const ANY_M = { min: -1e6, max: 1e6 };

const SPECS = {
  north_of_home_m: { label: 'North (m)', ...ANY_M },
  east_of_home_m: { label: 'East (m)', ...ANY_M },
  altitude_above_home_m: { label: 'Height (m)', ...ANY_M },
  radius_m: { label: 'Radius (m)', min: 1, max: 10_000 },
  turns: { label: 'Turns', min: 0.05, max: 100, unset: '1' },
  line_spacing_m: { label: 'Line spacing (m)', min: 0.5, max: 1e6 },
  photo_every_m: { label: 'Photo every (m)', min: 0.5, max: 1e6, unset: 'none' },
  heading_deg: { label: 'Heading (°)', min: -360, max: 360, unset: 'as now' },
  gimbal_pitch_deg: { label: 'Camera tilt (°)', min: -90, max: 90, unset: 'as now' },
  at_north_m: { label: 'At north (m)', ...ANY_M, unset: 'none' },
  at_east_m: { label: 'At east (m)', ...ANY_M, unset: 'none' },
  at_height_m: { label: 'At height (m)', ...ANY_M, unset: 'none' },
  speed_mps: { label: 'Speed (m/s)', min: 0.1, max: 1000, unset: 'usual' },
};
export type Field = keyof typeof SPECS;
export const FIELDS: Record<Field, FieldSpec> = SPECS;

interface Form {
  name: string;
  legend?: string;
  fields: readonly Field[];
  /** Of each of its points, if it has a list of them. */
  pointFields?: readonly Field[];
}

export type ActionType = Action['type'];

const SPOT = ['north_of_home_m', 'east_of_home_m'] as const;
const PLACE = [...SPOT, 'altitude_above_home_m'] as const;
const FROM_HOME = 'From home. South and west are negative.';

export const FORMS: Record<ActionType, Form> = {
  goto: { name: 'Fly to a place', legend: FROM_HOME, fields: [...PLACE, 'speed_mps'] },
  move: { name: 'Fly to a place', legend: FROM_HOME, fields: [...PLACE, 'speed_mps'] },
  route: { name: 'Fly a route', fields: ['speed_mps'], pointFields: PLACE },
  takeoff: { name: 'Take off', fields: ['altitude_above_home_m', 'speed_mps'] },
  orbit: {
    name: 'Circle a place',
    legend: FROM_HOME,
    fields: [...PLACE, 'radius_m', 'turns', 'photo_every_m', 'speed_mps'],
  },
  survey: {
    name: 'Survey a field',
    fields: ['altitude_above_home_m', 'line_spacing_m', 'photo_every_m', 'speed_mps'],
    pointFields: SPOT,
  },
  look: {
    name: 'Point the camera',
    legend: 'Give a heading, or a place from home to look at. A tilt of -90 is straight down.',
    fields: ['heading_deg', 'gimbal_pitch_deg', 'at_north_m', 'at_east_m', 'at_height_m'],
  },
  photo: { name: 'Take a photo', fields: [] },
  release: { name: 'Let the other agents fly', fields: [] },
  stop: { name: 'Stop and hover', fields: [] },
  land: { name: 'Land here', fields: [] },
  rtl: { name: 'Return home and land', fields: ['speed_mps'] },
};
