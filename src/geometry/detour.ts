// The shortest way over the ground that keeps a margin from some regions: A* over their corners.
import {
  crossings,
  depthM,
  distanceToLegM,
  forEachEdge,
  groundDistanceM,
  leastGapM,
  nearestShare,
  type Region,
  type Side,
} from './region.js';
import { cos, sin } from './trigonometry.js';
import { add, between, dot, horizontal, length, scale, subtract, unit, type Vector3 } from './vector.js';

export interface Obstacle {
  region: Region;
  forbidden: Side;
}

/** The search runs between two cycles, so it counts the edges that it looks at, and gives up. */
export interface Effort {
  left: number;
}

/** A place to turn at. A shortest way only grazes it, so it has both neighbours on one side. */
interface Corner {
  place: Vector3;
  neighbours?: readonly [Vector3, Vector3];
}

const CIRCLE_SIDES = 16;
/** Corners stand a little further off than the margin, so that a leg between two of them keeps it. */
const SPARE = 1.02;
const ROUNDING_M = 1e-6;

export const costOf = ({ region }: Obstacle): number =>
  region.ringsNedM?.reduce((sum, ring) => sum + ring.length, 0) ?? 1;

/** Negative on the forbidden side. */
export const roomM = ({ region, forbidden }: Obstacle, place: Vector3): number =>
  -depthM(region, forbidden, place);

/** An end that is nearer than the margin already may be left or reached, but no nearer. */
function blocks(obstacle: Obstacle, from: Vector3, to: Vector3, marginM: number, effort: Effort): boolean {
  const { region, forbidden } = obstacle;
  const gapM = leastGapM(region, from, to);
  effort.left--;
  if (forbidden === 'inside' && gapM >= marginM) return false;
  effort.left -= 4 * costOf(obstacle);
  const neededM = Math.min(marginM, roomM(obstacle, from), roomM(obstacle, to)) - ROUNDING_M;
  if (neededM < 0) return true;
  if (!region.ringsNedM) return forbidden === 'inside' && gapM < neededM;
  const isNear = (corner: Vector3) => distanceToLegM(corner, from, to) < neededM;
  return (
    region.ringsNedM.some((ring) => ring.some(isNear)) || crossings(region.ringsNedM, from, to).length > 0
  );
}

function aroundCircle({ centerNedM, radiusM }: Region, marginM: number): Corner[] {
  const reachM = (radiusM + marginM) / cos(Math.PI / CIRCLE_SIDES);
  const at = (side: number) => {
    const angleRad = (2 * Math.PI * side) / CIRCLE_SIDES;
    return add(centerNedM, [reachM * cos(angleRad), reachM * sin(angleRad), 0]);
  };
  return Array.from({ length: CIRCLE_SIDES }, (_, side) => ({ place: at(side) }));
}

/** On the outer side of each bend. A sharp one gets two, so that they stay near it. */
function aroundRing(ring: readonly Vector3[], marginM: number): Corner[] {
  const corners = ring.filter((corner, index) => groundDistanceM(corner, ring.at(index - 1) ?? corner) > 0);
  return corners.flatMap((corner, index): Corner[] => {
    const [before = corner, after = corner] = [corners.at(index - 1), corners[index + 1] ?? corners[0]];
    const [u, v] = [unit(subtract(corner, before)), unit(subtract(corner, after))];
    if (length(add(u, v)) < ROUNDING_M) return [];
    const outward = unit(add(u, v));
    if (dot(u, v) <= 0) {
      const offset = scale(outward, marginM / Math.sqrt((1 - dot(u, v)) / 2));
      return [{ place: add(corner, offset), neighbours: [add(before, offset), add(after, offset)] }];
    }
    return [[u, v] as const, [v, u] as const].map(([edge, other]) => {
      const aside = unit(subtract(other, scale(edge, dot(edge, other))));
      return { place: add(corner, scale(add(edge, aside), marginM)) };
    });
  });
}

function cornersOf({ region, forbidden }: Obstacle, marginM: number): Corner[] {
  if (region.ringsNedM) return region.ringsNedM.flatMap((ring) => aroundRing(ring, marginM * SPARE));
  return forbidden === 'inside' ? aroundCircle(region, marginM * SPARE) : [];
}

