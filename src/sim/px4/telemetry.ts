import { common, minimal, standard } from 'node-mavlink';
import type { Hardware } from '../firmware.js';
import type { Board } from '../flight/board.js';
import { toGeo } from '../physics/geodesy.js';
import { build } from '../protocol/codec.js';
import type { Stream } from '../protocol/streams.js';
import * as shared from '../telemetry.js';
import type { Commander } from './commander.js';
import { customModeOf, MODES } from './modes.js';
import type { RcInput } from './rc-input.js';

export interface Px4Status {
  readonly commander: Commander;
  readonly rc: RcInput;
  readonly batteryLow: boolean;
  /** Resets that move nothing, such as the yaw alignment after each takeoff. */
  readonly alignments: number;
}

/** ESTIMATOR_STATUS_FLAGS. */
const FLAGS = { healthy: 831, withoutPosition: 165, gpsGlitch: 1024 };
/** EKF2 stops fusing GPS after this long without it, and its ratios become NaN. */
const FUSION_TIMEOUT_S = 7;
/** IMU_INTEG_RATE. */
const IMU_INTEGRATION_S = 1 / 200;
const MAX_RATIO = 2;
const HEIGHT_SIGMA_M = 0.29;
const CLIMB_SIGMA_MPS = 0.072;
const ATTITUDE_VARIANCES_RAD2 = [1.6e-5, 1.6e-5, 4.4e-4];
/** The counter sums the resets of start-up too. */
const RESETS_AT_BOOT = 5;
/** Float and integer missions, COMMAND_INT, bytewise parameters, the three setpoints, termination, MAVLink 2. */
const CAPABILITIES = 0x29dd;

function heartbeat(board: Board, { mode, failsafe }: Commander): minimal.Heartbeat {
  const { MavModeFlag: Flag, MavState: State } = minimal;
  const automatic = MODES[mode].sub === undefined ? 0 : Flag.AUTO_ENABLED | Flag.GUIDED_ENABLED;
  const manual = automatic || mode === 'Offboard' ? 0 : Flag.MANUAL_INPUT_ENABLED;
  const armed = board.armed ? Flag.SAFETY_ARMED : 0;
  const state = !board.armed ? State.STANDBY : failsafe ? State.CRITICAL : State.ACTIVE;
  return build(minimal.Heartbeat, {
    type: minimal.MavType.QUADROTOR,
    autopilot: minimal.MavAutopilot.PX4,
    baseMode: Flag.CUSTOM_MODE_ENABLED | Flag.STABILIZE_ENABLED | automatic | manual | armed,
    customMode: customModeOf(mode),
    systemStatus: mode === 'Termination' ? State.FLIGHT_TERMINATION : state,
    mavlinkVersion: 3,
  });
}

/** Composes a message only if the status was published since the last one (CURRENT_MODE.hpp). */
function currentMode(commander: Commander): () => common.CurrentMode | undefined {
  let seen = 0;
  return () => {
    if (commander.publications === seen) return undefined;
    seen = commander.publications;
    return build(common.CurrentMode, {
      customMode: customModeOf(commander.mode),
      intendedCustomMode: customModeOf(commander.intended),
      standardMode: MODES[commander.mode].standard ?? 0,
    });
  };
}

/** Only a frame that has not been sent yet, so nothing without a receiver (RC_CHANNELS.hpp). */
function rcChannels(rc: RcInput): () => common.RcChannels | undefined {
  let sent: RcInput['last'];
  return () => {
    if (!rc.last || rc.last === sent) return undefined;
    sent = rc.last;
    return shared.rcChannels(sent.atS, sent.pulsesUs, 0xffff);
  };
}

/** The upper triangle of a 6 x 6 matrix, of which PX4 fills only the diagonal. */
function covariance(variances: readonly number[]): number[] {
  const triangle = new Array<number>(21).fill(NaN);
  [0, 6, 11, 15, 18, 20].forEach((cell, axis) => (triangle[cell] = variances[axis] ?? NaN));
  return triangle;
}

function odometry(board: Board, alignments: number): common.Odometry {
  const { positionNedM, velocityNedMps, ratesFrdRadps, positionSigmaM, velocitySigmaMps } = board.estimate;
  const squared = (sigmas: number[]) => sigmas.map((sigma) => sigma * sigma);
  const positionVariances = squared([positionSigmaM, positionSigmaM, HEIGHT_SIGMA_M]);
  return build(common.Odometry, {
    timeUsec: shared.bootUs(board),
    frameId: common.MavFrame.LOCAL_NED,
    childFrameId: common.MavFrame.LOCAL_NED,
    x: positionNedM[0],
    y: positionNedM[1],
    z: positionNedM[2],
    q: [...board.estimate.attitude],
    vx: velocityNedMps[0],
    vy: velocityNedMps[1],
    vz: velocityNedMps[2],
    rollspeed: ratesFrdRadps[0],
    pitchspeed: ratesFrdRadps[1],
    yawspeed: ratesFrdRadps[2],
    poseCovariance: covariance([...positionVariances, ...ATTITUDE_VARIANCES_RAD2]),
    velocityCovariance: covariance(squared([velocitySigmaMps, velocitySigmaMps, CLIMB_SIGMA_MPS])),
    resetCounter: (RESETS_AT_BOOT + alignments + board.estimate.resets) % 256,
    estimatorType: common.MavEstimatorType.AUTOPILOT,
  });
}

