import type { Vector3 } from '../../src/geometry/vector.js';
import type { Params } from '../mavlink/messages.js';
import type { Peer } from '../mavlink/peer.js';
import type { Radio } from './radio.js';

export const AUTOPILOTS = ['px4', 'ardupilot'] as const;
export type Autopilot = (typeof AUTOPILOTS)[number];

/** One name for each pair of modes: `guided` is also Offboard, `brake` is PX4's Hold, `position` is Loiter. */
export type Mode =
  | 'guided'
  | 'guided_nogps'
  | 'brake'
  | 'land'
  | 'return'
  | 'mission'
  | 'takeoff'
  | 'position'
  | 'altitude'
  | 'other';

/** In `radio_loss` the receiver falls silent. In `receiver_failsafe` it puts out its own failsafe values. */
export type Fault =
  'gps_loss' | 'gps_jump' | 'barometer_jump' | 'radio_loss' | 'receiver_failsafe' | 'low_battery';

export const GPS_JUMP_NED_M: Vector3 = [25, 0, 0];
export const BAROMETER_JUMP_M = 20;
/** Across the path that the scenarios fly. */
export const WIND_TOWARD_DEG = 30;

export type Parameters = Readonly<Record<string, number>>;

/** The vehicle and the weather of a scenario. */
export interface Setup {
  readonly parameters?: Partial<Record<Autopilot, Parameters>>;
  readonly windMps?: number;
  /** No GPS: ArduCopter has optical flow and a rangefinder, and PX4 has vision. */
  readonly indoors?: boolean;
  /** How often the side link reports the mode, if not at `SAMPLE_HZ`. */
  readonly modeHz?: number;
  /** PX4 only: the thrust at which the airframe hovers, whatever MPC_THR_HOVER says. */
  readonly hoverThrust?: number;
  /** PX4 only: no receiver is fitted. */
  readonly withoutRadio?: boolean;
  /** PX4 only: the guard's port streams at the `onboard` rates instead of a telemetry radio's. */
  readonly onboardRates?: boolean;
  /** PX4 only: the guard's port is in Minimal mode, with this MAV_n_RATE. */
  readonly linkBytesPerS?: number;
}

/** Where firmware runs. */
export interface Installation {
  readonly binary: string;
  readonly directory: string;
  /** Differs between flights that run at once. */
  readonly instance: number;
}

/** Running firmware and the world around it. Nothing here goes through the guard. */
export interface Firmware {
  readonly autopilot: Autopilot;
  /** A link of the harness's own. */
  readonly sideLink: Peer;
  readonly radio: Radio;
  /** The parameters of MAV_CMD_DO_SET_MODE. */
  modeParams(mode: Mode): Params;
  setFault(fault: Fault, active: boolean): void;
  stop(): void;
}

export const HARNESS = { system: 250, component: 25 };
/** MAV_MODE_FLAG_CUSTOM_MODE_ENABLED. */
export const CUSTOM_MODE = 1;
export const BOOT_TIMEOUT_S = 120;
/** How often truth and the flight mode are sampled. */
export const SAMPLE_HZ = 25;
