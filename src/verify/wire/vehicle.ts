// What one system on the autopilot's link has said of itself, read from its frames.
import { decode } from '../../kernel/mavlink/codec.js';
import { ardupilotmega, common, minimal, standard } from '../../kernel/mavlink/dialect.js';
import type { Frame } from '../../kernel/mavlink/frame.js';
import type { Home } from '../reading/governance.js';
import type { Fix } from '../track/bounds.js';
import { AUTOPILOTS, type Make, type Traits } from './autopilots.js';
import { isManualMode } from './modes.js';
import { Radio } from './radio.js';
import { layoutOf, type ParameterValues } from './switches.js';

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
/** MAV_LANDED_STATE. */
const [UNDEFINED, ON_GROUND, IN_AIR, LANDING] = [0, 1, 2, 4];
/** Those that give thrust its meaning, and the radio's channels theirs. */
const KEPT_PARAMETER =
  /^(GUID_OPTIONS|MOT_THST_HOVER|MPC_THR_HOVER|(COM_)?FLTMODE(\d|_CH)|RC\d\d?_(OPTION|MIN|MAX|REV)|FS_THR_VALUE|RCMAP_THROTTLE|RC_MAP_(FLTMODE|(RETURN|LOITER|OFFB)_SW))$/;
const FIX_3D = 3;
const PARAM_TYPE_INT32 = 6;

export class Vehicle {
  readonly make: Make;
  readonly componentId: number;
  armed = false;
  mode = NaN;
  modeNs = -Infinity;
  /** When a stamped sample had last come before that reading, which has no stamp to be dated by. */
  modeDatedNs = -Infinity;
  /** How late the link may have been when the mode was heard. A later echo does not make that reading newer. */
  modeLagNs = 0;
  /** The mode last chosen by anyone but a failsafe. */
  intendedMode = NaN;
  isInFailsafe = false;
  home: Home | undefined;
  readonly heardNs: Partial<Record<Stream, number>> = {};
  readonly parameters: ParameterValues = {};
  readonly radio = new Radio();
  #landedState = UNDEFINED;
  #attitude: Frame | undefined;
  #local: Frame | undefined;
  /** In the local frame, where it last stood. */
  #groundDownM = 0;
  #wasOnGlobe = false;
  /** By message id: a receiver's last place, and when it first gave that. */
  readonly #fixes = new Map<number, { place: string; sinceNs: number }>();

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

  /** When the attitude or the position was last heard. */
  get sampleNs(): number {
    return Math.max(this.heardNs.attitude ?? -Infinity, this.heardNs.position ?? -Infinity);
  }

  get traits(): Traits {
    return AUTOPILOTS[this.make];
  }

  /** Undefined until it has said. */
  get isOnGround(): boolean | undefined {
    return this.#landedState === UNDEFINED ? undefined : this.#landedState === ON_GROUND;
  }