function estimatorStatus(board: Board): common.EstimatorStatus {
  const { ratios, unaidedS, positionValid, glitching, positionSigmaM } = board.estimate;
  const capped = (ratio: number) => Math.min(ratio, MAX_RATIO);
  const fusing = unaidedS < FUSION_TIMEOUT_S;
  return build(common.EstimatorStatus, {
    timeUsec: shared.bootUs(board),
    flags: (positionValid ? FLAGS.healthy : FLAGS.withoutPosition) | (glitching ? FLAGS.gpsGlitch : 0),
    velRatio: fusing ? capped(ratios.velocity) : NaN,
    posHorizRatio: fusing ? capped(ratios.position) : NaN,
    posVertRatio: capped(ratios.height),
    magRatio: capped(ratios.compass),
    haglRatio: NaN,
    tasRatio: NaN,
    posHorizAccuracy: Math.SQRT2 * positionSigmaM,
    posVertAccuracy: HEIGHT_SIGMA_M,
  });
}

function altitude(board: Board): common.Altitude {
  const { positionNedM } = board.estimate;
  return build(common.Altitude, {
    timeUsec: shared.bootUs(board),
    altitudeMonotonic: board.readings.pressureAltitudeMslM,
    altitudeAmsl: toGeo(positionNedM).altitudeMslM,
    altitudeLocal: -positionNedM[2],
    altitudeRelative: board.heightAboveHomeM,
    altitudeTerrain: NaN,
    bottomClearance: NaN,
  });
}

/** The rates of a link in Onboard mode. */
export function px4Streams(hardware: Hardware, status: Px4Status): Stream[] {
  const { board, missions } = hardware;
  const { commander } = status;
  const table: [Stream['kind'], number, Stream['compose']][] = [
    [minimal.Heartbeat, 1, () => heartbeat(board, commander)],
    [common.CurrentMode, 0.5, currentMode(commander)],
    [common.Attitude, 100, () => shared.attitude(board)],
    [common.AttitudeQuaternion, 50, () => shared.attitudeQuaternion(board)],
    [common.HighresImu, 50, () => shared.highresImu(board)],
    [common.ScaledImu, 0, () => shared.scaledImu(board, board.readings.imu.meanOver(IMU_INTEGRATION_S))],
    [common.GlobalPositionInt, 50, () => shared.globalPosition(board)],
    [common.Odometry, 30, () => odometry(board, status.alignments)],
    [common.LocalPositionNed, 30, () => shared.localPosition(board)],
    [common.RcChannels, 20, rcChannels(status.rc)],
    [common.AttitudeTarget, 10, () => shared.attitudeTarget(board)],
    [common.PositionTargetLocalNed, 10, () => shared.positionTarget(board, NaN)],
    [common.ServoOutputRaw, 10, () => shared.servoOutputs(board)],
    [common.VfrHud, 10, () => shared.hud(board)],
    [common.Altitude, 10, () => altitude(board)],
    [common.TimeSync, 10, () => shared.timeSync(board)],
    [common.GpsRawInt, 10, () => shared.gpsRaw(board)],
    [common.SysStatus, 5, () => systemStatus(hardware, status.batteryLow, status.rc.lost)],
    // Descend has no position setpoint to tell a landing by, so it reports plain flight.
    [common.ExtendedSysState, 5, () => shared.extendedState(board, commander.mode !== 'Descend')],
    [common.EstimatorStatus, 1, () => estimatorStatus(board)],
    [common.ScaledPressure, 1, () => shared.scaledPressure(board)],
    [common.SystemTime, 1, () => shared.systemTime(board)],
    [common.MissionCurrent, 1, () => missions.progress(commander.mode === 'Mission')],
    [common.BatteryStatus, 0.5, () => shared.batteryStatus(hardware, status.batteryLow)],
    [common.HomePosition, 0.5, () => shared.home(board)],
    [common.GpsGlobalOrigin, 0, shared.origin],
    [standard.AutopilotVersion, 0, () => shared.version(1, 16, 1, CAPABILITIES)],
  ];
  return table.map(([kind, defaultHz, compose]) => ({ kind, defaultHz, compose }));
}

/** A lost receiver is enabled and unhealthy, but not present: rcAndDataLinkCheck.cpp. */
function systemStatus(...args: Parameters<typeof shared.systemStatus>): common.SysStatus {
  const status = shared.systemStatus(...args);
  const lost = common.MavSysStatusSensor.SENSOR_RC_RECEIVER & ~status.onboardControlSensorsHealth;
  return Object.assign(status, { onboardControlSensorsPresent: status.onboardControlSensorsPresent & ~lost });
}
