// Whether a path stays where a contract and the site allow. A vehicle that is already beyond a limit may move
// back toward it, but never further out.
import { allow, type Effort, isSpent, spend } from '../../geometry/effort.js';
import { depthM, groundDistanceM, leastGapM, relapseM, staysClear, trespass } from '../../geometry/region.js';
import { legsNear, type Strip, stripOf } from '../../geometry/strip.js';
import { between, horizontalLength, length, type Vector3 } from '../../geometry/vector.js';
import { reason } from '../governance/reason.js';
import type { Contract } from '../../schema/contract.js';
import type { Reason, Usage } from '../../schema/flow.js';
import { boundariesOf, type Boundary, type Home, isOnGlobe, isPlaced } from './boundaries.js';
import { overLimit } from './over-limit.js';
import { staysInRoom } from './room.js';
import type { Terms } from './terms.js';

interface Course {
  points: readonly Vector3[];
  start: Vector3;
  end: Vector3;
}

interface Path extends Course {
  strips: readonly Strip[];
  legs: readonly Strip[];
}

/** Of degrees to metres and back. */
const ROUNDING_M = 1e-6;
/** A vehicle this far beyond a limit, which travels as far, must also gain on it: staying out is not returning. */
const [WELL_BEYOND_M, LEAST_GAIN_M] = [1, 0.5];
/** One is enough to refuse a path, and a long one through a thousand would take several cycles. */
const MAX_ZONES_NAMED = 20;
/** A path that takes more to check is refused, so that no proposal holds up a cycle. */
export const CHECKING_EFFORT = 1e6;
const STEPS_A_LEG = 12;

/** Each zone that a point from home is in, and each fence that it is outside. */
export function breachesAt(terms: Terms, home: Home, pointNedM: Vector3) {
  return boundariesOf(terms, home).flatMap((boundary) => {
    const { region, forbidden } = boundary;
    const isFar = forbidden === 'inside' && leastGapM(region, pointNedM, pointNedM) > 0;
    const pastM = isFar ? 0 : depthInM(boundary, pointNedM);
    if (!(pastM > 0)) return [];
    const { rule = '', limit } = boundary.explain(pastM);
    return { rule, zone: forbidden === 'inside' ? String(limit) : null, depthM: pastM };
  });
}

function lingers({ start, end }: Course, startBeyondM: number, endBeyondM: number): boolean {
  const travels = groundDistanceM(start, end) > WELL_BEYOND_M;
  return travels && endBeyondM > WELL_BEYOND_M && startBeyondM - endBeyondM < LEAST_GAIN_M;
}

/** How far a height is between a zone's floor and its ceiling. Negative above or below. */
const heightDepthM = ({ floorM, ceilingM }: Boundary, [, , downM]: Vector3) =>
  Math.min(-downM - floorM, ceilingM + downM);

/** From the nearest side, floor or ceiling: positive where the vehicle may not be. */
const depthInM = (boundary: Boundary, point: Vector3): number =>
  Math.min(depthM(boundary.region, boundary.forbidden, point), heightDepthM(boundary, point));

/** The worst of the part of a leg that is more than `insetM` inside the zone's heights, if any is. */
function trespassWithin(boundary: Boundary, from: Vector3, to: Vector3, insetM: number) {
  const { region, forbidden, floorM, ceilingM } = boundary;
  if (ceilingM === Infinity && floorM === -Infinity) return trespass(region, forbidden, from, to);
  const [lowM, highM] = [floorM + insetM + ROUNDING_M, ceilingM - insetM - ROUNDING_M];
  const [startM, endM] = [-from[2], -to[2]];
  if (lowM > highM || Math.max(startM, endM) < lowM || Math.min(startM, endM) > highM) return undefined;
  const at = (heightM: number, end: Vector3) =>
    heightM >= lowM && heightM <= highM
      ? end
      : between(from, to, ((heightM < lowM ? lowM : highM) - startM) / (endM - startM));
  const { depthM: acrossM, enters } = trespass(region, forbidden, at(startM, from), at(endM, to));
  const upM = Math.min(Math.max(startM, endM) - floorM, ceilingM - Math.min(startM, endM));
  return { depthM: Math.min(acrossM, upM), enters };
}

