// Telemetry, decoded into terms that are the same for every autopilot. `bootS` is the autopilot's clock.
type Ned = readonly [north: number, east: number, down: number];

type Attitude = readonly [w: number, x: number, y: number, z: number];

export type AutopilotName = 'px4' | 'ardupilot';
export type LandedState = 'on_ground' | 'taking_off' | 'in_air' | 'landing';

export interface PositionSample {
  type: 'position';
  bootS: number;
  positionNedM: Ned;
  velocityNedMps: Ned;
  /** Only PX4 reports these. A sigma is that of the worst axis. */
  quality?: { resetCount: number; positionStdM: number; velocityStdMps: number };
}

export interface Place {
  latitudeDeg: number;
  longitudeDeg: number;
  altitudeAmslM: number;
}

export interface GlobalSample extends Place {
  type: 'global';
  bootS: number;
  altitudeAboveHomeM: number;
  velocityNedMps: Ned;
}

/** The receiver's own fix, before the estimator. Its place means nothing without `hasFix`. */
export interface GpsSample extends Place {
  type: 'gps';
  hasFix: boolean;
  /** NaN where the receiver gives none. */
  velocityNeMps: readonly [north: number, east: number];
}

export interface EstimatorSample {
  type: 'estimator';
  /** Attitude, position and velocity are all usable, in the estimator's own opinion. */
  valid: boolean;
  /** Innovation over the gate at which a sensor is rejected. NaN for a sensor that is not fused. */
  ratios: { velocity: number; position: number; height: number; compass: number };
}

/** The pilot's radio, as the autopilot's receiver gives it. */
export interface RadioSample {
  type: 'radio';
  bootS: number;
  /** Empty without a receiver. */
  pulsesUs: readonly number[];
  /** Undefined where the receiver gives none. */
  signal: number | undefined;
}

export type Sample =
  | { type: 'heartbeat'; armed: boolean; failsafe: boolean; mode: number }
  | { type: 'mode'; mode: number; intendedMode: number }
  | { type: 'landed'; state: LandedState }
  | { type: 'attitude'; bootS: number; attitude: Attitude }
  /** `setS` is when the target was set, on the autopilot's clock, where that is known. */
  | { type: 'attitude_target'; attitude: Attitude; thrust: number; setS?: number }
  | PositionSample
  | GlobalSample
  | EstimatorSample
  | GpsSample
  | RadioSample
  /** The first eight outputs, as pulse widths of about 1000 to 2000 µs. The motors come first. */
  | { type: 'motors'; outputsUs: readonly number[] }
  | { type: 'barometer'; bootS: number; pressureHpa: number }
  | ({ type: 'home' } & Place)
  /** `percent` is undefined where the autopilot makes no estimate. The same message tells of the radio. */
  | { type: 'battery'; percent: number | undefined; radioIsLost?: boolean }
  /** `bits` is the value's bytes as an integer, which is how PX4 sends one. */
  | { type: 'parameter'; name: string; value: number; bits?: number }
  | { type: 'mission_length'; items: number; current?: number }
  /** To anyone's upload or clearing of the mission. */
  | { type: 'mission_answer'; accepted: boolean }
  | { type: 'mission_item_reached'; index: number }
  | { type: 'clock'; bootMs: number; unixUs: number };
