// Places in metres from home, as the drawings need them.
import { useMemo } from 'preact/hooks';
import type { Datum } from '../../../geometry/outline.js';
import type { Coordinates } from '../../../geometry/place.js';
import { type Vector3, ZERO } from '../../../geometry/vector.js';
import type { Point, Situation } from '../../../schema/flow.js';
import { type Areas, boundariesOf, type Boundary } from '../../../wording/areas.js';

export type Spot = Pick<Point, 'north_of_home_m' | 'east_of_home_m'>;

export const HOME: Spot = { north_of_home_m: 0, east_of_home_m: 0 };

export const nedOf = (spot: Spot): Vector3 => [spot.north_of_home_m, spot.east_of_home_m, 0];

export const groundDistanceM = (a: Spot, b: Spot): number =>
  Math.hypot(a.north_of_home_m - b.north_of_home_m, a.east_of_home_m - b.east_of_home_m);

export function positionOf({ vehicle }: Pick<Situation, 'vehicle'>): Point | undefined {
  const { north_of_home_m, east_of_home_m, altitude_above_home_m } = vehicle;
  if (north_of_home_m === null || east_of_home_m === null || altitude_above_home_m === null) return undefined;
  return { north_of_home_m, east_of_home_m, altitude_above_home_m };
}

export function groundSpeedMps({ vehicle }: Pick<Situation, 'vehicle'>): number | null {
  const { velocity_north_mps: north, velocity_east_mps: east } = vehicle;
  return north === null || east === null ? null : Math.hypot(north, east);
}

export const coordinatesOf = (place: NonNullable<Situation['home']>): Coordinates => ({
  latitudeDeg: place.latitude_deg,
  longitudeDeg: place.longitude_deg,
});

/** Indoors there is no home, and places count from the origin. Outdoors the origin wanders, so it is rounded. */
export function useBoundaries(
  home: Situation['home'],
  areas: readonly Areas[],
  origin?: Spot | null,
): Boundary[] {
  const originNedM = home ? origin && nedOf(origin).map(Math.round) : ZERO;
  const [northM, eastM] = [originNedM?.[0], originNedM?.[1] ?? 0];
  return useMemo(() => {
    const datum: Datum = {
      place: home ? coordinatesOf(home) : undefined,
      originNedM: northM === undefined ? undefined : [northM, eastM, 0],
    };
    return boundariesOf(areas, datum, ZERO);
  }, [areas, home?.latitude_deg, home?.longitude_deg, northM, eastM]);
}
