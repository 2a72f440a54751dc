// Carries the filter over one stride. The noise settings are those that did best on real flights: `npm run bench:reckoning`.
import { rotate, turned } from '../../geometry/quaternion.js';
import {
  add,
  cross,
  dot,
  GRAVITY_MPS2,
  horizontalLength,
  scale,
  subtract,
  type Vector3,
} from '../../geometry/vector.js';
import {
  DRAG,
  DRAG_PER_S,
  type Filter,
  FORCE_BIAS,
  GUST,
  GYRO_BIAS,
  HEIGHT,
  levelOf,
  OFFSET,
  TILT,
  valueOf,
  vectorOf,
  VELOCITY,
  windPushOf,
} from './filter.js';
import { addVariance, couple, shift, zero } from './kalman.js';
import type { Stride } from './stride.js';

/** Each is a variance for each second. */
const NOISE = {
  tilt: 0.0003 * 0.0003,
  velocity: 0.03 * 0.03,
  height: 0.1 * 0.1,
  /** Enough to follow a gyro that is warming up. */
  gyroBias: 8e-5 * 8e-5,
  forceBias: 0.0008 * 0.0008,
  /** Vibration bends an accelerometer most along the thrust. */
  downForceBias: 0.02 * 0.02,
  drag: 0.004 * 0.004,
};
/** The share of the samples' scatter that counts as noise in the sums, and how long it is remembered. */
const [TURN_SCATTER, PUSH_SCATTER, SCATTER_S] = [0.4, 2, 2];
/** The gyro's error for each radian that it turns in a second. */
const TURN_ERROR = 0.004;
/** Gusts, as accelerations: in any air, and as a share of the wind's. */
const [GUST_MPS2, GUST_SHARE, GUST_S] = [0.2, 0.07, 5];
/** The wind grows as this power of the height. To learn it from a climb did no better. */
const SHEAR = 0.25;
/** The error of `DRAG_PER_S` in a change from the velocity that has been usual for this long. */
const [DRAG_ERROR_PER_S, USUAL_S] = [0.025, 10];
const UNKNOWN_DRAG_MPS2 = 2;
/** What a vehicle may do in each second for which the samples are lost. */
const [GAP_MPS2, GAP_RADPS] = [1, 0.01];

export const AXES = [0, 1, 2] as const;
export const LEVEL_AXES = [0, 1] as const;

/** The middle of a stride. */
export interface Midway {
  /** The body's axes. */
  bodyNed: readonly [Vector3, Vector3, Vector3];
  /** As measured, with its bias. */
  forceFrdMps2: Vector3;
  /** The change of velocity over the whole stride. */
  gainNedMps: Vector3;
}

const square = (value: number) => value * value;

function travel(filter: Filter, gainNedMps: Vector3, spanS: number): void {
  for (const axis of AXES) {
    const stepS = OFFSET + axis === HEIGHT ? -spanS : spanS;
    shift(filter, OFFSET + axis, (valueOf(filter, VELOCITY + axis) + gainNedMps[axis] / 2) * stepS);
    couple(filter, OFFSET + axis, VELOCITY + axis, stepS);
    shift(filter, VELOCITY + axis, gainNedMps[axis]);
  }
  addVariance(filter, HEIGHT, NOISE.height * spanS);
}

/** A wrong tilt turns the thrust aside, and the biases add up. */
function spreadErrors(filter: Filter, { bodyNed }: Midway, pushNedMps: Vector3, spanS: number): void {
  for (const axis of AXES) {
    const [next, last] = [(axis + 1) % 3, (axis + 2) % 3];
    couple(filter, VELOCITY + axis, TILT + next, pushNedMps[last] ?? 0);
    couple(filter, VELOCITY + axis, TILT + last, -(pushNedMps[next] ?? 0));
    for (const own of AXES) couple(filter, VELOCITY + axis, FORCE_BIAS + own, -bodyNed[own][axis] * spanS);
  }
  for (const axis of AXES)
    for (const own of AXES) couple(filter, TILT + axis, GYRO_BIAS + own, -bodyNed[own][axis] * spanS);
}

function addImuNoise(filter: Filter, { spanS, turnRad, turnRad2, pushM2ps2 }: Stride): void {
  filter.turnNoise += (turnRad2 - filter.turnNoise * spanS) / (SCATTER_S + spanS);
  filter.pushNoise += (pushM2ps2 - filter.pushNoise * spanS) / (SCATTER_S + spanS);
  const tiltRad2 =
    NOISE.tilt * spanS +
    (TURN_SCATTER * (filter.turnNoise * spanS + turnRad2)) / 2 +
    (square(TURN_ERROR) * dot(turnRad, turnRad)) / spanS;
  for (const axis of AXES) {
    const isDown = axis === 2;
    addVariance(filter, TILT + axis, tiltRad2);
    addVariance(
      filter,
      VELOCITY + axis,
      (NOISE.velocity + PUSH_SCATTER * filter.pushNoise * (isDown ? 4 : 1)) * spanS,
    );
    addVariance(filter, GYRO_BIAS + axis, NOISE.gyroBias * spanS);
    addVariance(filter, FORCE_BIAS + axis, (isDown ? NOISE.downForceBias : NOISE.forceBias) * spanS);
  }
}

