// The guard's own estimate of its motion: the states of its Kalman filter, and what can be read from them.
// motion.ts drives it by the gyro and the accelerometer, and measurements.ts corrects it.
import type { Quaternion } from '../../geometry/quaternion.js';
import type { Vector3 } from '../../geometry/vector.js';
import { type Gaussian, newGaussian, varianceOf } from './kalman.js';

/**
 * Rotor drag for each m/s of airspeed. It is fixed: on real flights a filter that learns it takes noise for motion,
 * and does worse. An airframe's own shows as a change of wind when its speed changes, which is allowed for.
 */
export const DRAG_PER_S = 0.39;

// Where each state begins. Vectors are north, east and down, but the biases are forward, right and down.
/** A small turn that is still to be given to `attitude`. */
export const TILT = 0;
export const VELOCITY = 3;
/** North and east of the place to keep, and then up by the barometer. */
export const OFFSET = 6;
export const HEIGHT = 8;
export const GYRO_BIAS = 9;
export const FORCE_BIAS = 12;
/** The acceleration that the mean wind gives at the present velocity, and the gust's on top of it. */
export const DRAG = 15;
export const GUST = 17;
export const FIX_LAG = 19;

/** The mean and the sigma of each state at the start. */
// prettier-ignore
const PRIORS = [
  [0, 0.04], [0, 0.04], [0, 0.15],
  [0, 10], [0, 10], [0, 2],
  [0, 0], [0, 0], [0, 1e3],
  [0, 0.003], [0, 0.003], [0, 0.003],
  [0, 0.15], [0, 0.15], [0, 0.4],
  [0, 2], [0, 2],
  [0, 0.2], [0, 0.2],
  [0.14, 0.06],
] as const;

export interface Filter extends Gaussian {
  attitude: Quaternion;
  /** The autopilot's attitude, as a turn from ours in the body's frame. Smoothed. */
  mismatch: Quaternion;
  /** That of the last stride. */
  heightM: number | undefined;
  /** North and east, smoothed: the acceleration, and the velocity of the last seconds. */
  gainMps2: [number, number];
  usualMps: [number, number];
  /** The variance that the difference from that velocity has added to the drag. */
  unusualM2ps4: number;
  /** The IMU's noise as it has lately scattered, as variances for each second. */
  turnNoise: number;
  pushNoise: number;
  /** For how long a velocity has been measured, and how long ago the last was. */
  aidedS: number;
  unaidedS: number;
  /** How long ago the accelerometer and the barometer last disagreed. */
  climbAgreedS: number;
  /** The mean miss of the last seconds' fixes, in sigmas squared. */
  surprise: number;
  /** Fading sums, of our velocity times the conjugate of the vision system's, and of the square of that. */
  vision: [real: number, imaginary: number, power: number];
}

/** It is a copy itself. Otherwise V8 drops the filter's compiled code at the first copy, just as a hold begins. */
export function newFilter(attitude: Quaternion): Filter {
  return copyOf({
    ...newGaussian(PRIORS),
    attitude,
    mismatch: [1, 0, 0, 0],
    heightM: undefined,
    gainMps2: [0, 0],
    usualMps: [0, 0],
    unusualM2ps4: 0,
    turnNoise: 0,
    pushNoise: 0,
    aidedS: 0,
    unaidedS: Infinity,
    climbAgreedS: Infinity,
    surprise: 0,
    vision: [0, 0, 0],
  });
}

export const copyOf = (filter: Filter): Filter => ({
  ...filter,
  mean: filter.mean.slice(),
  covariance: filter.covariance.slice(),
  gainMps2: [...filter.gainMps2],
  usualMps: [...filter.usualMps],
  vision: [...filter.vision],
});

export const valueOf = ({ mean }: Filter, state: number): number => mean[state] ?? NaN;

export const vectorOf = (filter: Filter, state: number): Vector3 => [
  valueOf(filter, state),
  valueOf(filter, state + 1),
  valueOf(filter, state + 2),
];

/** North and east, with a down of 0. */
export const levelOf = (filter: Filter, state: number): Vector3 => [
  valueOf(filter, state),
  valueOf(filter, state + 1),
  0,
];

export const levelSigmaOf = (filter: Filter, state: number): number =>
  Math.sqrt((varianceOf(filter, state) + varianceOf(filter, state + 1)) / 2);

/** What the mean wind would do to a vehicle that stood still. */
export const windPushOf = (filter: Filter): Vector3 => [
  valueOf(filter, DRAG) + DRAG_PER_S * valueOf(filter, VELOCITY),
  valueOf(filter, DRAG + 1) + DRAG_PER_S * valueOf(filter, VELOCITY + 1),
  0,
];
