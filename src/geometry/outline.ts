// Fences and zones as lines to draw, in metres from a place.
import { type Coordinates, offsetNedM } from './place.js';
import { cos, sin } from './trigonometry.js';
import { add, type Vector3 } from './vector.js';

type Pair = readonly [number, number];

/** An area as a contract or the site writes it. */
export interface DrawnArea {
  center?: Pair;
  radius_m?: number;
  polygon?: readonly Pair[];
  holes?: readonly (readonly Pair[])[];
  center_from_origin_m?: Pair;
  polygon_from_origin_m?: readonly Pair[];
}

/** What the metres count from. An area can be drawn only if the part that it needs is known. */
export interface Datum {
  place: Coordinates | undefined;
  /** The estimator's origin. */
  originNedM: Vector3 | undefined;
}

const CIRCLE_CORNERS = 96;

export function circleOutline(centreNedM: Vector3, radiusM: number): Vector3[] {
  return Array.from({ length: CIRCLE_CORNERS }, (_, index) => {
    const angleRad = (2 * Math.PI * index) / CIRCLE_CORNERS;
    return add(centreNedM, [radiusM * cos(angleRad), radiusM * sin(angleRad), 0]);
  });
}

/** The edge, and then each hole. Empty if the area cannot be placed. */
export function outlineOf(area: DrawnArea, { place, originNedM }: Datum): Vector3[][] {
  const onGlobe = ([latitudeDeg, longitudeDeg]: Pair) =>
    place ? [offsetNedM(place, { latitudeDeg, longitudeDeg })] : [];
  const fromOrigin = ([northM, eastM]: Pair): Vector3[] =>
    originNedM ? [[originNedM[0] + northM, originNedM[1] + eastM, 0]] : [];
  const { center, center_from_origin_m: localCenter, radius_m: radiusM = 0 } = area;
  const centres = [...(center ? onGlobe(center) : []), ...(localCenter ? fromOrigin(localCenter) : [])];
  return [
    ...centres.map((centre) => circleOutline(centre, radiusM)),
    ...[area.polygon ?? [], ...(area.holes ?? [])].map((ring) => ring.flatMap(onGlobe)),
    (area.polygon_from_origin_m ?? []).flatMap(fromOrigin),
  ].filter((ring) => ring.length > 0);
}

/** Where a label goes. */
export function middleOf(ring: readonly Vector3[]): Vector3 {
  const mean = (axis: 0 | 1) => ring.reduce((sum, corner) => sum + corner[axis], 0) / ring.length;
  return [mean(0), mean(1), 0];
}
