// Circles and polygons on the ground, in metres. Heights play no part.
import { clamp, type Vector3 } from './vector.js';

type Rings = readonly (readonly Vector3[])[];

/** For a polygon, `centerNedM` and `radiusM` give a circle around it. */
export interface Region {
  centerNedM: Vector3;
  radiusM: number;
  /** A place is inside if an odd number of them enclose it, so one within another is a hole. */
  ringsNedM: Rings | undefined;
}

/** Which side of a region's edge is forbidden. */
export type Side = 'inside' | 'outside';

export interface Trespass {
  /** How far a leg gets into the forbidden side. If it stays out, minus its closest approach. */
  depthM: number;
  /** It crosses into the forbidden side, whichever side it started on. */
  enters: boolean;
}

/** Inside a polygon the deepest point of a leg has no closed form, so it is looked for at these shares. */
const PROBES = [0.001, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1];

const span = (north: number, east: number) => Math.sqrt(north * north + east * east);
export const groundDistanceM = (a: Vector3, b: Vector3): number => span(a[0] - b[0], a[1] - b[1]);

function between(from: Vector3, to: Vector3, share: number): Vector3 {
  return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1]), 0];
}

/** How far along the leg it is nearest to the point, from 0 to 1. */
export function nearestShare(point: Vector3, from: Vector3, to: Vector3): number {
  const north = to[0] - from[0];
  const east = to[1] - from[1];
  const along = (point[0] - from[0]) * north + (point[1] - from[1]) * east;
  return clamp(along / (north * north + east * east || 1), 0, 1);
}

export function distanceToLegM(point: Vector3, from: Vector3, to: Vector3): number {
  return groundDistanceM(between(from, to, nearestShare(point, from, to)), point);
}

export const circle = (centerNedM: Vector3, radiusM: number): Region => ({
  centerNedM,
  radiusM,
  ringsNedM: undefined,
});

export function polygon(...ringsNedM: Rings): Region {
  const cornersNedM = ringsNedM.flat();
  const middle = (axis: 0 | 1) => {
    const values = cornersNedM.map((corner) => corner[axis]);
    return (Math.min(...values) + Math.max(...values)) / 2;
  };
  const centerNedM: Vector3 = [middle(0), middle(1), 0];
  const radiusM = Math.max(...cornersNedM.map((corner) => groundDistanceM(corner, centerNedM)));
  return { centerNedM, radiusM, ringsNedM };
}

/** It encloses something, and no two edges cross. A corner may be repeated, as the first often is. */
export function isSimplePolygon(corners: readonly Vector3[]): boolean {
  const turn = (a: Vector3, b: Vector3, c: Vector3) =>
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  // With a margin, since rounding puts the corners of one straight line on both sides of it.
  const parts = (a: Vector3, b: Vector3, c: Vector3, d: Vector3) => turn(a, b, c) * turn(a, b, d) < -1e-3;
  let [doubleAreaM2, crosses] = [0, false as boolean];
  forEachEdge([corners], (a, b) => {
    doubleAreaM2 += turn([0, 0, 0], a, b);
    forEachEdge([corners], (c, d) => {
      crosses ||= parts(a, b, c, d) && parts(c, d, a, b);
    });
  });
  return !crosses && Math.abs(doubleAreaM2) > 0.01;
}

/** No point of the leg is nearer to the region than this. It costs the same for any shape. */
export function leastGapM({ centerNedM, radiusM }: Region, from: Vector3, to: Vector3): number {
  return distanceToLegM(centerNedM, from, to) - radiusM;
}

export function forEachEdge(rings: Rings, visit: (from: Vector3, to: Vector3) => void): void {
  for (const corners of rings) {
    let previous = corners.at(-1);
    for (const corner of corners) {
      visit(previous ?? corner, corner);
      previous = corner;
    }
  }
}

/** From the nearest edge: positive on the forbidden side, negative on the other. */
export function depthM(region: Region, side: Side, point: Vector3): number {
  let sign = side === 'inside' ? 1 : -1;
  if (!region.ringsNedM) return sign * (region.radiusM - groundDistanceM(point, region.centerNedM));
  let nearestM = Infinity;
  forEachEdge(region.ringsNedM, (a, b) => {
    nearestM = Math.min(nearestM, distanceToLegM(point, a, b));
    // A ray to the north crosses an odd number of edges from inside.
    if (a[1] > point[1] === b[1] > point[1]) return;
    if (point[0] < a[0] + ((point[1] - a[1]) / (b[1] - a[1])) * (b[0] - a[0])) sign = -sign;
  });
  return -sign * nearestM;
}

/** The shares of the leg at which it meets an edge, in order. */
export function crossings(rings: Rings, from: Vector3, to: Vector3): number[] {
  const [north, east] = [to[0] - from[0], to[1] - from[1]];
  const sideOf = (corner: Vector3) => north * (corner[1] - from[1]) - east * (corner[0] - from[0]);
  const shares: number[] = [];
  forEachEdge(rings, (a, b) => {
    const sideA = sideOf(a);
    const sideB = sideOf(b);
    if (sideA * sideB > 0 || sideA === sideB) return;
    const share = ((a[0] - from[0]) * (b[1] - a[1]) - (a[1] - from[1]) * (b[0] - a[0])) / (sideB - sideA);
    if (share > 0 && share < 1) shares.push(share);
  });
  return shares.sort((a, b) => a - b);
}

/** The most that a leg goes deeper into the forbidden side, from the least depth that it has had. */
export function relapseM(region: Region, side: Side, from: Vector3, to: Vector3): number {
  const nearest = (region.ringsNedM?.flat() ?? [region.centerNedM]).map((point) =>
    nearestShare(point, from, to),
  );
  let [leastM, worstM] = [Infinity, 0];
  for (const share of [0, ...PROBES, ...nearest].sort((a, b) => a - b)) {
    const hereM = Math.max(0, depthM(region, side, between(from, to, share)));
    leastM = Math.min(leastM, hereM);
    worstM = Math.max(worstM, hereM - leastM);
  }
  return worstM;
}

/** The worst of a straight leg, ends included. */
export function trespass(region: Region, side: Side, from: Vector3, to: Vector3): Trespass {
  const startM = depthM(region, side, from);
  let deepestM = Math.max(startM, depthM(region, side, to));
  if (!region.ringsNedM) {
    const gapM = leastGapM(region, from, to);
    if (side === 'inside') return { depthM: -gapM, enters: startM <= 0 && gapM < 0 };
    return { depthM: deepestM, enters: gapM <= 0 && depthM(region, side, to) > 0 };
  }

  const depthAt = (share: number) => depthM(region, side, between(from, to, share));
  let [start, enters] = [0, false];
  for (const end of [...crossings(region.ringsNedM, from, to), 1]) {
    if (depthAt((start + end) / 2) > 0) {
      enters ||= start > 0 || startM <= 0;
      for (const probe of PROBES) deepestM = Math.max(deepestM, depthAt(start + probe * (end - start)));
    }
    start = end;
  }
  // Two segments that don't cross are closest at an end of one of them.
  forEachEdge(
    region.ringsNedM,
    (corner) => (deepestM = Math.max(deepestM, -distanceToLegM(corner, from, to))),
  );
  return { depthM: deepestM, enters };
}
