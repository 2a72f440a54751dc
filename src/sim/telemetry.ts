// The messages that both autopilots fill in the same way.
import { common, standard } from 'node-mavlink';
import { atan2, degrees } from '../geometry/trigonometry.js';
import { clamp, GRAVITY_MPS2, horizontalLength, type Vector3 } from '../geometry/vector.js';
import type { Battery } from './battery.js';
import type { Hardware } from './firmware.js';
import type { Board } from './flight/board.js';
import { finiteOr } from './flight/demand.js';
import { toGeo } from './physics/geodesy.js';
import type { ImuReading } from './physics/imu.js';
import { build } from './protocol/codec.js';
import { IGNORE } from './protocol/setpoints.js';

/** The simulation has no clock, so GPS time starts at 2026-01-01T00:00Z. */
const BOOT_UNIX_US = 1_767_225_600_000_000n;
/** Gyro, accelerometer, compass, barometer, the control loops and motors. */
const SENSORS = 0xfc0f;
const RC_RECEIVER: number = common.MavSysStatusSensor.SENSOR_RC_RECEIVER;
const GPS_SENSOR: number = common.MavSysStatusSensor.SENSOR_GPS;
const PREARM_CHECK: number = common.MavSysStatusSensor.PREARM_CHECK;
const UNKNOWN_UINT16 = 0xffff;
const CELLS = 4;
const RC_FIELDS = Array.from({ length: 18 }, (_, index) => `chan${index + 1}Raw` as 'chan1Raw');

export const bootMs = (board: Board): number => Math.round(board.timeS * 1e3);
export const bootUs = (board: Board): bigint => BigInt(Math.round(board.timeS * 1e6));

const milli = (value: number): number => Math.trunc(value * 1e3);
const compassDeg = (angleRad: number): number => (degrees(angleRad) + 360) % 360;

function globalInt(positionNedM: Vector3): { lat: number; lon: number; alt: number } {
  const { latitudeDeg, longitudeDeg, altitudeMslM } = toGeo(positionNedM);
  return { lat: latitudeDeg * 1e7, lon: longitudeDeg * 1e7, alt: altitudeMslM * 1e3 };
}

export function attitude(board: Board): common.Attitude {
  const [w, x, y, z] = board.estimate.attitude;
  const [rollspeed, pitchspeed, yawspeed] = board.estimate.ratesFrdRadps;
  const sinPitch = clamp(2 * (w * y - z * x), -1, 1);
  return build(common.Attitude, {
    timeBootMs: bootMs(board),
    roll: atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
    pitch: atan2(sinPitch, Math.sqrt(1 - sinPitch * sinPitch)),
    yaw: board.estimate.headingRad,
    rollspeed,
    pitchspeed,
    yawspeed,
  });
}

export function attitudeQuaternion(board: Board): common.AttitudeQuaternion {
  const [q1, q2, q3, q4] = board.estimate.attitude;
  const [rollspeed, pitchspeed, yawspeed] = board.estimate.ratesFrdRadps;
  const timeBootMs = bootMs(board);
  return build(common.AttitudeQuaternion, { timeBootMs, q1, q2, q3, q4, rollspeed, pitchspeed, yawspeed });
}

export function attitudeTarget(board: Board): common.AttitudeTarget {
  const { attitudeTarget: q, thrust } = board.controller;
  return build(common.AttitudeTarget, { timeBootMs: bootMs(board), q: [...q], thrust });
}

export function localPosition(board: Board): common.LocalPositionNed {
  const [x, y, z] = board.estimate.positionNedM;
  const [vx, vy, vz] = board.estimate.velocityNedMps;
  return build(common.LocalPositionNed, { timeBootMs: bootMs(board), x, y, z, vx, vy, vz });
}

export function globalPosition(board: Board): common.GlobalPositionInt {
  const { positionNedM, velocityNedMps, headingRad } = board.estimate;
  const { lat, lon, alt } = globalInt(positionNedM);
  return build(common.GlobalPositionInt, {
    timeBootMs: bootMs(board),
    lat,
    lon,
    alt,
    relativeAlt: board.heightAboveHomeM * 1e3,
    vx: velocityNedMps[0] * 100,
    vy: velocityNedMps[1] * 100,
    vz: velocityNedMps[2] * 100,
    hdg: Math.floor(compassDeg(headingRad) * 100),
  });
}

