import type { GpsFix } from '../../src/sim/physics/gps.js';
import type { Motors, Truth, Wind } from '../../src/sim/physics/quadrotor.js';
import type { SensorFaults } from '../../src/sim/physics/sensors.js';
import type { Autopilot, Parameters } from '../firmware/firmware.js';

/** Frames cross the link once in each slice of simulated time, so this is the link's delay at most. */
export const SLICE_S = 0.02;
export const VEHICLE = { system: 1, component: 1 };

export interface Faults extends SensorFaults {
  /** The share of its thrust that each motor still gives. Firmware only. */
  readonly motorShares?: Motors;
  /** The sigma of extra noise on the accelerometer. Firmware only. */
  readonly vibrationMps2?: number;
  /** The wind from now on. Firmware only. */
  readonly wind?: Wind;
  /** What each of the vehicle's receivers makes of a fix. Firmware only. */
  readonly receivers?: (fix: GpsFix) => GpsFix[];
  /** The ground that a rangefinder sees, above home. Without it there is no rangefinder. Firmware only. */
  readonly groundHeightM?: number;
}

/** The airframe and the weather. The seed decides the gusts and the sensors' noise. */
export interface Conditions {
  readonly seed: number;
  readonly wind: Wind;
  readonly hoverThrust?: number;
  /** Firmware only. */
  readonly dragPerS?: number;
  /** Firmware only. */
  readonly parameters?: Parameters;
}

/** An autopilot and the world around it. Its time stands still until it is told to advance. */
export interface Aircraft {
  readonly autopilot: Autopilot;
  /** When its estimator has settled, in its own time. It is fixed, so that a seed meets the same gusts. */
  readonly readyS: number;
  readonly truth: Truth;
  /** Flies one slice, and resolves to the frames that the autopilot sent. */
  advance(): Promise<Uint8Array[]>;
  /** The autopilot has the frame before the next slice. */
  receive(frame: Uint8Array): void;
  /** Replaces the faults that were there. */
  setFaults(faults: Faults): void;
  stop(): Promise<void>;
}
