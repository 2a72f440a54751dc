// A chain of legs over the ground, as a tree of ever narrower strips, so that a question looks at few of them.
import { spend } from './effort.js';
import { type Vector3, ZERO } from './vector.js';

/** The chain keeps within `widthM` of the straight line between its ends. With no halves it is one leg. */
export interface Strip {
  from: Vector3;
  to: Vector3;
  /** Of `from`, in the chain. */
  index: number;
  widthM: number;
  halves: readonly [Strip, Strip] | undefined;
}

/** Gets a leg and its distance, and returns how far to look from then on. */
type Visit = (leg: Strip, gapM: number) => number;

/** How far along the leg it is nearest to the point, from 0 to 1. */
export function nearestShare(point: Vector3, from: Vector3, to: Vector3): number {
  const north = to[0] - from[0];
  const east = to[1] - from[1];
  const along = (point[0] - from[0]) * north + (point[1] - from[1]) * east;
  const share = along / (north * north + east * east || 1);
  return share < 0 ? 0 : share > 1 ? 1 : share;
}

export function distanceToLegM(point: Vector3, from: Vector3, to: Vector3): number {
  const share = nearestShare(point, from, to);
  const north = from[0] + share * (to[0] - from[0]) - point[0];
  const east = from[1] + share * (to[1] - from[1]) - point[1];
  return Math.sqrt(north * north + east * east);
}

/** Positive if `c` is to the right of the line from `a` to `b`. */
export const turn = (a: Vector3, b: Vector3, c: Vector3): number =>
  (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);

export function stripOf(points: readonly Vector3[], first = 0, last = points.length - 1): Strip {
  const from = points[first] ?? ZERO;
  const to = points[last] ?? from;
  let widthM = 0;
  for (let index = first + 1; index < last; index++)
    widthM = Math.max(widthM, distanceToLegM(points[index] ?? from, from, to));
  const middle = (first + last) >> 1;
  const halves =
    last - first > 1 ? ([stripOf(points, first, middle), stripOf(points, middle, last)] as const) : undefined;
  return { from, to, index: first, widthM, halves };
}

function gapM({ from: a, to: b, widthM }: Strip, from: Vector3, to: Vector3): number {
  spend(from === to ? 2 : 5);
  if (from === to) return distanceToLegM(from, a, b) - widthM;
  if (turn(a, b, from) * turn(a, b, to) < 0 && turn(from, to, a) * turn(from, to, b) < 0) return -widthM;
  // Two legs that don't cross are closest at an end of one of them.
  const toStripM = Math.min(distanceToLegM(from, a, b), distanceToLegM(to, a, b));
  return Math.min(toStripM, distanceToLegM(a, from, to), distanceToLegM(b, from, to)) - widthM;
}

/** Visits the legs within reach of a leg or a point, the nearer ones first. Returns the last reach. */
export function searchNear(
  strips: readonly Strip[],
  from: Vector3,
  to: Vector3,
  firstReachM: number,
  visit: Visit,
): number {
  let reachM = firstReachM;
  const descend = (strip: Strip, stripM: number): void => {
    if (!(stripM <= reachM)) return;
    const { halves } = strip;
    if (!halves) {
      reachM = visit(strip, stripM);
      return;
    }
    const firstM = gapM(halves[0], from, to);
    const secondM = gapM(halves[1], from, to);
    if (secondM < firstM) descend(halves[1], secondM);
    descend(halves[0], firstM);
    if (secondM >= firstM) descend(halves[1], secondM);
  };
  for (const strip of strips) descend(strip, gapM(strip, from, to));
  return reachM;
}

/** In the chain's order. */
export function legsNear(strips: readonly Strip[], from: Vector3, to: Vector3, reachM: number): Strip[] {
  const legs: Strip[] = [];
  searchNear(strips, from, to, reachM, (leg) => {
    legs.push(leg);
    return reachM;
  });
  return legs.sort((a, b) => a.index - b.index);
}

/** Whether a ray to the north crosses it an odd number of times. From outside a strip, its straight line tells. */
export function isCrossedOddly({ from: a, to: b, widthM, halves }: Strip, point: Vector3): boolean {
  spend(2);
  if (halves && distanceToLegM(point, a, b) <= widthM + 1e-6)
    return isCrossedOddly(halves[0], point) !== isCrossedOddly(halves[1], point);
  if (a[1] > point[1] === b[1] > point[1]) return false;
  return point[0] < a[0] + ((point[1] - a[1]) / (b[1] - a[1])) * (b[0] - a[0]);
}
