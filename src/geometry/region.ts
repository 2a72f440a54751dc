// Circles and polygons on the ground, in metres. Heights play no part.
import { spend } from './effort.js';
import {
  distanceToLegM,
  isCrossedOddly,
  legsNear,
  nearestShare,
  searchNear,
  type Strip,
  stripOf,
  turn,
} from './strip.js';
import type { Vector3 } from './vector.js';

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
/** A leg is also probed where it is nearest to each corner, or past this many corners at as many even steps. */
const MAX_PROBES = 48;
/** A leg that enters is refused, and looking at more of its stretches would only refine the figure. */
const MAX_STRETCHES = 4;
const TOUCH_M = 1e-6;

const span = (north: number, east: number) => Math.sqrt(north * north + east * east);
export const groundDistanceM = (a: Vector3, b: Vector3): number => span(a[0] - b[0], a[1] - b[1]);

function between(from: Vector3, to: Vector3, share: number): Vector3 {
  return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1]), 0];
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
  spend(2);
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

/** Only a memo. */
const indexed = new WeakMap<Rings, Strip[]>();

function edgesOf(rings: Rings): Strip[] {
  const known = indexed.get(rings);
  if (known) return known;
  const strips = rings.map((ring) => stripOf([...ring.slice(-1), ...ring]));
  indexed.set(rings, strips);
  return strips;
}

const encloses = (rings: Rings, point: Vector3) =>
  edgesOf(rings).reduce((isInside, ring) => isInside !== isCrossedOddly(ring, point), false);

/** From a leg to the nearest edge, or `mostM` if that is less. */
const edgeGapM = (rings: Rings, from: Vector3, to: Vector3, mostM = Infinity) =>
  searchNear(edgesOf(rings), from, to, mostM, (_, gapM) => gapM);

/** Whether a leg touches an edge, or comes this near to one. */
export const comesWithin = (rings: Rings, from: Vector3, to: Vector3, reachM: number): boolean =>
  searchNear(edgesOf(rings), from, to, reachM, () => -Infinity) === -Infinity;

/** From the nearest edge: positive on the forbidden side, negative on the other. A polygon's is cut off at `mostM`. */
export function depthM(region: Region, side: Side, point: Vector3, mostM = Infinity): number {
  const { centerNedM, radiusM, ringsNedM } = region;
  const sign = side === 'inside' ? 1 : -1;
  const inCircleM = radiusM - groundDistanceM(point, centerNedM);
  spend(2);
  if (!ringsNedM || Number.isNaN(inCircleM)) return sign * inCircleM;
  if (-inCircleM >= mostM) return -sign * mostM;
  return (encloses(ringsNedM, point) ? sign : -sign) * edgeGapM(ringsNedM, point, point, mostM);
}

/** A quick test, which only a polygon can pass: the whole leg is on the right side, and further off than this. */
export function staysClear(
  { ringsNedM }: Region,
  side: Side,
  from: Vector3,
  to: Vector3,
  gapM: number,
): boolean {
  if (!ringsNedM || comesWithin(ringsNedM, from, to, gapM + TOUCH_M)) return false;
  return encloses(ringsNedM, from) === (side === 'outside');
}

/** The shares of the leg at which it meets an edge, in order. */
export function crossings(rings: Rings, from: Vector3, to: Vector3): number[] {
  const shares: number[] = [];
  for (const { from: a, to: b } of legsNear(edgesOf(rings), from, to, TOUCH_M)) {
    const sideA = turn(from, to, a);
    const sideB = turn(from, to, b);
    if (sideA * sideB > 0 || sideA === sideB) continue;
    const share = ((a[0] - from[0]) * (b[1] - a[1]) - (a[1] - from[1]) * (b[0] - a[0])) / (sideB - sideA);
    if (share > 0 && share < 1) shares.push(share);
  }
  return shares.sort((a, b) => a - b);
}

/** The most that a leg goes deeper into the forbidden side, from the least depth that it has had. */
export function relapseM(region: Region, side: Side, from: Vector3, to: Vector3): number {
  const { ringsNedM: rings = [[region.centerNedM]] } = region;
  const nearest =
    rings.reduce((sum, ring) => sum + ring.length, 0) > MAX_PROBES
      ? Array.from({ length: MAX_PROBES }, (_, index) => (index + 0.5) / MAX_PROBES)
      : rings.flat().map((point) => nearestShare(point, from, to));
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
  let [start, enters, stretches] = [0, false, 0];
  for (const end of [...crossings(region.ringsNedM, from, to), 1]) {
    if (depthAt((start + end) / 2) > 0) {
      enters ||= start > 0 || startM <= 0;
      for (const probe of PROBES) deepestM = Math.max(deepestM, depthAt(start + probe * (end - start)));
      if (enters && deepestM > 2 * TOUCH_M && ++stretches >= MAX_STRETCHES) break;
    }
    start = end;
  }
  if (deepestM < 0) deepestM = -edgeGapM(region.ringsNedM, from, to, -deepestM);
  return { depthM: deepestM, enters };
}
