// What one system on the autopilot's link has said of itself, read from its frames.
import { decode } from '../../kernel/mavlink/codec.js';
import { ardupilotmega, common, minimal, standard } from '../../kernel/mavlink/dialect.js';
import type { Frame } from '../../kernel/mavlink/frame.js';
import type { Make } from './modes.js';

export type Stream = 'attitude' | 'position' | 'estimator';

const STREAMS = new Map<number, Stream>([
  [common.Attitude.MSG_ID, 'attitude'],
  [common.AttitudeQuaternion.MSG_ID, 'attitude'],
  [common.LocalPositionNed.MSG_ID, 'position'],
  [common.Odometry.MSG_ID, 'position'],
  [standard.GlobalPositionInt.MSG_ID, 'position'],
  [common.EstimatorStatus.MSG_ID, 'estimator'],
  [ardupilotmega.EkfStatusReport.MSG_ID, 'estimator'],
]);

const MAKES = new Map<number, Make>([
  [minimal.MavAutopilot.ARDUPILOTMEGA, 'ardupilot'],
  [minimal.MavAutopilot.PX4, 'px4'],
]);
/** These may name an autopilot in their heartbeat, but fly nothing. */
const ACCESSORY = /^(GCS|ANTENNA_TRACKER|ONBOARD_CONTROLLER|GIMBAL|CAMERA)$/;
const ARMED_FLAG = 0x80;
const FAILSAFE_STATE = /^(CRITICAL|EMERGENCY|FLIGHT_TERMINATION)$/;
const [LANDED_UNDEFINED, LANDED_ON_GROUND] = [0, 1];
const THRUST_PARAMETER = /^(GUID_OPTIONS|MOT_THST_HOVER|MPC_THR_HOVER)$/;

export class Vehicle {
  readonly make: Make;
  readonly componentId: number;
  armed = false;
  mode = NaN;
  modeNs = -Infinity;
  /** The mode last chosen by anyone but a failsafe. */
  intendedMode = NaN;
  /** Undefined until it has said. */
  isOnGround: boolean | undefined;
  readonly heardNs: Partial<Record<Stream, number>> = {};
  /** Those that give thrust its meaning, if they were read in this file. */
  readonly parameters: Partial<Record<string, number>> = {};
  #attitude: Frame | undefined;

  private constructor(make: Make, componentId: number) {
    this.make = make;
    this.componentId = componentId;
  }

  /** The vehicle whose heartbeat this is, if it is one's. */
  static announcedBy(frame: Frame): Vehicle | undefined {
    if (frame.messageId !== minimal.Heartbeat.MSG_ID) return undefined;
    const { autopilot, type } = decode(minimal.Heartbeat, frame);
    const make = MAKES.get(autopilot);
    return make && !ACCESSORY.test(minimal.MavType[type] ?? '')
      ? new Vehicle(make, frame.componentId)
      : undefined;
  }

  get headingDeg(): number {
    return this.#attitude ? (decode(common.Attitude, this.#attitude).yaw * 180) / Math.PI : NaN;
  }

  hear(frame: Frame, timeNs: number): void {
    const stream = STREAMS.get(frame.messageId);
    if (stream) this.heardNs[stream] = timeNs;
    switch (frame.messageId) {
      case common.Attitude.MSG_ID:
        this.#attitude = frame;
        break;
      case minimal.Heartbeat.MSG_ID: {
        const { baseMode, customMode, systemStatus } = decode(minimal.Heartbeat, frame);
        this.armed = (baseMode & ARMED_FLAG) !== 0;
        [this.mode, this.modeNs] = [customMode, timeNs];
        if (!FAILSAFE_STATE.test(minimal.MavState[systemStatus] ?? '')) this.intendedMode = customMode;
        break;
      }
      case common.CurrentMode.MSG_ID: {
        const { customMode, intendedCustomMode } = decode(common.CurrentMode, frame);
        [this.mode, this.modeNs] = [customMode, timeNs];
        this.intendedMode = intendedCustomMode || customMode;
        break;
      }
      case common.ExtendedSysState.MSG_ID: {
        const { landedState } = decode(common.ExtendedSysState, frame);
        if (landedState !== LANDED_UNDEFINED) this.isOnGround = landedState === LANDED_ON_GROUND;
        break;
      }
      case common.ParamValue.MSG_ID: {
        const { paramId, paramValue } = decode(common.ParamValue, frame);
        if (THRUST_PARAMETER.test(paramId) && Number.isFinite(paramValue))
          this.parameters[paramId] = paramValue;
      }
    }
  }
}