/** Nothing under attitude control. `unset` stands in for what the target leaves free. */
export function positionTarget(board: Board, unset: number): common.PositionTargetLocalNed | undefined {
  const { demand } = board;
  if (demand.kind !== 'trajectory') return undefined;
  const { positionNedM, velocityNedMps, accelerationNedMps2, yawRad, yawRateRadps } = demand;
  const values = [...positionNedM, ...velocityNedMps, ...accelerationNedMps2];
  const [x, y, z, vx, vy, vz, afx, afy, afz] = values.map((value) => finiteOr(value, unset));
  const freeAxes = values.reduce(
    (mask, value, bit) => (Number.isFinite(value) ? mask : mask | (1 << bit)),
    0,
  );
  return build(common.PositionTargetLocalNed, {
    x,
    y,
    z,
    vx,
    vy,
    vz,
    afx,
    afy,
    afz,
    timeBootMs: bootMs(board),
    coordinateFrame: common.MavFrame.LOCAL_NED,
    typeMask:
      freeAxes | (Number.isNaN(yawRad) ? IGNORE.yaw : 0) | (Number.isNaN(yawRateRadps) ? IGNORE.yawRate : 0),
    yaw: finiteOr(yawRad, unset),
    yawRate: finiteOr(yawRateRadps, unset),
  });
}

export function gpsRaw(board: Board): common.GpsRawInt | undefined {
  const fix = board.gps;
  if (!fix) return undefined;
  const { lat, lon, alt } = globalInt(fix.positionNedM);
  const hasFix = fix.fixType === 3;
  return build(common.GpsRawInt, {
    lat,
    lon,
    alt,
    timeUsec: bootUs(board),
    fixType: fix.fixType,
    satellitesVisible: fix.satellites,
    eph: hasFix ? 70 : UNKNOWN_UINT16,
    epv: hasFix ? 110 : UNKNOWN_UINT16,
    vel: horizontalLength(fix.velocityNedMps) * 100,
    cog: Math.floor(compassDeg(atan2(fix.velocityNedMps[1], fix.velocityNedMps[0])) * 100),
    hAcc: fix.horizontalAccuracyM * 1e3,
    vAcc: fix.verticalAccuracyM * 1e3,
    velAcc: hasFix ? 200 : 99_000,
  });
}

export function extendedState(board: Board, reportsPhase = true): common.ExtendedSysState {
  const { ON_GROUND, IN_AIR, TAKEOFF, LANDING } = common.MavLandedState;
  const phase = reportsPhase && board.demand.kind === 'trajectory' ? board.demand.phase : undefined;
  const flying = phase === undefined ? IN_AIR : { takeoff: TAKEOFF, landing: LANDING }[phase];
  return build(common.ExtendedSysState, { landedState: board.landed ? ON_GROUND : flying });
}

export function scaledPressure(board: Board): common.ScaledPressure {
  const pressAbs = board.readings.pressureHpa;
  return build(common.ScaledPressure, { timeBootMs: bootMs(board), pressAbs, temperature: 2000 });
}

export function highresImu(board: Board): common.HighresImu {
  const { accelerometerFrdMps2: force, gyroFrdRadps: rates, compassFrdGauss: field } = board.readings;
  return build(common.HighresImu, {
    timeUsec: bootUs(board),
    xacc: force[0],
    yacc: force[1],
    zacc: force[2],
    xgyro: rates[0],
    ygyro: rates[1],
    zgyro: rates[2],
    xmag: field[0],
    ymag: field[1],
    zmag: field[2],
    absPressure: board.readings.pressureHpa,
    pressureAlt: board.readings.pressureAltitudeMslM,
    temperature: 20,
    fieldsUpdated: 0x1bff,
  });
}

/** Both autopilots cut the fractions off. */
export function scaledImu(
  board: Board,
  { forceFrdMps2: force, ratesFrdRadps: rates }: ImuReading,
): common.ScaledImu {
  const field = board.readings.compassFrdGauss;
  return build(common.ScaledImu, {
    timeBootMs: bootMs(board),
    xacc: milli(force[0] / GRAVITY_MPS2),
    yacc: milli(force[1] / GRAVITY_MPS2),
    zacc: milli(force[2] / GRAVITY_MPS2),
    xgyro: milli(rates[0]),
    ygyro: milli(rates[1]),
    zgyro: milli(rates[2]),
    xmag: milli(field[0]),
    ymag: milli(field[1]),
    zmag: milli(field[2]),
    temperature: 2000,
  });
}

