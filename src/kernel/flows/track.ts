// Following a path. The guard moves a position target along it and the autopilot follows, so that speed and
// climb rate are bounded alike on both autopilots, and a guard that dies leaves a target on the checked path.
// The vehicle lags behind the target, and so rounds each corner.
import {
  lengthOf,
  nextIndex,
  pieceOf,
  pointAlong,
  pointsBetween,
  polyline,
  type Polyline,
} from '../../geometry/polyline.js';
import { groundDistanceM } from '../../geometry/region.js';
import {
  clamp,
  distance,
  distanceToPath,
  dot,
  horizontal,
  horizontalLength,
  subtract,
  unit,
  type Vector3,
} from '../../geometry/vector.js';
import { cruiseMps, type Pace, speedsAlong, timesLeftS } from './pace.js';

export interface Track {
  line: Polyline;
  pace: Pace;
  /** At each point of the line. */
  speedsMps: number[];
  timesLeftS: number[];
  /** Of the moving target. */
  alongM: number;
  speedMps: number;
  /** Of the vehicle. */
  flownM: number;
  lastS: number;
  /** For how long the target has waited for a vehicle that is under its speed. */
  laggedS: number;
  /** The nearest that the vehicle has come to the end, and when. */
  best: { leftM: number; atS: number };
}

interface Motion {
  positionNedM: Vector3;
  velocityNedMps: Vector3;
}

/** What else holds the target back. */
export interface Reins {
  /** The target waits here. */
  untilM?: number;
  /** Whether the vehicle may fly straight to the end of this piece of the path, and cut its corners. */
  mayCut?: (piece: readonly Vector3[]) => boolean;
}

/**
 * At its default gains PX4 is up to this share of the pace this soon after its target has had to wait. One that
 * is not follows more gently, and from then on may be led further until it is up to speed.
 */
const [UP_TO_SPEED, EAGER_S] = [0.92, 0.8];
/** A vehicle this near its target cuts nothing. Gusts may keep it further off, so the distance grows. */
const [NEAR_M, NEAR_GROWTH_MPS] = [0.5, 0.2];
/** The target eases into its speed over this time, so that the vehicle does not overshoot it. */
const EASING_S = 0.5;
const MAX_STEP_S = 0.3;
const PROGRESS_M = 0.3;
const HALVINGS = 5;

export function newTrack(points: Vector3[], pace: Pace, nowS: number): Track {
  const line = polyline(points);
  const speedsMps = speedsAlong(line, pace);
  return {
    ...{ line, pace, speedsMps, timesLeftS: timesLeftS(line, pace, speedsMps) },
    ...{ alongM: 0, speedMps: 0, flownM: 0, laggedS: 0, lastS: nowS, best: { leftM: Infinity, atS: nowS } },
  };
}

export const targetOn = ({ line, alongM }: Track): Vector3 => pointAlong(line, alongM);
export const targetHasArrived = ({ line, alongM }: Track): boolean => alongM >= lengthOf(line);

/** Further behind than either autopilot follows at this speed, so something holds the vehicle back. */
const leashM = (speedMps: number) => 3 + 1.5 * speedMps + (speedMps * speedMps) / 4;

/** The nearest mark between the last one and the target's, so that a path which crosses itself can't mislead. */
function markOf({ line, flownM, alongM }: Track, positionNedM: Vector3): number {
  let [startM, bestM, nearestM] = [flownM, flownM, Infinity];
  pieceOf(line, flownM, alongM).reduce((from, to) => {
    const legM = distance(from, to);
    const markM = startM + clamp(dot(subtract(positionNedM, from), unit(subtract(to, from))), 0, legM);
    const offM = distance(positionNedM, pointAlong(line, markM));
    if (offM < nearestM) [bestM, nearestM] = [markM, offM];
    startM += legM;
    return to;
  });
  return Math.min(bestM, alongM);
}