/** How much less is known of the drag, now that the velocity is further from that of the last seconds. */
function noveltyM2ps4(filter: Filter, spanS: number): number {
  const { usualMps, unusualM2ps4 } = filter;
  const awayMps = subtract(levelOf(filter, VELOCITY), [usualMps[0], usualMps[1], 0]);
  for (const axis of LEVEL_AXES) usualMps[axis] += (awayMps[axis] * spanS) / (USUAL_S + spanS);
  filter.unusualM2ps4 = square(DRAG_ERROR_PER_S * horizontalLength(awayMps));
  return Math.max(0, filter.unusualM2ps4 - unusualM2ps4);
}

/** Between this and `leaveWind`, the state `DRAG` is the wind's push, which no change of velocity changes. */
function enterWind(filter: Filter, sign = 1): void {
  for (const axis of LEVEL_AXES) {
    shift(filter, DRAG + axis, sign * DRAG_PER_S * valueOf(filter, VELOCITY + axis));
    couple(filter, DRAG + axis, VELOCITY + axis, sign * DRAG_PER_S);
  }
}
const leaveWind = (filter: Filter) => enterWind(filter, -1);

function blow(filter: Filter, { spanS, heightM }: Stride): void {
  const windMps2 = windPushOf(filter);
  const growth = ((heightM ?? NaN) - (filter.heightM ?? NaN)) / ((heightM ?? NaN) + 1) || 0;
  const kept = GUST_S / (GUST_S + spanS);
  const gustMps2 = GUST_MPS2 + GUST_SHARE * horizontalLength(windMps2);
  const driftM2ps4 = NOISE.drag * spanS + noveltyM2ps4(filter, spanS);
  filter.heightM = heightM;
  for (const axis of LEVEL_AXES) {
    if (heightM === undefined) zero(filter, DRAG + axis);
    shift(filter, DRAG + axis, windMps2[axis] * SHEAR * growth);
    addVariance(filter, DRAG + axis, heightM === undefined ? square(UNKNOWN_DRAG_MPS2) : driftM2ps4);
    shift(filter, GUST + axis, valueOf(filter, GUST + axis) * (kept - 1));
    couple(filter, GUST + axis, GUST + axis, kept - 1);
    addVariance(filter, GUST + axis, square(gustMps2) * (1 - kept * kept));
  }
}

export function move(filter: Filter, stride: Stride): Midway {
  const { spanS, turnRad, pushMps } = stride;
  const trueTurnRad = subtract(turnRad, scale(vectorOf(filter, GYRO_BIAS), spanS));
  const attitude = turned(filter.attitude, scale(trueTurnRad, 0.5));
  const forceFrdMps2 = scale(subtract(pushMps, scale(cross(turnRad, pushMps), 0.5)), 1 / spanS);
  const pushNedMps = rotate(attitude, scale(subtract(forceFrdMps2, vectorOf(filter, FORCE_BIAS)), spanS));
  const gainNedMps = add(pushNedMps, [0, 0, GRAVITY_MPS2 * spanS]);
  const bodyNed = [
    rotate(attitude, [1, 0, 0]),
    rotate(attitude, [0, 1, 0]),
    rotate(attitude, [0, 0, 1]),
  ] as const;
  const midway = { bodyNed, forceFrdMps2, gainNedMps };

  filter.attitude = turned(filter.attitude, trueTurnRad);
  for (const axis of LEVEL_AXES)
    filter.gainMps2[axis] += (gainNedMps[axis] / spanS - filter.gainMps2[axis]) / 2;
  enterWind(filter);
  travel(filter, gainNedMps, spanS);
  spreadErrors(filter, midway, pushNedMps, spanS);
  addImuNoise(filter, stride);
  leaveWind(filter);
  blow(filter, stride);
  return midway;
}

/** Over lost samples the vehicle is taken to fly on as it did. */
export function skip(filter: Filter, stride: Stride): void {
  const { spanS } = stride;
  enterWind(filter);
  travel(filter, [0, 0, 0], spanS);
  for (const axis of AXES) {
    addVariance(filter, VELOCITY + axis, square(GAP_MPS2 * spanS));
    addVariance(filter, TILT + axis, square(GAP_RADPS * spanS));
  }
  leaveWind(filter);
  blow(filter, stride);
}
