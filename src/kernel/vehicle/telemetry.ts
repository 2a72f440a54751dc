import { fromEuler } from '../../geometry/quaternion.js';
import { cos, radians, sin } from '../../geometry/trigonometry.js';
import { GRAVITY_MPS2 } from '../../geometry/vector.js';
import { decode, type Fields, type Message } from '../mavlink/codec.js';
import { ardupilotmega, common, GNSS_INTEGRITY_ID, minimal, standard } from '../mavlink/dialect.js';
import { isValidSolution } from '../mavlink/estimator-flags.js';
import { flowOf, interferenceOf } from '../mavlink/witness-values.js';
import type { Frame } from '../mavlink/frame.js';
import type { LandedState, Sample } from '../../schema/samples.js';

const ARMED_FLAG = 128;
const FAILSAFE_STATES = new Set<number>([
  minimal.MavState.CRITICAL,
  minimal.MavState.EMERGENCY,
  minimal.MavState.FLIGHT_TERMINATION,
]);
const LANDED_STATES = [undefined, 'on_ground', 'in_air', 'taking_off', 'landing'] as const satisfies (
  LandedState | undefined
)[];
const LOCAL_NED_FRAME = 1;
const NOT_THE_MISSION: number[] = [common.MavMissionType.FENCE, common.MavMissionType.RALLY];
const FIX_3D = 3;
const UNKNOWN_UINT16 = 0xffff;
const UNKNOWN_RSSI = 255;
const RC_RECEIVER = 0x10000;
const FENCE_OR_PROXIMITY = common.MavSysStatusSensor.GEOFENCE | common.MavSysStatusSensor.SENSOR_PROXIMITY;
const RC_FIELDS = Array.from({ length: 18 }, (_, index) => `chan${index + 1}Raw` as 'chan1Raw');
const SERVO_FIELDS = Array.from({ length: 16 }, (_, index) => `servo${index + 1}Raw` as 'servo1Raw');
const STANDBY: number = minimal.MavState.STANDBY;
const FACING_DOWN = 25;
const NO_SIGNAL = 1;
/** In GNSS_INTEGRITY's payload. */
const [JAMMING_AT, SPOOFING_AT] = [10, 11];

/** Both autopilots cut the fraction off, which is half a unit on average. */
const fromMilli = (value: number) => (value + Math.sign(value) / 2) / 1e3;
const fromMilliG = (value: number) => fromMilli(value) * GRAVITY_MPS2;

function fix(receiver: number, m: Fields<common.GpsRawInt | common.Gps2Raw>): Sample {
  const speedMps = m.vel === UNKNOWN_UINT16 || m.cog === UNKNOWN_UINT16 ? NaN : m.vel / 100;
  const courseRad = radians(m.cog / 100);
  return {
    type: 'gps',
    receiver,
    hasFix: m.fixType >= FIX_3D,
    fixType: m.fixType,
    accuracyM: m.hAcc / 1e3,
    latitudeDeg: m.lat / 1e7,
    longitudeDeg: m.lon / 1e7,
    altitudeAmslM: m.alt / 1e3,
    velocityNeMps: [speedMps * cos(courseRad), speedMps * sin(courseRad)],
  };
}

function estimator(
  flags: number,
  velocity: number,
  position: number,
  height: number,
  compass: number,
): Sample {
  const valid = isValidSolution(flags);
  return { type: 'estimator', valid, ratios: { velocity, position, height, compass } };
}

/** Of the three axes that lead the upper triangle of a 6 by 6 covariance. */
function worstStd(covariance: number[]): number {
  return Math.sqrt(Math.max(...[0, 6, 11].map((index) => covariance[index] ?? NaN)));
}

function reader<T>(message: Message<T>, read: (fields: Fields<T>, frame: Frame) => Sample | undefined) {
  return [message.MSG_ID, (frame: Frame) => read(decode(message, frame), frame)] as const;
}