function legBreachM(boundary: Boundary, from: Vector3, to: Vector3, clearanceM: number): number | undefined {
  const wide = trespassWithin(boundary, from, to, -clearanceM);
  if (!wide || wide.depthM <= ROUNDING_M - clearanceM) return undefined;
  const allowedM = depthInM(boundary, from);
  if (allowedM <= -clearanceM) return wide.depthM;
  const deep = trespassWithin(boundary, from, to, allowedM);
  if (!deep) return undefined;
  // One that only passes by comes nearer first, and is then no further out than it began.
  const relapses = allowedM > 0 && relapseM(boundary.region, boundary.forbidden, from, to) > WELL_BEYOND_M;
  const mostM = deep.enters || relapses ? Math.min(0, allowedM) : allowedM;
  return deep.depthM <= mostM + ROUNDING_M ? undefined : deep.depthM;
}

/** How deep the path goes where it may not, or undefined if it keeps to the boundary. */
function breachM(boundary: Boundary, path: Path, clearanceM: number, effort: Effort): number | undefined {
  const { region, forbidden } = boundary;
  const { centerNedM, radiusM, ringsNedM } = region;
  const legs =
    forbidden === 'inside' ? legsNear(path.strips, centerNedM, centerNedM, radiusM + clearanceM) : path.legs;
  let worstM: number | undefined;
  let isNear = false;
  for (const { from, to } of legs) {
    spend(STEPS_A_LEG);
    if (isSpent(effort)) break;
    if (to === from || staysClear(region, forbidden, from, to, clearanceM)) continue;
    isNear = true;
    const legM = legBreachM(boundary, from, to, clearanceM);
    if (legM !== undefined) worstM = Math.max(worstM ?? -Infinity, legM);
    // Legs beyond a polygon's edge are dear to measure, and the first breach decides.
    if (legM !== undefined && ringsNedM) break;
  }
  if (worstM !== undefined || !isNear) return worstM;
  const endM = depthInM(boundary, path.end);
  return endM > 0 && lingers(path, depthInM(boundary, path.start), endM) ? endM : undefined;
}

export function tooIntricate(): Reason {
  const problem = 'the path runs near too many edges of zones and fences to be checked at once';
  return reason('not_flyable', problem, 'split it into shorter ones', { rule: 'path' });
}

function unplaced({ title }: Boundary, home: Home): Reason {
  if (isOnGlobe(home))
    return reason(
      'guard_not_proceeding',
      `${title} is from the origin, and the local position is stale`,
      'wait',
    );
  const problem = `${title} is on the globe, and the vehicle has only a local position`;
  const remedy = 'wait for a position fix, or give every area in metres from the origin';
  return reason('guard_not_proceeding', problem, remedy, { rule: 'no_global_position' });
}

/** The worst altitude that the path may not reach. `sign` is 1 for a ceiling and -1 for a floor. */
function altitudeBreachM(path: Course, limitM: number, sign: 1 | -1): number | undefined {
  const beyondM = (point: Vector3) => sign * (-point[2] - limitM);
  let worstM: number | undefined;
  let allowedM = beyondM(path.start);
  for (const point of path.points) {
    if (beyondM(point) > Math.max(0, allowedM) + ROUNDING_M) worstM = Math.max(worstM ?? 0, beyondM(point));
    allowedM = Math.min(allowedM, beyondM(point));
  }
  if (lingers(path, beyondM(path.start), beyondM(path.end))) worstM ??= beyondM(path.end);
  return worstM === undefined ? undefined : limitM + sign * worstM;
}

function altitudeFindings(contract: Contract, path: Course): Reason[] {
  const { max_altitude_above_home_m: ceilingM, min_altitude_above_home_m: floorM } = contract;
  const findings: Reason[] = [];
  const highM = ceilingM === undefined ? undefined : altitudeBreachM(path, ceilingM, 1);
  if (ceilingM !== undefined && highM !== undefined) {
    const remedy = `fly no higher than ${ceilingM} m above home`;
    findings.push(overLimit('max_altitude_above_home_m', ceilingM, 'the path reaches', highM, remedy));
  }
  const lowM = altitudeBreachM(path, floorM, -1);
  if (lowM !== undefined) {
    const remedy = `fly at least ${floorM} m above home, or land`;
    findings.push(overLimit('min_altitude_above_home_m', floorM, 'the path goes down to', lowM, remedy));
  }
  return findings;
}

