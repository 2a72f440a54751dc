// What a flight mode asks of the controllers.
import type { Quaternion } from '../../geometry/quaternion.js';
import { ZERO, type Vector3 } from '../../geometry/vector.js';

export interface Limits {
  speedMps: number;
  climbMps: number;
  descentMps: number;
  accelerationMps2: number;
  verticalAccelerationMps2: number;
}

/** A value that is NaN is not controlled. With nothing horizontal given, the vehicle flies level. */
export interface Target {
  positionNedM: Vector3;
  velocityNedMps: Vector3;
  accelerationNedMps2: Vector3;
  yawRad: number;
  yawRateRadps: number;
}

export interface Trajectory extends Target {
  kind: 'trajectory';
  limits: Limits;
  phase?: 'takeoff' | 'landing';
}

export interface AttitudeDemand {
  kind: 'attitude';
  /** Without one, only the rates are flown. */
  attitude: Quaternion | undefined;
  ratesFrdRadps: Vector3;
  lift: { thrust: number } | { climbMps: number; limits: Limits };
}

export type Demand = Trajectory | AttitudeDemand | { kind: 'idle' };

export const IDLE: Demand = { kind: 'idle' };
export const FREE: Vector3 = [NaN, NaN, NaN];

export function trajectory(limits: Limits, given: Partial<Target> & Pick<Trajectory, 'phase'>): Trajectory {
  return {
    kind: 'trajectory',
    limits,
    positionNedM: given.positionNedM ?? FREE,
    velocityNedMps: given.velocityNedMps ?? FREE,
    accelerationNedMps2: given.accelerationNedMps2 ?? FREE,
    yawRad: given.yawRad ?? NaN,
    yawRateRadps: given.yawRateRadps ?? NaN,
    phase: given.phase,
  };
}

export const standStill = (limits: Limits): Trajectory => trajectory(limits, { velocityNedMps: ZERO });

export const isHorizontal = ([north, east]: Vector3): boolean =>
  Number.isFinite(north) && Number.isFinite(east);

export const finiteOr = (value: number, otherwise: number): number =>
  Number.isFinite(value) ? value : otherwise;