function nextSpeedMps(track: Track, positionNedM: Vector3, stepS: number): number {
  const { line, pace, alongM, speedMps } = track;
  const index = nextIndex(line, alongM);
  const topMps = cruiseMps(line, index, pace);
  const isLeftBehind = distance(targetOn(track), positionNedM) > leashM(pace.speedMps);
  const gainMps2 = Math.min(pace.accelerationMps2, (topMps - speedMps) / EASING_S);
  const [endMps = 0, endM = 0] = [track.speedsMps[index], line.marksM[index]];
  const inTimeMps = Math.sqrt(endMps * endMps + 2 * pace.accelerationMps2 * Math.max(0, endM - alongM));
  return clamp(
    speedMps + (isLeftBehind ? -pace.accelerationMps2 : gainMps2) * stepS,
    0,
    Math.min(topMps, inTimeMps),
  );
}

function allowedLeadM(track: Track, { velocityNedMps }: Motion, wantedM: number, stepS: number): number {
  const { line, pace, flownM } = track;
  const isSlow = horizontalLength(velocityNedMps) < UP_TO_SPEED * pace.speedMps;
  if (track.laggedS > EAGER_S) return isSlow ? Infinity : pace.leadM;
  const waits = groundDistanceM(pointAlong(line, flownM), pointAlong(line, wantedM)) > pace.leadM;
  track.laggedS = waits && isSlow ? track.laggedS + stepS : 0;
  return pace.leadM;
}

/** The furthest mark up to `wantedM` that is not too far ahead, or too far around a corner. */
function reachableM(
  { line, pace, alongM, flownM }: Track,
  positionNedM: Vector3,
  wantedM: number,
  leadM: number,
): number {
  const isWithinReach = (markM: number) => {
    const target = pointAlong(line, markM);
    const isNearChord = (corner: Vector3) => distanceToPath(corner, [positionNedM, target]) <= pace.cornerM;
    return (
      groundDistanceM(pointAlong(line, flownM), target) <= leadM &&
      pointsBetween(line, flownM, markM).every(isNearChord)
    );
  };
  if (isWithinReach(wantedM)) return wantedM;
  let [goodM, badM] = [alongM, wantedM];
  for (let left = HALVINGS; left > 0; left--) {
    const middleM = (goodM + badM) / 2;
    if (isWithinReach(middleM)) goodM = middleM;
    else badM = middleM;
  }
  return goodM;
}

export function advance(track: Track, vehicle: Motion, nowS: number, reins: Reins = {}): void {
  const { positionNedM } = vehicle;
  const { line } = track;
  const { untilM = Infinity, mayCut = () => true } = reins;
  const stepS = Math.min(nowS - track.lastS, MAX_STEP_S);
  track.lastS = nowS;
  track.flownM = markOf(track, positionNedM);
  track.speedMps = nextSpeedMps(track, positionNedM, stepS);

  const wantedM = Math.min(
    track.alongM + track.speedMps * stepS,
    lengthOf(line),
    Math.max(untilM, track.alongM),
  );
  const markM = reachableM(track, positionNedM, wantedM, allowedLeadM(track, vehicle, wantedM, stepS));
  const piece = pieceOf(line, track.flownM, markM);
  const isNear = distance(positionNedM, targetOn(track)) < NEAR_M + NEAR_GROWTH_MPS * (nowS - track.best.atS);
  if (piece.length === 2 || isNear || mayCut(piece)) track.alongM = markM;

  const leftM = lengthOf(line) - track.alongM + distance(targetOn(track), positionNedM);
  if (leftM < track.best.leftM - PROGRESS_M) track.best = { leftM, atS: nowS };
}

/** Over the ground only: an autopilot may lag by more in height than along its track. */
export function strayM({ line, flownM, alongM }: Track, positionNedM: Vector3): number {
  return distanceToPath(horizontal(positionNedM), pieceOf(line, flownM, alongM).map(horizontal));
}

export function remainingS(track: Track): number {
  const { line, flownM } = track;
  const index = nextIndex(line, flownM);
  const [toM = 0, fromM = toM] = [line.marksM[index], line.marksM[index - 1]];
  const [afterS = 0, beforeS = afterS] = [track.timesLeftS[index], track.timesLeftS[index - 1]];
  return afterS + ((beforeS - afterS) * (toM - flownM)) / (toM - fromM || 1);
}
