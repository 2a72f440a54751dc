import { atan2, cos, degrees, radians, wrapAngle } from './trigonometry.js';
import type { Vector3 } from './vector.js';

const EARTH_RADIUS_M = 6_371_000;

export interface Coordinates {
  latitudeDeg: number;
  longitudeDeg: number;
}

/** North and east from one place to another nearby, with a down of 0. */
export function offsetNedM(from: Coordinates, to: Coordinates): Vector3 {
  const eastRad = wrapAngle(radians(to.longitudeDeg - from.longitudeDeg)) * cos(radians(from.latitudeDeg));
  return [radians(to.latitudeDeg - from.latitudeDeg) * EARTH_RADIUS_M, eastRad * EARTH_RADIUS_M, 0];
}

/** The inverse of `offsetNedM`. The offset's down is left out. */
export function placeAt(from: Coordinates, [northM, eastM]: Vector3): Coordinates {
  const eastRad = eastM / EARTH_RADIUS_M / cos(radians(from.latitudeDeg));
  const longitudeDeg = from.longitudeDeg + degrees(eastRad);
  return {
    latitudeDeg: from.latitudeDeg + degrees(northM / EARTH_RADIUS_M),
    longitudeDeg: longitudeDeg - 360 * Math.round(longitudeDeg / 360),
  };
}

/** Along the great circle, so for places at any distance. */
export function apartM(a: Coordinates, b: Coordinates): number {
  const haversine = (angleDeg: number) => (1 - cos(radians(angleDeg))) / 2;
  const parallels = cos(radians(a.latitudeDeg)) * cos(radians(b.latitudeDeg));
  const chord =
    haversine(b.latitudeDeg - a.latitudeDeg) + parallels * haversine(b.longitudeDeg - a.longitudeDeg);
  return 2 * EARTH_RADIUS_M * atan2(Math.sqrt(Math.abs(chord)), Math.sqrt(Math.abs(1 - chord)));
}