function usageOf(contract: Contract, points: readonly Vector3[]): Usage {
  const { max_altitude_above_home_m: ceilingM, min_altitude_above_home_m: floorM } = contract;
  let [highM, lowM, farM] = [0, Infinity, 0];
  for (const point of points) {
    highM = Math.max(highM, -point[2]);
    lowM = Math.min(lowM, -point[2]);
    farM = Math.max(farM, horizontalLength(point));
  }
  const usage: Usage = {};
  if (ceilingM) usage.max_altitude_above_home_m = highM / ceilingM;
  if (contract.max_distance_from_home_m)
    usage.max_distance_from_home_m = farM / contract.max_distance_from_home_m;
  // Every take-off starts below the floor, which says nothing of how closely an agent hugs it.
  if (floorM > 0 && lowM >= floorM) usage.min_altitude_above_home_m = floorM / lowM;
  return usage;
}

/**
 * Checks each straight leg. The path is from home, and starts where the vehicle is. `clearanceM` is kept
 * from zones and fences, but not from the limits on altitude.
 */
export function checkPath(
  terms: Terms,
  home: Home,
  pathNedM: readonly Vector3[],
  clearanceM = 0,
): { findings: Reason[]; usage: Usage } {
  const [start, end] = [pathNedM[0], pathNedM.at(-1)];
  if (!start || !end || !pathNedM.every((point) => Number.isFinite(length(point)))) {
    const [problem, remedy] = isOnGlobe(home)
      ? ['a point of the path is not a number', 'give every coordinate as a number']
      : ['the vehicle has only a local position', 'give places in metres, and not on the globe'];
    return { findings: [reason('not_flyable', problem, remedy, { rule: 'path' })], usage: {} };
  }
  const strips = [stripOf(pathNedM)];
  const path = { points: pathNedM, start, end, strips, legs: legsNear(strips, start, start, Infinity) };
  const effort = allow(CHECKING_EFFORT);
  const findings: Reason[] = [];
  for (const boundary of boundariesOf(terms, home)) {
    if (!isPlaced(boundary)) return { findings: [unplaced(boundary, home)], usage: {} };
    if (boundary.forbidden === 'inside' && findings.length >= MAX_ZONES_NAMED) continue;
    const worstM = breachM(boundary, path, clearanceM, effort);
    if (worstM !== undefined) findings.push(boundary.explain(worstM));
    if (isSpent(effort)) return { findings: [...findings, tooIntricate()], usage: {} };
  }
  findings.push(...altitudeFindings(terms, path));
  return { findings, usage: usageOf(terms, pathNedM) };
}

/**
 * The same for one leg, and quick if that stays in the room which the cycle has measured. The effort that it
 * spends depends on that memo, so call it within no allowance.
 */
export function checkStraight(terms: Terms, home: Home, start: Vector3, end: Vector3, clearanceM: number) {
  const points = [start, end];
  const isClear =
    Number.isFinite(start[2] + end[2]) && staysInRoom(boundariesOf(terms, home), start, end, clearanceM);
  if (!isClear) return checkPath(terms, home, points, clearanceM);
  return { findings: altitudeFindings(terms, { points, start, end }), usage: usageOf(terms, points) };
}

/** A landing goes straight down, and so into any zone under the vehicle. One that it is in already can't be helped. */
export function checkDescent(terms: Terms, home: Home, fromNedM: Vector3): Reason[] {
  const groundNedM: Vector3 = [fromNedM[0], fromNedM[1], Math.max(0, fromNedM[2])];
  return boundariesOf(terms, home).flatMap((zone) => {
    spend(1);
    const isAbove = -fromNedM[2] >= zone.ceilingM && isPlaced(zone);
    const isOver = isAbove && leastGapM(zone.region, fromNedM, fromNedM) <= 0;
    const worstM = isOver ? legBreachM(zone, fromNedM, groundNedM, 0) : undefined;
    return worstM === undefined ? [] : [zone.explain(worstM)];
  });
}
