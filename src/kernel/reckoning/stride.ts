// A tenth of a second of flight: the IMU's samples summed, and what the other sensors said meanwhile.
import type { Quaternion } from '../../geometry/quaternion.js';
import type { Vector3 } from '../../geometry/vector.js';
import type { ImuSample } from '../../schema/samples.js';

export type Pair = readonly [number, number];

export interface Stride {
  /** On the autopilot's clock. */
  endS: number;
  spanS: number;
  /** Both in the body's frame as it was at the start. */
  turnRad: [number, number, number];
  pushMps: [number, number, number];
  /** Their variances on one axis, if all the scatter of the samples is noise. A slow stream aliases vibration. */
  turnRad2: number;
  pushM2ps2: number;
  /** The samples are lost, so the sums say nothing. */
  isGap: boolean;
  /** Above the ground. Undefined on it. */
  heightM?: number;
  /** The autopilot's, as it was at the start. */
  attitude?: Quaternion;
  barometerM?: number;
  /** North and east, and how far into the stride it came. */
  fix?: { velocityMps: Pair; afterS: number };
  /** Forward and right. */
  flow?: { velocityMps: Pair; rangeM: number };
  /** In the vision system's own frame. */
  visionMps?: Pair;
}

/** The last two samples, and the sideways force without its vibration. */
export interface Trail {
  older: ImuSample;
  last: ImuSample;
  smoothMps2: [number, number];
}

/** A little under 0.1 s, so that jitter does not add a sample. */
const STRIDE_S = 0.095;
const SMOOTHING_S = 0.1;
/** A vehicle can tilt and come back in a longer wait. */
const MAX_STEP_S = 0.25;

export const newStride = (endS: number): Stride => ({
  endS,
  spanS: 0,
  turnRad: [0, 0, 0],
  pushMps: [0, 0, 0],
  turnRad2: 0,
  pushM2ps2: 0,
  isGap: false,
});

export const newTrail = (sample: ImuSample): Trail => ({
  older: sample,
  last: sample,
  smoothMps2: [sample.forceFrdMps2[0], sample.forceFrdMps2[1]],
});

/** The variance of one sample, forward or right, by how far three in a row are from a line. */
function scatter(a: Vector3, b: Vector3, c: Vector3): number {
  const forward = a[0] - 2 * b[0] + c[0];
  const right = a[1] - 2 * b[1] + c[1];
  return (forward * forward + right * right) / 12;
}

/** Written out, as it runs for each sample. The cross products are those of turning while turning or pushing. */
function integrate({ turnRad: turn, pushMps: push }: Stride, last: ImuSample, next: ImuSample): void {
  const halfS = (next.bootS - last.bootS) / 2;
  const p = (last.ratesFrdRadps[0] + next.ratesFrdRadps[0]) * halfS;
  const q = (last.ratesFrdRadps[1] + next.ratesFrdRadps[1]) * halfS;
  const r = (last.ratesFrdRadps[2] + next.ratesFrdRadps[2]) * halfS;
  const u = (last.forceFrdMps2[0] + next.forceFrdMps2[0]) * halfS;
  const v = (last.forceFrdMps2[1] + next.forceFrdMps2[1]) * halfS;
  const w = (last.forceFrdMps2[2] + next.forceFrdMps2[2]) * halfS;
  const x = turn[0] + p / 2;
  const y = turn[1] + q / 2;
  const z = turn[2] + r / 2;
  push[0] += u + y * w - z * v;
  push[1] += v + z * u - x * w;
  push[2] += w + x * v - y * u;
  turn[0] += p + (y * r - z * q) / 2;
  turn[1] += q + (z * p - x * r) / 2;
  turn[2] += r + (x * q - y * p) / 2;
}

/** Adds the time up to this sample, and returns whether the stride is whole. */
export function extend(stride: Stride, trail: Trail, next: ImuSample): boolean {
  const { older, last, smoothMps2: smooth } = trail;
  const stepS = next.bootS - last.bootS;
  if (stepS > MAX_STEP_S) stride.isGap = true;
  else {
    integrate(stride, last, next);
    const forward = next.forceFrdMps2[0] - smooth[0];
    const right = next.forceFrdMps2[1] - smooth[1];
    stride.turnRad2 += scatter(older.ratesFrdRadps, last.ratesFrdRadps, next.ratesFrdRadps) * stepS * stepS;
    stride.pushM2ps2 += ((forward * forward + right * right) / 2) * stepS * stepS;
    smooth[0] += (forward * stepS) / (SMOOTHING_S + stepS);
    smooth[1] += (right * stepS) / (SMOOTHING_S + stepS);
  }
  trail.older = last;
  trail.last = next;
  stride.endS = next.bootS;
  stride.spanS += stepS;
  return stride.spanS >= STRIDE_S;
}
