import { ardupilotmega, common, minimal, standard } from 'node-mavlink';
import type { Hardware } from '../firmware.js';
import type { Board } from '../flight/board.js';
import { build, type MessageKind } from '../protocol/codec.js';
import type { Stream } from '../protocol/streams.js';
import * as shared from '../telemetry.js';
import { MODES, type CopterMode } from './modes.js';
import type { RcInput } from './rc-input.js';

export interface CopterStatus {
  mode: CopterMode;
  batteryLow: boolean;
  estimatorFailsafe: boolean;
  readonly rc: Pick<RcInput, 'pulsesUs' | 'failsafe'>;
}

const { MavDataStream: Group } = common;

/** What REQUEST_DATA_STREAM turns on, of the messages that are simulated. */
export const STREAM_GROUPS = new Map<number, readonly MessageKind[]>([
  [Group.RAW_SENSORS, [common.ScaledPressure]],
  [Group.EXTENDED_STATUS, [common.SysStatus, common.MissionCurrent, common.GpsRawInt]],
  [Group.RC_CHANNELS, [common.ServoOutputRaw, common.RcChannels]],
  [Group.POSITION, [common.GlobalPositionInt, common.LocalPositionNed]],
  [Group.EXTRA1, [common.Attitude]],
  [Group.EXTRA2, [common.VfrHud]],
  [Group.EXTRA3, [common.SystemTime, common.BatteryStatus, ardupilotmega.EkfStatusReport]],
]);

/** EKF_STATUS_FLAGS. */
const FLAGS = { healthy: 831, withoutPosition: 167, gpsGlitch: 0x8000 };
/** LOCAL_POSITION_NED stops altogether after this long without GPS. */
const LOCAL_POSITION_TIMEOUT_S = 15;
/** Float and integer missions, COMMAND_INT, cast parameters, the three setpoints, termination, MAVLink 2. */
const CAPABILITIES = 0x2_29cd;

function heartbeat(
  board: Board,
  { mode, batteryLow, estimatorFailsafe, rc }: CopterStatus,
): minimal.Heartbeat {
  const { MavModeFlag: Flag, MavState: State } = minimal;
  const always = Flag.CUSTOM_MODE_ENABLED | Flag.STABILIZE_ENABLED | Flag.MANUAL_INPUT_ENABLED;
  const state = board.landed ? State.STANDBY : State.ACTIVE;
  return build(minimal.Heartbeat, {
    type: minimal.MavType.QUADROTOR,
    autopilot: minimal.MavAutopilot.ARDUPILOTMEGA,
    baseMode:
      always | (MODES[mode].needsPosition ? Flag.GUIDED_ENABLED : 0) | (board.armed ? Flag.SAFETY_ARMED : 0),
    customMode: MODES[mode].number,
    systemStatus: batteryLow || estimatorFailsafe || rc.failsafe ? State.CRITICAL : state,
    mavlinkVersion: 3,
  });
}

/** The "variances" are test ratios. Without GPS they keep their last, low values. */
function ekfStatus({ estimate }: Board): ardupilotmega.EkfStatusReport {
  const { ratios, positionValid, glitching } = estimate;
  return build(ardupilotmega.EkfStatusReport, {
    flags: (positionValid ? FLAGS.healthy : FLAGS.withoutPosition) | (glitching ? FLAGS.gpsGlitch : 0),
    velocityVariance: ratios.velocity,
    posHorizVariance: ratios.position,
    posVertVariance: ratios.height,
    compassVariance: ratios.compass,
  });
}

/** A companion's port carries only heartbeats and time sync until somebody asks for more. */
export function copterStreams(hardware: Hardware, status: CopterStatus): Stream[] {
  const { board, missions } = hardware;
  const hasLocalPosition = () => board.estimate.unaidedS < LOCAL_POSITION_TIMEOUT_S;
  const table: [Stream['kind'], number, Stream['compose']][] = [
    [minimal.Heartbeat, 1, () => heartbeat(board, status)],
    [common.TimeSync, 0.1, () => shared.timeSync(board)],
    [common.Attitude, 0, () => shared.attitude(board)],
    [common.AttitudeQuaternion, 0, () => shared.attitudeQuaternion(board)],
    [common.HighresImu, 0, () => shared.highresImu(board)],
    [common.ScaledImu, 0, () => shared.scaledImu(board, board.readings.imu.lowPassed)],
    [common.GlobalPositionInt, 0, () => shared.globalPosition(board)],
    [common.LocalPositionNed, 0, () => (hasLocalPosition() ? shared.localPosition(board) : undefined)],
    [common.AttitudeTarget, 0, () => shared.attitudeTarget(board)],
    [
      common.PositionTargetLocalNed,
      0,
      () => (status.mode === 'Guided' ? shared.positionTarget(board, 0) : undefined),
    ],
    [common.ServoOutputRaw, 0, () => shared.servoOutputs(board)],
    [common.RcChannels, 0, () => shared.rcChannels(board.timeS, status.rc.pulsesUs, 0)],
    [common.VfrHud, 0, () => shared.hud(board)],
    [common.GpsRawInt, 0, () => shared.gpsRaw(board)],
    [common.SysStatus, 0, () => shared.systemStatus(hardware, status.batteryLow, status.rc.failsafe)],
    [common.ExtendedSysState, 0, () => shared.extendedState(board)],
    [ardupilotmega.EkfStatusReport, 0, () => ekfStatus(board)],
    [common.ScaledPressure, 0, () => shared.scaledPressure(board)],
    [common.SystemTime, 0, () => shared.systemTime(board)],
    [common.MissionCurrent, 0, () => missions.progress(status.mode === 'Auto')],
    [common.BatteryStatus, 0, () => shared.batteryStatus(hardware, status.batteryLow)],
    [common.HomePosition, 0, () => shared.home(board)],
    [common.GpsGlobalOrigin, 0, shared.origin],
    [standard.AutopilotVersion, 0, () => shared.version(4, 7, 0, CAPABILITIES)],
  ];
  return table.map(([kind, defaultHz, compose]) => ({ kind, defaultHz, compose }));
}
