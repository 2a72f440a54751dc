// A fault is noticed late, so the filter must be able to unlearn. One copy of it stays some seconds behind, and the
// strides since then are kept. When a sensor comes into doubt, the present is worked out again without it.
import { SCALE_HEIGHT_M } from '../../geometry/atmosphere.js';
import { inverse, product, turned } from '../../geometry/quaternion.js';
import { length, scale, subtract, type Vector3 } from '../../geometry/vector.js';
import type { ImuSample, Sample } from '../../schema/samples.js';
import { copyOf, DRAG, type Filter, levelSigmaOf, newFilter, OFFSET, VELOCITY } from './filter.js';
import { zero } from './kalman.js';
import {
  applyTilt,
  learnVision,
  measureDrag,
  measureFix,
  measureFlow,
  measureHeading,
  measureHeight,
  measureStanding,
  measureVision,
  noteMismatch,
} from './measurements.js';
import { move, skip } from './motion.js';
import { extend, newStride, newTrail, type Pair, type Stride, type Trail } from './stride.js';

/** `fix` is the velocity that the vehicle flies by, which is GPS's where it has one. */
const AIDS = ['fix', 'heading', 'cameras'] as const;
type Aid = (typeof AIDS)[number];

/** On the autopilot's clock. `firstS` is when the doubt was raised, and `fromS` how far back it reaches. */
interface Doubt {
  firstS: number;
  fromS: number;
  untilS: number;
}

export interface Reckoning {
  /** The stride that is being summed. */
  open: { stride: Stride; trail: Trail } | undefined;
  /** Oldest first. */
  recent: Stride[];
  /** Before the oldest of them, and after the newest. */
  past: Filter | undefined;
  present: Filter | undefined;
  doubts: Partial<Record<Aid, Doubt>>;
  /** When the vehicle was at the place to keep. */
  markS: number;
  firstHpa: number | undefined;
  range: { distanceM: number; atS: number } | undefined;
  sight: { positionM: Vector3; resetCount: number; atS: number } | undefined;
}

/** The furthest back that a doubt can reach. */
export const MAX_LOOKBACK_S = 6;
/** After a longer wait for a sample, the filter starts again. */
const MAX_GAP_S = 3;
/** Lower down, legs and downwash push the vehicle too. */
const LEAST_DRAG_HEIGHT_M = 1;
/** The slowest receiver's period, and some. */
const AID_LASTS_S = 1.5;
const LEAST_AIDED_S = 8;
/** Mean misses of the fixes, in sigmas squared: beyond the first it is not believed, and beyond the second it is lost. */
const [MAX_SURPRISE, LOST_SURPRISE] = [8, 15];
/** Beyond these a level vehicle would do about as well. */
const [MAX_VELOCITY_SIGMA_MPS, MAX_DRAG_SIGMA_MPS2] = [2.5, 0.8];
const RANGE_LASTS_S = 0.7;
const [LEAST_SIGHT_S, MAX_SIGHT_S, MAX_SIGHT_MPS] = [0.2, 0.6, 50];

export const newReckoning = (): Reckoning => ({
  open: undefined,
  recent: [],
  past: undefined,
  present: undefined,
  doubts: {},
  markS: -Infinity,
  firstHpa: undefined,
  range: undefined,
  sight: undefined,
});

export const clockOf = ({ open }: Reckoning): number => open?.stride.endS ?? -Infinity;

function trusts({ doubts }: Reckoning, aid: Aid, { endS }: Stride): boolean {
  const doubt = doubts[aid];
  return !doubt || endS <= doubt.fromS || endS > doubt.untilS;
}

/** The autopilot's attitude has turned as ours would have, so it bridges the gap. */
function bridge(filter: Filter, stride: Stride): void {
  skip(filter, stride);
  if (stride.attitude) filter.attitude = product(stride.attitude, inverse(filter.mismatch));
}

