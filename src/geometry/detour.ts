// The shortest way over the ground that keeps a margin from some regions: A* over their corners.
import { type Effort, isSpent, spend } from './effort.js';
import {
  comesWithin,
  depthM,
  forEachEdge,
  groundDistanceM,
  leastGapM,
  type Region,
  type Side,
} from './region.js';
import { simplified } from './simplify.js';
import { nearestShare, turn } from './strip.js';
import { cos, sin } from './trigonometry.js';
import { add, between, dot, horizontal, length, scale, subtract, unit, type Vector3 } from './vector.js';

export interface Obstacle {
  region: Region;
  forbidden: Side;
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
/** The effort of placing a corner, and of weighing a leg between two. */
const [STEPS_A_CORNER, STEPS_A_LEG] = [60, 6];

/** Negative on the forbidden side. It is the quicker for a `mostM`, beyond which it need not be exact. */
export const roomM = ({ region, forbidden }: Obstacle, place: Vector3, mostM = Infinity): number =>
  -depthM(region, forbidden, place, mostM);

/** An end that is nearer than the margin already may be left or reached, but no nearer. */
function blocks(obstacle: Obstacle, from: Vector3, to: Vector3, marginM: number): boolean {
  const { region, forbidden } = obstacle;
  const gapM = leastGapM(region, from, to);
  if (forbidden === 'inside' && gapM >= marginM) return false;
  const neededM =
    Math.min(marginM, roomM(obstacle, from, marginM), roomM(obstacle, to, marginM)) - ROUNDING_M;
  if (neededM < 0) return true;
  if (!region.ringsNedM) return forbidden === 'inside' && gapM < neededM;
  return comesWithin(region.ringsNedM, from, to, neededM);
}

function aroundCircle({ centerNedM, radiusM }: Region, marginM: number): Corner[] {
  const reachM = (radiusM + marginM) / cos(Math.PI / CIRCLE_SIDES);
  const at = (side: number) => {
    const angleRad = (2 * Math.PI * side) / CIRCLE_SIDES;
    return add(centerNedM, [reachM * cos(angleRad), reachM * sin(angleRad), 0]);
  };
  return Array.from({ length: CIRCLE_SIDES }, (_, side) => at(side)).map((place, side, all) => ({
    place,
    neighbours: [all.at(side - 1) ?? place, all[(side + 1) % CIRCLE_SIDES] ?? place],
  }));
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

/** A ring of many corners is turned around at those of a simpler one. Each leg is still held to the true ring. */
function cornersOf({ region, forbidden }: Obstacle, marginM: number): Corner[] {
  const ofCircle = !region.ringsNedM && forbidden === 'inside' ? aroundCircle(region, marginM * SPARE) : [];
  const ofRings = (region.ringsNedM ?? [])
    .map(simplified)
    .flatMap(({ corners, errorM }) => aroundRing(corners, (marginM + errorM) * SPARE));
  spend(STEPS_A_CORNER * (ofCircle.length + ofRings.length));
  return [...ofCircle, ...ofRings];
}

function grazes({ place, neighbours }: Corner, other: Vector3): boolean {
  if (!neighbours) return true;
  const awayM = groundDistanceM(place, other);
  const first = turn(other, place, neighbours[0]) / (awayM * groundDistanceM(place, neighbours[0]));
  const second = turn(other, place, neighbours[1]) / (awayM * groundDistanceM(place, neighbours[1]));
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
  while (!isSpent(effort)) {
    const best = open.reduce((a, b) => (b.costM + b.leftM < a.costM + a.leftM ? b : a));
    if (best.costM === Infinity) return undefined;
    if (best === goal) return best.way;
    open.splice(open.indexOf(best), 1);
    spend(STEPS_A_LEG * open.length);
    for (const next of open) {
      const start = best.corner.place;
      const end = next.corner.place;
      const costM = best.costM + groundDistanceM(start, end);
      if (costM >= next.costM || costM + next.leftM >= (goal?.costM ?? 0)) continue;
      // An end within the margin sees the corners from inside their ring.
      const isTaut =
        next === goal || best.costM === 0 || (grazes(best.corner, end) && grazes(next.corner, start));
      if (!isTaut || isSpent(effort)) continue;
      if (obstacles.some((each) => blocks(each, start, end, marginM))) continue;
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
    const places = [from, ...way];
    const isBlockedBy = (each: Obstacle) =>
      isSpent(effort) ||
      places.some((end, index) => index > 0 && blocks(each, places[index - 1] ?? end, end, marginM));
    const blocking = obstacles.filter((each) => isBlockedBy(each) && !met.includes(each));
    if (isSpent(effort)) return undefined;
    if (blocking.length === 0) return way;
    met.push(...blocking);
    const clearOf =
      (some: readonly Obstacle[]) =>
      ({ place }: Corner) =>
        !isSpent(effort) && some.every((each) => roomM(each, place, marginM) >= marginM);
    const added = blocking.flatMap((each) => (isSpent(effort) ? [] : cornersOf(each, marginM)));
    corners = [...corners.filter(clearOf(blocking)), ...added.filter(clearOf(met))];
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
    spend(STEPS_A_LEG);
    const onEdge = between(a, b, nearestShare(place, a, b));
    if (groundDistanceM(onEdge, place) < nearestM)
      [nearest, nearestM] = [onEdge, groundDistanceM(onEdge, place)];
  });
  return add(nearest, scale(unit(subtract(nearest, place)), marginM));
}
