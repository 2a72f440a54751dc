import { cos, degrees, radians } from '../../geometry/trigonometry.js';
import type { Vector3 } from '../../geometry/vector.js';

export interface GeoPoint {
  readonly latitudeDeg: number;
  readonly longitudeDeg: number;
  readonly altitudeMslM: number;
}

/** The field in Zurich where PX4's simulators start. The compass model is for this place. */
export const HOME: GeoPoint = { latitudeDeg: 47.397742, longitudeDeg: 8.545594, altitudeMslM: 488 };

const EARTH_RADIUS_M = 6_371_000;

/** On a flat map around `origin`, which is good to centimetres within a kilometre. */
export function toGeo([northM, eastM, downM]: Vector3, origin: GeoPoint = HOME): GeoPoint {
  return {
    latitudeDeg: origin.latitudeDeg + degrees(northM / EARTH_RADIUS_M),
    longitudeDeg: origin.longitudeDeg + degrees(eastM / parallelRadiusM(origin)),
    altitudeMslM: origin.altitudeMslM - downM,
  };
}

export function toNed(point: GeoPoint, origin: GeoPoint = HOME): Vector3 {
  return [
    radians(point.latitudeDeg - origin.latitudeDeg) * EARTH_RADIUS_M,
    radians(point.longitudeDeg - origin.longitudeDeg) * parallelRadiusM(origin),
    origin.altitudeMslM - point.altitudeMslM,
  ];
}

function parallelRadiusM(origin: GeoPoint): number {
  return EARTH_RADIUS_M * cos(radians(origin.latitudeDeg));
}