function measure(reckoning: Reckoning, filter: Filter, stride: Stride): void {
  const { spanS, heightM, attitude, barometerM, flow, visionMps } = stride;
  const own = filter.attitude;
  const midway = move(filter, stride);
  const fix = trusts(reckoning, 'fix', stride) ? stride.fix : undefined;
  if (fix) filter.unaidedS = 0;
  const isAided = filter.unaidedS < AID_LASTS_S;
  if ((heightM ?? 0) > LEAST_DRAG_HEIGHT_M) measureDrag(filter, midway, spanS);
  if (barometerM !== undefined) measureHeight(filter, barometerM);
  if (fix) measureFix(filter, fix, spanS);
  if (heightM === undefined && !isAided) measureStanding(filter);
  if (trusts(reckoning, 'cameras', stride)) {
    if (flow && heightM !== undefined) measureFlow(filter, flow, midway);
    if (visionMps) (isAided ? learnVision : measureVision)(filter, visionMps);
  }
  if (attitude && trusts(reckoning, 'heading', stride)) measureHeading(filter, attitude, own);
  if (attitude) noteMismatch(filter, attitude, own, spanS);
  applyTilt(filter);
  if (isAided || heightM === undefined) filter.aidedS += spanS;
}

/** It begins at the first stride that has an attitude, which is all that it ever takes of the autopilot's tilt. */
function advance(reckoning: Reckoning, last: Filter | undefined, stride: Stride): Filter | undefined {
  const filter = last ?? (stride.attitude && newFilter(stride.attitude));
  if (!filter) return undefined;
  filter.unaidedS += stride.spanS;
  filter.climbAgreedS += stride.spanS;
  if (stride.isGap) bridge(filter, stride);
  else measure(reckoning, filter, stride);
  if (stride.endS <= reckoning.markS) forgetOffset(filter);
  return filter;
}

function forgetOffset(filter: Filter): void {
  zero(filter, OFFSET);
  zero(filter, OFFSET + 1);
}

function workOutAgain(reckoning: Reckoning): void {
  const { past, recent } = reckoning;
  reckoning.present = recent.reduce(
    (filter, stride) => advance(reckoning, filter, stride),
    past && copyOf(past),
  );
}

function takeStride(reckoning: Reckoning, stride: Stride): void {
  const { recent } = reckoning;
  recent.push(stride);
  reckoning.present = advance(reckoning, reckoning.present, stride);
  for (let oldest; (oldest = recent[0]) && stride.endS - oldest.endS >= MAX_LOOKBACK_S; recent.shift())
    reckoning.past = advance(reckoning, reckoning.past, oldest);
  // Fixes that stayed trusted have shown it to be wrong, as after a knock or a step in a bias.
  if (reckoning.past && !(reckoning.past.surprise < LOST_SURPRISE)) {
    reckoning.past = undefined;
    workOutAgain(reckoning);
  }
}

/** `heightM` is above the ground, and undefined on it. */
export function takeImu(reckoning: Reckoning, sample: ImuSample, heightM: number | undefined): void {
  const { open } = reckoning;
  const stepS = sample.bootS - clockOf(reckoning);
  if (!open || Math.abs(stepS) > MAX_GAP_S) {
    Object.assign(reckoning, newReckoning(), {
      open: { stride: newStride(sample.bootS), trail: newTrail(sample) },
    });
    return;
  }
  const { stride, trail } = open;
  const wasGap = stride.isGap;
  if (!(stepS > 0) || !extend(stride, trail, sample)) return;
  // A gap ends only once an attitude from after it has come.
  if (stride.isGap && !wasGap) stride.attitude = undefined;
  if (stride.isGap && !stride.attitude) return;
  stride.heightM = heightM;
  open.stride = newStride(sample.bootS);
  takeStride(reckoning, stride);
}

export function takeFix({ open }: Reckoning, velocityMps: Pair): void {
  if (open && Number.isFinite(velocityMps[0] + velocityMps[1]))
    open.stride.fix = { velocityMps, afterS: open.stride.spanS };
}