export function servoOutputs(board: Board): common.ServoOutputRaw {
  const [servo1Raw, servo2Raw, servo3Raw, servo4Raw] = board.motors.map((thrust) =>
    board.armed ? clamp(1000 + 1000 * thrust, 1100, 2000) : 1000,
  );
  const timeUsec = Number(bootUs(board) % 2n ** 32n);
  return build(common.ServoOutputRaw, { timeUsec, servo1Raw, servo2Raw, servo3Raw, servo4Raw });
}

/** `absentUs` fills the channels that the receiver lacks. */
export function rcChannels(timeS: number, pulsesUs: readonly number[], absentUs: number): common.RcChannels {
  const message = build(common.RcChannels, {
    timeBootMs: timeS * 1e3,
    chancount: pulsesUs.length,
    rssi: 255,
  });
  RC_FIELDS.forEach((field, index) => (message[field] = pulsesUs[index] ?? absentUs));
  return message;
}

export function hud(board: Board): common.VfrHud {
  const { positionNedM, velocityNedMps, headingRad } = board.estimate;
  return build(common.VfrHud, {
    groundspeed: horizontalLength(velocityNedMps),
    heading: Math.floor(compassDeg(headingRad)),
    throttle: Math.floor(board.controller.thrust * 100),
    alt: toGeo(positionNedM).altitudeMslM,
    climb: -velocityNedMps[2],
  });
}

export function systemTime(board: Board): common.SystemTime {
  return build(common.SystemTime, { timeUnixUsec: BOOT_UNIX_US + bootUs(board), timeBootMs: bootMs(board) });
}

export function timeSync(board: Board): common.TimeSync {
  return build(common.TimeSync, { tc1: 0n, ts1: bootUs(board) * 1000n });
}

export function home({ homeNedM }: Board): common.HomePosition {
  const { lat: latitude, lon: longitude, alt: altitude } = globalInt(homeNedM);
  const [x, y, z] = homeNedM;
  return build(common.HomePosition, { latitude, longitude, altitude, x, y, z, q: [1, 0, 0, 0] });
}

export function origin(): common.GpsGlobalOrigin {
  const { lat: latitude, lon: longitude, alt: altitude } = globalInt([0, 0, 0]);
  return build(common.GpsGlobalOrigin, { latitude, longitude, altitude });
}

/** A failsafe that a test has triggered comes with a reading to match. */
function gauge({ percent }: Battery, low: boolean): { cellMv: number; batteryRemaining: number } {
  const batteryRemaining = Math.ceil(Math.min(percent, low ? 6 : 100));
  return { cellMv: Math.round(3350 + 7.8 * batteryRemaining), batteryRemaining };
}

export function systemStatus(
  { board, battery, pilot }: Hardware,
  batteryLow: boolean,
  radioLost: boolean,
): common.SysStatus {
  const { cellMv, batteryRemaining } = gauge(battery, batteryLow);
  const receiver = pilot.radio ? RC_RECEIVER : 0;
  const present = SENSORS | GPS_SENSOR | PREARM_CHECK | receiver;
  const gpsHealth = board.gps?.fixType === 1 ? 0 : GPS_SENSOR;
  return build(common.SysStatus, {
    onboardControlSensorsPresent: present,
    onboardControlSensorsEnabled: present,
    onboardControlSensorsHealth:
      SENSORS | gpsHealth | (radioLost ? 0 : receiver) | (board.estimate.positionValid ? PREARM_CHECK : 0),
    voltageBattery: CELLS * cellMv,
    currentBattery: -1,
    batteryRemaining,
  });
}

export function batteryStatus({ battery }: Hardware, batteryLow: boolean): common.BatteryStatus {
  const { cellMv, batteryRemaining } = gauge(battery, batteryLow);
  return build(common.BatteryStatus, {
    voltages: Array.from({ length: 10 }, (_, cell) => (cell < CELLS ? cellMv : UNKNOWN_UINT16)),
    temperature: 0x7fff,
    currentBattery: -1,
    currentConsumed: -1,
    energyConsumed: -1,
    batteryRemaining,
  });
}

/** The release whose behaviour is imitated, marked as a development build. */
export function version(major: number, minor: number, patch: number, capabilities: number) {
  return build(standard.AutopilotVersion, {
    flightSwVersion: (major << 24) | (minor << 16) | (patch << 8),
    // The mappings type this 64-bit enum as a number, but serialise only a bigint.
    capabilities: BigInt(capabilities) as unknown as number,
    uid: 1n,
  });
}
