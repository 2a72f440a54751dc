// What the holds remember.
import type { Quaternion } from '../../geometry/quaternion.js';
import type { Vector3 } from '../../geometry/vector.js';

/** It lasts for as long as each cycle commands a hold. */
export interface AttitudeHold {
  headingRad: number;
  /** The integral of the climb rate's error since the hold began. */
  risenM: number;
  /** The height by GPS that it keeps, where the estimator's is false. */
  keptHeightM?: number;
  /** It is being flown down. */
  sinks: boolean;
  lastS: number;
  /** `withheld`: the guard only monitors, and reasons as if it had been obeyed. */
  commanded?: Quaternion | 'withheld';
}

/** The pressure at the height of home: as last believed, and one that is not believed yet. */
export interface GroundPressure {
  hpa: number;
  next: { hpa: number; atS: number } | undefined;
}

export interface GpsSwitch {
  position: 'off' | 'on';
  repeatsLeft: number;
  /** What the parameter was, where the switch is one: an integer's bits, as PX4 sends them in a float. */
  original: number;
}

/** From when the position ceases to be trusted until it is again. */
export interface PositionDoubt {
  sinceS: number;
  /** It began with a fix that was lost. */
  isSudden: boolean;
  /** Something has spoken against the receiver's velocity, and not only against its place. */
  reachesVelocity: boolean;
  /** The accelerometer's false climb rate explains all that has been missed. */
  isOfClimb: boolean;
  /** By the guard's own estimate, from before it. */
  windNedMps: Vector3 | undefined;
  /** The IMU has been seen to be at fault, and not GPS. */
  blames?: 'accelerometer' | 'gyro';
}
