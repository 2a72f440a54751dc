// Whether a path stays where a contract allows. A vehicle that is already beyond a limit may move back
// toward it, but never further out.
import { type Coordinates, offsetNedM } from '../../geometry/place.js';
import {
  circle,
  depthM,
  groundDistanceM,
  leastGapM,
  polygon,
  type Region,
  relapseM,
  type Side,
  trespass,
} from '../../geometry/region.js';
import { horizontalLength, length, type Vector3, ZERO } from '../../geometry/vector.js';
import { reason } from '../governance/reason.js';
import type { Area, Contract } from '../../schema/contract.js';
import type { Reason, Usage } from '../../schema/flow.js';
import { overLimit, shown, shownBeside } from './over-limit.js';

interface Boundary {
  region: Region;
  forbidden: Side;
  explain(depthM: number): Reason;
}

interface Path {
  points: readonly Vector3[];
  start: Vector3;
  end: Vector3;
}

/** Of degrees to metres and back. */
const ROUNDING_M = 1e-6;
/** A vehicle this far beyond a limit, which travels as far, must also gain on it: staying out is not returning. */
const [WELL_BEYOND_M, LEAST_GAIN_M] = [1, 0.5];

function regionOf(
  { center = [NaN, NaN], radius_m = NaN, polygon: corners }: Area,
  home: Coordinates,
): Region {
  const inMetres = ([latitudeDeg, longitudeDeg]: readonly [number, number]) =>
    offsetNedM(home, { latitudeDeg, longitudeDeg });
  return corners ? polygon(corners.map(inMetres)) : circle(inMetres(center), radius_m);
}

const reach = (depthM: number, side: string) =>
  depthM <= 0 ? `comes within ${shown(-depthM) ?? 0} m of` : `goes ${shown(depthM) ?? '?'} m ${side}`;

function zoneBoundary(zone: Area & { name: string }, home: Coordinates): Boundary {
  const rule = 'prohibited_zones';
  const explain = (depthM: number) => {
    const problem = `${rule}: the path ${reach(depthM, 'into')} the zone "${zone.name}"`;
    const details = { rule, limit: zone.name, value: shown(depthM) };
    return reason('prohibited_zone', problem, 'take a route around it', details);
  };
  return { region: regionOf(zone, home), forbidden: 'inside', explain };
}

function fenceBoundary(fence: Area, home: Coordinates): Boundary {
  const rule = 'inclusion_fence';
  const explain = (depthM: number) => {
    const problem = `${rule}: the path ${reach(depthM, 'outside')} the fence`;
    const details = { rule, limit: 0, value: shown(depthM) };
    return reason('limit_exceeded', problem, 'keep every leg inside the fence', details);
  };
  return { region: regionOf(fence, home), forbidden: 'outside', explain };
}

function distanceBoundary(limit: number): Boundary {
  const rule = 'max_distance_from_home_m';
  const explain = (depthM: number) => {
    const value = shownBeside(limit + depthM, limit);
    const against = depthM > 0 ? 'and the limit is' : 'too near the limit of';
    const problem = `${rule}: the path reaches ${value ?? '?'}, ${against} ${limit}`;
    return reason('limit_exceeded', problem, `stay within ${limit} m of home`, { rule, limit, value });
  };
  return { region: circle(ZERO, limit), forbidden: 'outside', explain };
}

function layOut(contract: Contract, home: Coordinates): Boundary[] {
  const { prohibited_zones: zones, inclusion_fence: fence, max_distance_from_home_m: radiusM } = contract;
  return [
    ...zones.map((zone) => zoneBoundary(zone, home)),
    ...(fence ? [fenceBoundary(fence, home)] : []),
    ...(radiusM === undefined ? [] : [distanceBoundary(radiusM)]),
  ];
}

/** Only a memo: the kernel's state holds the contract and home, and a replay lays them out again. */
const laidOut = new WeakMap<Contract, { home: Coordinates; boundaries: Boundary[] }>();

function boundariesOf(contract: Contract, home: Coordinates): Boundary[] {
  let known = laidOut.get(contract);
  if (known?.home.latitudeDeg !== home.latitudeDeg || known.home.longitudeDeg !== home.longitudeDeg) {
    known = { home: { ...home }, boundaries: layOut(contract, home) };
    laidOut.set(contract, known);
  }
  return known.boundaries;
}

/** Each zone that a point from home is in, and each fence that it is outside. */
export function breachesAt(contract: Contract, home: Coordinates, pointNedM: Vector3) {
  return boundariesOf(contract, home).flatMap((boundary) => {
    const { region, forbidden } = boundary;
    const isFar = forbidden === 'inside' && leastGapM(region, pointNedM, pointNedM) > 0;
    const pastM = isFar ? 0 : depthM(region, forbidden, pointNedM);
    if (!(pastM > 0)) return [];
    const { rule = '', limit } = boundary.explain(pastM);
    return { rule, zone: forbidden === 'inside' ? String(limit) : null, depthM: pastM };
  });
}

function lingers({ start, end }: Path, startBeyondM: number, endBeyondM: number): boolean {
  const travels = groundDistanceM(start, end) > WELL_BEYOND_M;
  return travels && endBeyondM > WELL_BEYOND_M && startBeyondM - endBeyondM < LEAST_GAIN_M;
}

/** How deep the path goes where it may not, or undefined if it keeps to the boundary. */
function breachM({ region, forbidden }: Boundary, path: Path, clearanceM: number): number | undefined {
  let worstM: number | undefined;
  let from = path.start;
  let isNear = false;
  for (const to of path.points) {
    if (to !== from && !(forbidden === 'inside' && leastGapM(region, from, to) > clearanceM)) {
      isNear = true;
      const leg = trespass(region, forbidden, from, to);
      const fromM = depthM(region, forbidden, from);
      // One that only passes by comes nearer first, and is then no further out than it began.
      const goesOut = leg.enters || (fromM > 0 && relapseM(region, forbidden, from, to) > WELL_BEYOND_M);
      const allowedM = goesOut ? -clearanceM : Math.max(-clearanceM, fromM);
      if (!(leg.depthM <= allowedM + ROUNDING_M)) worstM = Math.max(worstM ?? -Infinity, leg.depthM);
    }
    from = to;
  }
  if (worstM !== undefined || !isNear) return worstM;
  const endM = depthM(region, forbidden, path.end);
  return lingers(path, depthM(region, forbidden, path.start), endM) ? endM : undefined;
}

/** The worst altitude that the path may not reach. `sign` is 1 for a ceiling and -1 for a floor. */
function altitudeBreachM(path: Path, limitM: number, sign: 1 | -1): number | undefined {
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

function altitudeFindings(contract: Contract, path: Path): Reason[] {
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
  contract: Contract,
  home: Coordinates,
  pathNedM: readonly Vector3[],
  clearanceM = 0,
): { findings: Reason[]; usage: Usage } {
  const [start, end] = [pathNedM[0], pathNedM.at(-1)];
  if (!start || !end || !pathNedM.every((point) => Number.isFinite(length(point)))) {
    const [problem, remedy] = ['a point of the path is not a number', 'give every coordinate as a number'];
    return { findings: [reason('not_flyable', problem, remedy, { rule: 'path' })], usage: {} };
  }
  const path = { points: pathNedM, start, end };
  const findings: Reason[] = [];
  for (const boundary of boundariesOf(contract, home)) {
    const worstM = breachM(boundary, path, clearanceM);
    if (worstM !== undefined) findings.push(boundary.explain(worstM));
  }
  findings.push(...altitudeFindings(contract, path));
  return { findings, usage: usageOf(contract, pathNedM) };
}
