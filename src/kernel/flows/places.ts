// What a plan is made of.
import { offsetNedM } from '../../geometry/place.js';
import type { Vector3 } from '../../geometry/vector.js';
import type { Spot } from '../../schema/action.js';
import type { Reason } from '../../schema/flow.js';
import { reason } from '../governance/reason.js';
import type { Home } from '../limits/boundaries.js';

/** Of a plan's points, and of its photos. */
export const MAX_PLANNED = 2000;

/** Lengths are to the end of the path, so that they stay true wherever the vehicle joins it. */
export interface Plan {
  /** The places still to be reached, from home. */
  targetsNedM: Vector3[];
  /** How many the whole action has, and the number of the first that is left. */
  count: number;
  first: number;
  /** Where the photos still to be taken lie, the next one first. */
  shotsLeftM: number[];
  /** Where the vehicle looks, and from where on it must. */
  facing?: ({ towardNedM: Vector3 } | { headingRad: number }) & { leftM: number };
  /** Why there is no path. */
  problem?: Reason;
}

export function planThrough(targetsNedM: Vector3[]): Plan {
  return { targetsNedM, count: targetsNedM.length, first: 1, shotsLeftM: [] };
}

export function noPlan(rule: string, problem: string, remedy: string): Plan {
  return { ...planThrough([]), problem: reason('not_flyable', problem, remedy, { rule }) };
}

export const tooManyPhotos = (): Plan =>
  noPlan(
    'photo_every_m',
    `it would take over ${MAX_PLANNED} photos`,
    'take them further apart, or split the job',
  );

export function placeOf(spot: Spot & { altitude_above_home_m?: number }, home: Home): Vector3 {
  const { latitude_deg: latitudeDeg, longitude_deg: longitudeDeg } = spot;
  const [north, east] =
    latitudeDeg === undefined || longitudeDeg === undefined
      ? [spot.north_of_home_m ?? NaN, spot.east_of_home_m ?? NaN]
      : offsetNedM(home, { latitudeDeg, longitudeDeg });
  return [north, east, -(spot.altitude_above_home_m ?? NaN)];
}

/** Marks along a stretch, centred on it, so that none lies in a corner that the vehicle rounds. */
export function spacedAlong(lengthM: number, everyM: number): number[] {
  const count = Math.max(1, Math.round(lengthM / everyM));
  return Array.from({ length: count }, (_, index) => lengthM / 2 + (index - (count - 1) / 2) * everyM);
}