function takeSight(
  reckoning: Reckoning,
  stride: Stride,
  { positionM, resetCount }: Extract<Sample, { type: 'vision' }>,
): void {
  const last = reckoning.sight;
  const spanS = stride.endS - (last?.atS ?? -Infinity);
  if (spanS < LEAST_SIGHT_S) return;
  reckoning.sight = { positionM, resetCount, atS: stride.endS };
  if (last?.resetCount !== resetCount || spanS > MAX_SIGHT_S) return;
  const velocityMps = scale(subtract(positionM, last.positionM), 1 / spanS);
  if (length(velocityMps) < MAX_SIGHT_MPS) stride.visionMps = [velocityMps[0], velocityMps[1]];
}

/** For any sample but the IMU's and a fix. It counts as of the IMU's last sample. */
export function takeWitness(reckoning: Reckoning, sample: Sample): void {
  const stride = reckoning.open?.stride;
  if (!stride) return;
  const { range } = reckoning;
  if (sample.type === 'attitude') {
    stride.attitude = stride.isGap ? sample.attitude : turned(sample.attitude, scale(stride.turnRad, -1));
  } else if (sample.type === 'barometer' && sample.pressureHpa > 100 && sample.pressureHpa < 1200) {
    stride.barometerM =
      SCALE_HEIGHT_M * ((reckoning.firstHpa ??= sample.pressureHpa) / sample.pressureHpa - 1);
  } else if (sample.type === 'range') {
    reckoning.range = sample.distanceM > 0 ? { distanceM: sample.distanceM, atS: stride.endS } : undefined;
  } else if (sample.type === 'flow' && range && stride.endS - range.atS <= RANGE_LASTS_S) {
    const rangeM = range.distanceM;
    stride.flow = { velocityMps: [sample.forwardRadps * rangeM, sample.rightRadps * rangeM], rangeM };
  } else if (sample.type === 'vision') {
    takeSight(reckoning, stride, sample);
  }
}

/** Returns whether the present no longer follows from the past. */
function doubt(reckoning: Reckoning, aid: Aid, lookbackS: number): boolean {
  const nowS = clockOf(reckoning);
  const last = reckoning.doubts[aid];
  const goesOn = last !== undefined && nowS - last.untilS < MAX_LOOKBACK_S;
  const firstS = goesOn ? last.firstS : nowS;
  const next = { firstS, fromS: firstS - lookbackS, untilS: Infinity };
  reckoning.doubts[aid] = next;
  return last?.untilS !== Infinity || (last.fromS !== next.fromS && nowS - firstS < MAX_LOOKBACK_S);
}

/**
 * Doubts each aid that is given, and trusts the others again. From that many seconds before the first doubt of it
 * until it is trusted, the filter has had nothing from an aid.
 */
export function weighAids(reckoning: Reckoning, lookbacksS: Partial<Record<Aid, number>>): void {
  let isOutdated = false;
  for (const aid of AIDS) {
    const [lookbackS, last] = [lookbacksS[aid], reckoning.doubts[aid]];
    if (lookbackS !== undefined) isOutdated = doubt(reckoning, aid, lookbackS) || isOutdated;
    else if (last) last.untilS = Math.min(last.untilS, clockOf(reckoning));
  }
  if (isOutdated) workOutAgain(reckoning);
}

/** The offset counts from here. */
export function markPlace(reckoning: Reckoning): void {
  reckoning.markS = reckoning.recent.at(-1)?.endS ?? -Infinity;
  if (reckoning.present) forgetOffset(reckoning.present);
}

/** The present estimate, if it has converged and its fixes have borne it out. */
export function convergedFilter({ present }: Reckoning): Filter | undefined {
  const hasConverged =
    present !== undefined &&
    present.aidedS >= LEAST_AIDED_S &&
    present.surprise < MAX_SURPRISE &&
    levelSigmaOf(present, VELOCITY) < MAX_VELOCITY_SIGMA_MPS &&
    levelSigmaOf(present, DRAG) < MAX_DRAG_SIGMA_MPS2;
  return hasConverged ? present : undefined;
}