function grazes({ place, neighbours }: Corner, other: Vector3): boolean {
  if (!neighbours) return true;
  const [north, east] = [place[0] - other[0], place[1] - other[1]];
  const sineTo = (point: Vector3) =>
    (north * (point[1] - place[1]) - east * (point[0] - place[0])) /
    (groundDistanceM(place, other) * groundDistanceM(place, point));
  const [first, second] = [sineTo(neighbours[0]), sineTo(neighbours[1])];
  return !(first * second < 0 && Math.min(Math.abs(first), Math.abs(second)) > 0.05);
}

function search(
  obstacles: readonly Obstacle[],
  corners: readonly Corner[],
  [from, to]: readonly [Vector3, Vector3],
  marginM: number,
  effort: Effort,
): Vector3[] | undefined {
  const open = [{ place: from }, { place: to }, ...corners].map((corner: Corner, index) => ({
    corner,
    costM: index === 0 ? 0 : Infinity,
    leftM: groundDistanceM(corner.place, to),
    way: [] as Vector3[],
  }));
  const goal = open[1];
  while (effort.left > 0) {
    const best = open.reduce((a, b) => (b.costM + b.leftM < a.costM + a.leftM ? b : a));
    if (best.costM === Infinity) return undefined;
    if (best === goal) return best.way;
    open.splice(open.indexOf(best), 1);
    effort.left -= 2 * open.length;
    for (const next of open) {
      const [start, end] = [best.corner.place, next.corner.place];
      const costM = best.costM + groundDistanceM(start, end);
      // An end within the margin sees the corners from inside their ring.
      const isTaut =
        next === goal || best.costM === 0 || (grazes(best.corner, end) && grazes(next.corner, start));
      if (costM >= next.costM || !isTaut || effort.left <= 0) continue;
      if (obstacles.some((each) => blocks(each, start, end, marginM, effort))) continue;
      Object.assign(next, { costM, way: [...best.way, end] });
    }
  }
  return undefined;
}

/**
 * The places to fly to, of which the last is `to`. Undefined if there is no way, or if the effort is spent.
 * Only the obstacles that get in the way are searched, so that a site of many zones costs little.
 */
export function findDetour(
  obstacles: readonly Obstacle[],
  ends: readonly [from: Vector3, to: Vector3],
  marginM: number,
  effort: Effort,
): Vector3[] | undefined {
  const [from, to] = [horizontal(ends[0]), horizontal(ends[1])];
  const met: Obstacle[] = [];
  let corners: Corner[] = [];
  for (let way: Vector3[] | undefined = [to]; way; way = search(met, corners, [from, to], marginM, effort)) {
    const legs = way.map((end, index, all) => [all[index - 1] ?? from, end] as const);
    const blocking = obstacles.filter(
      (each) => !met.includes(each) && legs.some(([start, end]) => blocks(each, start, end, marginM, effort)),
    );
    if (blocking.length === 0) return way;
    met.push(...blocking);
    corners = [...corners, ...blocking.flatMap((each) => cornersOf(each, marginM))].filter(({ place }) =>
      met.every((each) => (effort.left -= costOf(each)) > 0 && roomM(each, place) >= marginM),
    );
  }
  return undefined;
}

/** The nearest place that is a margin beyond the edge, for a point on the forbidden side. */
export function wayOutOf({ region }: Obstacle, point: Vector3, marginM: number): Vector3 {
  const place = horizontal(point);
  const { centerNedM, radiusM, ringsNedM } = region;
  const outward =
    groundDistanceM(place, centerNedM) > 0 ? unit(subtract(place, centerNedM)) : ([1, 0, 0] as const);
  let [nearest, nearestM] = [add(centerNedM, scale(outward, radiusM)), Infinity];
  forEachEdge(ringsNedM ?? [], (a, b) => {
    const onEdge = between(a, b, nearestShare(place, a, b));
    if (groundDistanceM(onEdge, place) < nearestM)
      [nearest, nearestM] = [onEdge, groundDistanceM(onEdge, place)];
  });
  return add(nearest, scale(unit(subtract(nearest, place)), marginM));
}