const READERS = new Map<number, (frame: Frame) => Sample | undefined>([
  reader(minimal.Heartbeat, (m) => ({
    type: 'heartbeat',
    armed: (m.baseMode & ARMED_FLAG) !== 0,
    failsafe: FAILSAFE_STATES.has(m.systemStatus),
    mode: m.customMode,
    standby: m.systemStatus === STANDBY,
  })),
  reader(common.CurrentMode, (m) => ({
    type: 'mode',
    mode: m.customMode,
    intendedMode: m.intendedCustomMode || m.customMode,
  })),
  reader(common.ExtendedSysState, (m) => {
    const state = LANDED_STATES[m.landedState];
    return state && { type: 'landed', state };
  }),
  // An attitude that is not a number is no attitude, and so goes stale.
  reader(common.Attitude, (m) => {
    if (!Number.isFinite(m.roll + m.pitch + m.yaw)) return undefined;
    return { type: 'attitude', bootS: m.timeBootMs / 1e3, attitude: fromEuler(m.roll, m.pitch, m.yaw) };
  }),
  reader(common.ScaledImu, (m) => ({
    type: 'imu',
    bootS: m.timeBootMs / 1e3,
    ratesFrdRadps: [fromMilli(m.xgyro), fromMilli(m.ygyro), fromMilli(m.zgyro)],
    forceFrdMps2: [fromMilliG(m.xacc), fromMilliG(m.yacc), fromMilliG(m.zacc)],
  })),
  reader(common.AttitudeTarget, ({ q: [w = NaN, x = NaN, y = NaN, z = NaN], thrust, timeBootMs }) => ({
    type: 'attitude_target',
    setS: timeBootMs / 1e3,
    attitude: [w, x, y, z],
    thrust,
  })),
  reader(common.LocalPositionNed, (m) => ({
    type: 'position',
    bootS: m.timeBootMs / 1e3,
    positionNedM: [m.x, m.y, m.z],
    velocityNedMps: [m.vx, m.vy, m.vz],
  })),
  reader(common.Odometry, (m) => {
    if (m.frameId !== LOCAL_NED_FRAME || m.childFrameId !== LOCAL_NED_FRAME) return undefined;
    return {
      type: 'position',
      bootS: Number(m.timeUsec) / 1e6,
      positionNedM: [m.x, m.y, m.z],
      velocityNedMps: [m.vx, m.vy, m.vz],
      quality: {
        resetCount: m.resetCounter,
        positionStdM: worstStd(m.poseCovariance),
        velocityStdMps: worstStd(m.velocityCovariance),
      },
    };
  }),
  reader(standard.GlobalPositionInt, (m) => ({
    type: 'global',
    bootS: m.timeBootMs / 1e3,
    latitudeDeg: m.lat / 1e7,
    longitudeDeg: m.lon / 1e7,
    altitudeAmslM: m.alt / 1e3,
    altitudeAboveHomeM: m.relativeAlt / 1e3,
    velocityNedMps: [m.vx / 100, m.vy / 100, m.vz / 100],
  })),
  reader(common.EstimatorStatus, (m) =>
    estimator(m.flags, m.velRatio, m.posHorizRatio, m.posVertRatio, m.magRatio),
  ),
  // ArduPilot's "variances" are test ratios too: AP_NavEKF3_Outputs.cpp.
  reader(ardupilotmega.EkfStatusReport, (m) =>
    estimator(m.flags, m.velocityVariance, m.posHorizVariance, m.posVertVariance, m.compassVariance),
  ),
  reader(common.GpsRawInt, (m) => fix(0, m)),
  reader(common.Gps2Raw, (m) => fix(1, m)),
  reader(common.ServoOutputRaw, (m) => ({
    type: 'outputs',
    port: m.port,
    values: SERVO_FIELDS.map((field) => m[field]),
  })),
  reader(
    common.DistanceSensor,
    ({ orientation, minDistance, maxDistance, currentDistance, signalQuality }) => {
      if (orientation !== FACING_DOWN) return undefined;
      const isValid =
        currentDistance > minDistance && currentDistance < maxDistance && signalQuality !== NO_SIGNAL;
      return { type: 'range', distanceM: isValid ? currentDistance / 100 : NaN };
    },
  ),
  // A spacing of 0 says that the map has nothing here.
  reader(common.TerrainReport, (m) =>
    m.spacing > 0 && Number.isFinite(m.currentHeight)
      ? { type: 'terrain', heightM: m.currentHeight }
      : undefined,
  ),
  reader(common.OpticalFlowRad, (m) => {
    const spanS = m.integrationTimeUs / 1e6;
    return flowOf(
      (m.integratedX - m.integratedXgyro) / spanS,
      (m.integratedY - m.integratedYgyro) / spanS,
      m.quality,
    );
  }),
  // ArduPilot sends radians a second in these, whatever their name: GCS_MAVLINK::send_opticalflow.
  reader(common.OpticalFlow, (m) => flowOf(m.flowCompMX, m.flowCompMY, m.quality)),
  reader(common.Vibration, (m) => ({
    type: 'vibration',
    levelMps2: Math.max(m.vibrationX, m.vibrationY, m.vibrationZ),
  })),
  [
    GNSS_INTEGRITY_ID,
    ({ payload }: Frame) => interferenceOf(payload[JAMMING_AT] ?? 0, payload[SPOOFING_AT] ?? 0),
  ],
  reader(common.ScaledPressure, (m) => ({
    type: 'barometer',
    bootS: m.timeBootMs / 1e3,
    pressureHpa: m.pressAbs,
  })),
  reader(common.HomePosition, (m) => {
    if (m.latitude === 0 && m.longitude === 0) return undefined;
    return {
      type: 'home',
      latitudeDeg: m.latitude / 1e7,
      longitudeDeg: m.longitude / 1e7,
      altitudeAmslM: m.altitude / 1e3,
    };
  }),
  reader(common.SysStatus, (m) => ({
    type: 'battery',
    percent: m.batteryRemaining >= 0 ? m.batteryRemaining : undefined,
    // PX4 calls a lost receiver enabled, but no longer present.
    radioIsLost: (m.onboardControlSensorsEnabled & ~m.onboardControlSensorsHealth & RC_RECEIVER) !== 0,
    avoids: (m.onboardControlSensorsEnabled & FENCE_OR_PROXIMITY) !== 0,
  })),
  reader(common.RcChannels, (m) => ({
    type: 'radio',
    bootS: m.timeBootMs / 1e3,
    pulsesUs: RC_FIELDS.slice(0, m.chancount).map((field) => m[field]),
    signal: m.rssi === UNKNOWN_RSSI ? undefined : m.rssi,
  })),
  reader(common.ParamValue, (m, { payload: [a = 0, b = 0, c = 0, d = 0] }) => ({
    type: 'parameter',
    name: m.paramId,
    value: m.paramValue,
    bits: a | (b << 8) | (c << 16) | (d << 24),
  })),
  reader(common.MissionCurrent, (m) => ({ type: 'mission_length', items: m.total, current: m.seq })),
  reader(common.MissionAck, (m) =>
    NOT_THE_MISSION.includes(m.missionType) ? undefined : { type: 'mission_answer', accepted: m.type === 0 },
  ),
  reader(common.MissionItemReached, (m) => ({ type: 'mission_item_reached', index: m.seq })),
  reader(common.SystemTime, (m) => ({ type: 'clock', bootMs: m.timeBootMs, unixUs: Number(m.timeUnixUsec) })),
]);

/** What one of the autopilot's own frames says, if the guard has a use for it. */
export function sampleIn(frame: Frame): Sample | undefined {
  return READERS.get(frame.messageId)?.(frame);
}

const VISION_READERS = new Map([
  reader(common.VisionPositionEstimate, (m) => ({
    type: 'vision',
    positionM: [m.x, m.y, m.z],
    resetCount: m.resetCounter,
  })),
  reader(common.Odometry, (m) => ({
    type: 'vision',
    positionM: [m.x, m.y, m.z],
    resetCount: m.resetCounter,
  })),
]);

/** What a frame on its way to the autopilot says, if it is from a vision system. */
export function visionIn(frame: Frame): Sample | undefined {
  return VISION_READERS.get(frame.messageId)?.(frame);
}
