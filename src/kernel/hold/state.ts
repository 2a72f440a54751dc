// What the holds remember.
import type { Quaternion } from '../../geometry/quaternion.js';
import type { Vector3 } from '../../geometry/vector.js';
import { type DragFit, newDragFit } from '../detection/drag-fit.js';

/** It lasts for as long as each cycle commands a hold. */
export interface AttitudeHold {
  headingRad: number;
  /** The integral of the climb rate's error since the hold began. */
  risenM: number;
  /** Dead-reckoned, from where the hold began. */
  offsetNedM: Vector3;
  lastS: number;
  /** `withheld`: the guard only monitors, and reasons as if it had been obeyed. */
  commanded?: Quaternion | 'withheld';
}

export interface Moment {
  atS: number;
  pushNedMps2: Vector3;
  /** The estimator's. */
  velocityNedMps: Vector3 | undefined;
  /** That velocity is the accelerometers' alone, carried on from trusted flight. */
  isInertial: boolean;
  groundHpa: number;
}

export interface Reckoning {
  fit: DragFit;
  /** The cycles still in quarantine, oldest first. */
  recent: Moment[];
  /** At the oldest of them. */
  velocityNedMps: Vector3 | undefined;
  /** The pressure at the height of home, as last believed. */
  groundHpa: number;
  doubtedS: number;
  /** When the fix was lost, if that was the first doubt and it has not come back. */
  fixLostS?: number;
}

export function newReckoning(): Reckoning {
  return { fit: newDragFit(), recent: [], velocityNedMps: undefined, groundHpa: NaN, doubtedS: -Infinity };
}

export interface GpsSwitch {
  position: 'off' | 'on';
  repeatsLeft: number;
  /** What the parameter was, where the switch is one: an integer's bits, as PX4 sends them in a float. */
  original: number;
}
