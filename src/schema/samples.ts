// Telemetry, decoded into terms that are the same for every autopilot. `bootS` is the autopilot's clock.
type Ned = readonly [north: number, east: number, down: number];
type Frd = readonly [forward: number, right: number, down: number];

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
  /** Which of the vehicle's receivers. Undefined is the first, which is 0. */
  receiver?: number;
  hasFix: boolean;
  /** GPS_FIX_TYPE. A change of it, as when RTK comes or goes, moves the fix. */
  fixType?: number;
  /** One sigma, by the receiver's own account. */
  accuracyM?: number;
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

/** One port's outputs, in the units of whatever they drive. */
export interface OutputsSample {
  type: 'outputs';
  port: number;
  values: readonly number[];
}

export interface MotorsSample {
  type: 'motors';
  /** In the motors' order, as pulse widths from 1000 µs to 2000 at full throttle. 0 is no motor. */
  outputsUs: readonly number[];
  /** Changes when the outputs are read in another way than before. */
  wiring?: string;
}

/** As the sensor gives it, with no bias removed by the autopilot's estimator. */
export interface ImuSample {
  type: 'imu';
  bootS: number;
  ratesFrdRadps: Frd;
  /** 1 g upward at rest. */
  forceFrdMps2: Frd;
}

/** From sensors that a vehicle may lack. */
export type WitnessSample =
  /** Along the body's down axis. NaN if the ground is out of its reach. */
  | { type: 'range'; distanceM: number }
  /** Above the ground, by the autopilot's map. */
  | { type: 'terrain'; heightM: number }
  /** Optical flow less the body's rotation. Times the range, it is the velocity. */
  | { type: 'flow'; forwardRadps: number; rightRadps: number }
  /** In the vision system's own frame, whose heading may be any. */
  | { type: 'vision'; positionM: Ned; resetCount: number }
  /** A receiver's own opinion of its signals. */
  | { type: 'interference'; isJammed: boolean; isSpoofed: boolean }
  | { type: 'vibration'; levelMps2: number };

export type Sample =
  /** `standby`: by the autopilot's own account it is not flying, armed or not. */
  | { type: 'heartbeat'; armed: boolean; failsafe: boolean; mode: number; standby?: boolean }
  | { type: 'mode'; mode: number; intendedMode: number }
  | { type: 'landed'; state: LandedState }
  | { type: 'attitude'; bootS: number; attitude: Attitude }
  /** `setS` is when the target was set, on the autopilot's clock, where that is known. */
  | { type: 'attitude_target'; attitude: Attitude; thrust: number; setS?: number }
  | PositionSample
  | GlobalSample
  | EstimatorSample
  | GpsSample
  | ImuSample
  | RadioSample
  | OutputsSample
  | MotorsSample
  | WitnessSample
  | { type: 'barometer'; bootS: number; pressureHpa: number }
  | ({ type: 'home' } & Place)
  /**
   * `percent` is undefined where the autopilot makes no estimate. The same message tells of the radio, and
   * whether the autopilot `avoids` its own fence or what a proximity sensor sees.
   */
  | { type: 'battery'; percent: number | undefined; radioIsLost?: boolean; avoids?: boolean }
  /** `bits` is the value's bytes as an integer, which is how PX4 sends one. */
  | { type: 'parameter'; name: string; value: number; bits?: number }
  | { type: 'mission_length'; items: number; current?: number }
  /** To anyone's upload or clearing of the mission. */
  | { type: 'mission_answer'; accepted: boolean }
  | { type: 'mission_item_reached'; index: number }
  | { type: 'clock'; bootMs: number; unixUs: number };
