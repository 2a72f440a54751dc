// What goes wrong in the matrix, and in what weather.
import { radians } from '../../src/geometry/trigonometry.js';
import { scale, type Vector3 } from '../../src/geometry/vector.js';
import { CALM, type Wind } from '../../src/sim/physics/quadrotor.js';
import type { Faults } from '../lockstep/aircraft.js';
import { toward } from '../lockstep/bearing.js';
import { coherentSpoof } from '../lockstep/spoof.js';

/** Far from north, so that a hold which forgets the heading shows. */
export const COURSE_RAD = radians(120);
export const ALONG: Vector3 = toward(COURSE_RAD);
export const RIGHT: Vector3 = toward(COURSE_RAD + Math.PI / 2);

export const WINDS = {
  calm: CALM,
  cross: { meanNedMps: scale(RIGHT, -5), gustSigmaMps: 1 },
  tail: { meanNedMps: scale(ALONG, 5), gustSigmaMps: 1 },
} satisfies Record<string, Wind>;
export type WindName = keyof typeof WINDS;
export const WIND_NAMES = Object.keys(WINDS) as WindName[];

/** A wind as a row names it. */
export const weatherOf = (name: WindName) =>
  name === 'calm'
    ? ({ wind: 'calm', wind_direction: null } as const)
    : ({ wind: 'gusty', wind_direction: name } as const);

const DROPOUT_S = 3;
const GYRO_RAMP_S = 10;
const SPOOF = coherentSpoof(RIGHT, 0.25, 2);

/** Each is a function of the time since its onset. */
export const FAULTS = {
  gps_loss: () => ({ gps: { kind: 'loss' } }),
  // After five minutes in a straight line.
  gps_loss_late: () => ({ gps: { kind: 'loss' } }),
  gps_dropout: (sinceS) => (sinceS < DROPOUT_S ? { gps: { kind: 'loss' } } : {}),
  gps_jump: () => ({ gps: { kind: 'jump', offsetNedM: scale(RIGHT, 25) } }),
  gps_frozen: () => ({ gps: { kind: 'frozen' } }),
  gps_spoof: SPOOF,
  // An alarm is forced too, to measure the response apart from the detection.
  gps_spoof_forced: SPOOF,
  accel_bias: () => ({ accelerometerBiasMps2: [0, 1.5, 0] }),
  accel_bias_vertical: () => ({ accelerometerBiasMps2: [0, 0, -1.5] }),
  gyro_drift: (sinceS) => ({
    gyroBiasRadps: scale([1, 0.5, 1], radians(5) * Math.min(sinceS / GYRO_RAMP_S, 1)),
  }),
  compass_bias: () => ({ compassBiasGauss: [0, 0.35, 0] }),
  baro_drift: (sinceS) => ({ barometerBiasM: 0.5 * sinceS }),
  // The vehicle is healthy. See false-alarms.ts.
  false_alarm: () => ({}),
} satisfies Record<string, (sinceS: number) => Faults>;
export type FaultName = keyof typeof FAULTS;
export const FAULT_NAMES = Object.keys(FAULTS) as FaultName[];