  /** Past its take-off. */
  get isInAir(): boolean {
    return this.armed && (this.#landedState === IN_AIR || this.isLanding);
  }

  get isLanding(): boolean {
    return this.#landedState === LANDING;
  }

  get isInManualMode(): boolean {
    return isManualMode(this.make, this.mode);
  }

  get headingDeg(): number {
    return this.#attitude ? (decode(common.Attitude, this.#attitude).yaw * 180) / Math.PI : NaN;
  }

  /** Call it after `hear`. A local position counts only for a vehicle that has given no global one. */
  fixIn(frame: Frame): Fix | undefined {
    const local = this.#local && decode(common.LocalPositionNed, this.#local);
    const fromOrigin = [local?.x ?? NaN, local?.y ?? NaN] as const;
    if (frame.messageId === common.LocalPositionNed.MSG_ID) {
      if (!local || this.#wasOnGlobe || this.home) return undefined;
      const { z, vx, vy, vz, timeBootMs } = local;
      const altitudeAboveHomeM = this.#groundDownM - z;
      return {
        coordinates: undefined,
        fromOrigin,
        altitudeAboveHomeM,
        speedMps: Math.hypot(vx, vy, vz),
        bootS: timeBootMs / 1e3,
      };
    }
    const { lat, lon, relativeAlt, vx, vy, vz, timeBootMs } = decode(standard.GlobalPositionInt, frame);
    // ArduCopter sends zeros until it knows where it is.
    if (lat === 0 && lon === 0) return undefined;
    this.#wasOnGlobe = true;
    return {
      ...{ coordinates: [lat / 1e7, lon / 1e7], fromOrigin, altitudeAboveHomeM: relativeAlt / 1e3 },
      ...{ speedMps: Math.hypot(vx, vy, vz) / 100, bootS: timeBootMs / 1e3 },
    };
  }

  /** Whether a receiver has given one place since that time. */
  hasRepeatedFixSince(timeNs: number): boolean {
    return [...this.#fixes.values()].some(({ sinceNs }) => sinceNs <= timeNs);
  }

  hear(frame: Frame, timeNs: number): void {
    const stream = STREAMS.get(frame.messageId);
    if (stream) this.heardNs[stream] = timeNs;
    switch (frame.messageId) {
      case common.Attitude.MSG_ID:
        this.#attitude = frame;
        break;
      case common.LocalPositionNed.MSG_ID:
        this.#local = frame;
        if (this.isOnGround) this.#groundDownM = decode(common.LocalPositionNed, frame).z;
        break;
      case minimal.Heartbeat.MSG_ID: {
        const { baseMode, customMode, systemStatus } = decode(minimal.Heartbeat, frame);
        this.armed = (baseMode & ARMED_FLAG) !== 0;
        [this.mode, this.modeNs, this.modeDatedNs] = [customMode, timeNs, this.sampleNs];
        this.isInFailsafe = FAILSAFE_STATE.test(minimal.MavState[systemStatus] ?? '');
        if (!this.isInFailsafe) this.intendedMode = customMode;
        break;
      }
      case common.CurrentMode.MSG_ID: {
        const { customMode, intendedCustomMode } = decode(common.CurrentMode, frame);
        [this.mode, this.modeNs, this.modeDatedNs] = [customMode, timeNs, this.sampleNs];
        this.intendedMode = intendedCustomMode || customMode;
        this.isInFailsafe ||= this.armed && this.intendedMode !== customMode;
        break;
      }
      case common.ExtendedSysState.MSG_ID: {
        const { landedState } = decode(common.ExtendedSysState, frame);
        if (landedState !== UNDEFINED) this.#landedState = landedState;
        break;
      }
      case common.HomePosition.MSG_ID: {
        const { latitude, longitude } = decode(common.HomePosition, frame);
        this.home = { latitude_deg: latitude / 1e7, longitude_deg: longitude / 1e7 };
        break;
      }
      case common.GpsRawInt.MSG_ID:
      case common.Gps2Raw.MSG_ID:
        this.#noteFix(frame, timeNs);
        break;
      case common.SysStatus.MSG_ID:
        this.radio.hearStatus(frame);
        break;
      case common.ParamValue.MSG_ID:
        this.#noteParameter(frame);
    }
  }

  #noteFix(frame: Frame, timeNs: number): void {
    const { messageId } = frame;
    const { lat, lon, alt, fixType } =
      messageId === common.Gps2Raw.MSG_ID ? decode(common.Gps2Raw, frame) : decode(common.GpsRawInt, frame);
    const place = `${lat} ${lon} ${alt}`;
    if (fixType < FIX_3D) this.#fixes.delete(messageId);
    else if (place !== this.#fixes.get(messageId)?.place)
      this.#fixes.set(messageId, { place, sinceNs: timeNs });
  }

  #noteParameter(frame: Frame): void {
    const { paramId, paramValue, paramType } = decode(common.ParamValue, frame);
    if (!KEPT_PARAMETER.test(paramId)) return;
    // The value is the payload's first field.
    const isBytewise = this.traits.hasBytewiseIntegers && paramType === PARAM_TYPE_INT32;
    const value = isBytewise ? Buffer.from(frame.payload).readInt32LE(0) : paramValue;
    if (!Number.isFinite(value)) return;
    this.parameters[paramId] = value;
    this.radio.layout = layoutOf(this.make, this.parameters);
  }
}
