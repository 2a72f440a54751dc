// Ways that the guard plans itself: around or over the zones, and inside the fences.
import { findDetour, roomM, wayOutOf } from '../../geometry/detour.js';
import { allow, type Effort, isSpent } from '../../geometry/effort.js';
import { lengthOf, polyline } from '../../geometry/polyline.js';
import { leastGapM } from '../../geometry/region.js';
import { clamp, distance, type Vector3, ZERO } from '../../geometry/vector.js';
import { checkDescent, checkPath } from './airspace.js';
import { boundariesOf, type Boundary, type Home, isPlaced } from './boundaries.js';
import type { Terms } from './terms.js';

/** Kept from zones and fences, for the autopilot's own error. The second is for a gap too narrow for the first. */
export const MARGINS_M = [3, 1] as const;
/** Some tens of milliseconds. */
const EFFORT = 1e6;
const MAX_HEIGHTS = 6;
/** A metre up and down again takes about as long as this many over the ground. */
const HEIGHT_COST = 5;
const SAME_PLACE_M = 0.05;

export interface Chart {
  terms: Terms;
  home: Home;
  effort: Effort;
}

export const chartOf = (terms: Terms, home: Home): Chart => ({ terms, home, effort: allow(EFFORT) });

export const atHeight = ([northM, eastM]: Vector3, heightM: number): Vector3 => [northM, eastM, -heightM];

/** What a level flight must keep clear of. */
export function obstaclesAt({ terms, home }: Chart, heightM: number, marginM: number): Boundary[] {
  return boundariesOf(terms, home).filter(
    (each) => isPlaced(each) && heightM > each.floorM - marginM && heightM < each.ceilingM + marginM,
  );
}

/** The places to fly to at one height, of which the last is `to`. A vehicle in a zone leaves it first. */
export function levelWay(
  chart: Chart,
  obstacles: readonly Boundary[],
  from: Vector3,
  to: Vector3,
  marginM: number,
) {
  if (isSpent(chart.effort)) return undefined;
  const trap = obstacles.find((each) => roomM(each, from, marginM) <= 0);
  const exit = trap ? [wayOutOf(trap, from, marginM)] : [];
  const detour = findDetour(obstacles, [exit[0] ?? from, to], marginM, chart.effort);
  return detour && [...exit, ...detour].map((place) => atHeight(place, -to[2]));
}

/** Straight up or down to the height, and then level. */
function wayAt(chart: Chart, from: Vector3, to: Vector3, marginM: number): Vector3[] | undefined {
  const start = atHeight(from, -to[2]);
  const way = levelWay(chart, obstaclesAt(chart, -to[2], marginM), start, to, marginM);
  return way && (distance(from, start) > SAME_PLACE_M ? [start, ...way] : way);
}

export const keepsTo = ({ terms, home }: Chart, path: Vector3[], clearanceM = 0) =>
  checkPath(terms, home, path, clearanceM).findings.length === 0;

/** The places to fly to. Where there is no way it is the straight line, whose check then says what is wrong. */
export function wayTo(chart: Chart, from: Vector3, to: Vector3): Vector3[] {
  for (const marginM of MARGINS_M) {
    if (keepsTo(chart, [from, to], marginM)) return [to];
    const isSound = (way: Vector3[] | undefined) => (way && keepsTo(chart, [from, ...way]) ? way : undefined);
    const atItsHeight = () => isSound(wayAt(chart, from, to, marginM));
    const atOurs = () => isSound(wayAt(chart, from, atHeight(to, -from[2]), marginM)?.concat([to]));
    // The higher of the two is tried first, since the guard knows nothing of what stands on the ground.
    const way = to[2] > from[2] ? (atOurs() ?? atItsHeight()) : (atItsHeight() ?? atOurs());
    if (way) return way;
  }
  return [to];
}

/** The present height, within the contract's. */
export function homewardM(
  { min_altitude_above_home_m: lowM, max_altitude_above_home_m: highM }: Terms,
  from: Vector3,
) {
  return clamp(-from[2], lowM, highM ?? Infinity);
}

/**
 * The present height first, and then those just over the zones, from the one nearest to the straight way. Never a
 * lower one: the guard knows nothing of the ground, or of who stands on it.
 */
function heightsToTry({ terms, home }: Chart, from: Vector3, marginM: number): number[] {
  const [lowM, highM = Infinity] = [homewardM(terms, from), terms.max_altitude_above_home_m];
  const heightsM = boundariesOf(terms, home)
    .map(({ region, ceilingM }) => ({ heightM: ceilingM + marginM, gapM: leastGapM(region, from, ZERO) }))
    .filter(({ heightM }) => Number.isFinite(heightM) && heightM > lowM && heightM <= highM)
    .sort((a, b) => a.gapM - b.gapM)
    .map(({ heightM }) => heightM);
  return [...new Set([lowM, ...heightsM])].slice(0, MAX_HEIGHTS);
}

/** The quickest way to a place above home from which the vehicle can land. Undefined if none keeps to the terms. */
export function wayHome(chart: Chart, from: Vector3): Vector3[] | undefined {
  const { terms, home } = chart;
  for (const marginM of MARGINS_M) {
    let best: { way: Vector3[]; costM: number } | undefined;
    for (const heightM of heightsToTry(chart, from, marginM)) {
      const above = atHeight([0, 0, 0], heightM);
      const climbCostM = HEIGHT_COST * Math.max(0, heightM + from[2]);
      if (best && distance(from, above) + climbCostM >= best.costM) continue;
      const isStraight = Math.abs(heightM + from[2]) < SAME_PLACE_M && keepsTo(chart, [from, above], marginM);
      const way = isStraight ? [above] : wayAt(chart, from, above, marginM);
      if (!way || !keepsTo(chart, [from, ...way]) || checkDescent(terms, home, above).length > 0) continue;
      const costM = lengthOf(polyline([from, ...way])) + climbCostM;
      if (!best || costM < best.costM) best = { way, costM };
    }
    if (best) return best.way;
  }
  // As just under a floor, where no margin can be kept.
  const above = atHeight(ZERO, homewardM(terms, from));
  return keepsTo(chart, [from, above]) && checkDescent(terms, home, above).length === 0 ? [above] : undefined;
}
