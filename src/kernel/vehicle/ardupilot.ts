import { decode } from '../mavlink/codec.js';
import { ardupilotmega, CMD, common, standard } from '../mavlink/dialect.js';
import { COPTER_MODES as MODE } from '../mavlink/copter-modes.js';
import { ardupilotRadio } from './ardupilot-radio.js';
import { ardupilotSticks } from './ardupilot-sticks.js';
import { type Autopilot, type ModeKind, type OutgoingCommand, rawThrust } from './autopilot.js';
import { ardupilotWiring } from '../mavlink/motors.js';

// prettier-ignore
const MANUAL_MODES = [
  MODE.Stabilize, MODE.Acro, MODE.AltHold, MODE.Loiter, MODE.Drift, MODE.Sport, MODE.Flip, MODE.AutoTune,
  MODE.PosHold, MODE.FlowHold, MODE.ZigZag, MODE.SystemID,
];

const KINDS = new Map<number, ModeKind>([
  ...MANUAL_MODES.map((mode) => [mode, 'manual'] as const),
  [MODE.Guided, 'setpoint'],
  [MODE['Guided-NoGPS'], 'setpoint'],
  [MODE.Brake, 'brake'],
  [MODE.Land, 'land'],
  [MODE.RTL, 'return'],
  [MODE.SmartRTL, 'return'],
  [MODE.AutoRTL, 'return'],
]);

/** From GCS_MAVLink_Copter.cpp. */
const IMPLIED_MODES = new Map([
  [CMD.NAV_LOITER_UNLIM, MODE.Loiter],
  [CMD.NAV_RETURN_TO_LAUNCH, MODE.RTL],
  [CMD.NAV_LAND, MODE.Land],
  [CMD.NAV_VTOL_LAND, MODE.Land],
  [CMD.MISSION_START, MODE.Auto],
  [CMD.DO_LAND_START, MODE.AutoRTL],
  [CMD.DO_RETURN_PATH_START, MODE.AutoRTL],
]);

/** GUID_OPTIONS bit 3: an attitude target's thrust is thrust, not a climb rate. */
const THRUST_AS_THRUST = 1 << 3;
const REPOSITION_CHANGES_MODE = 1;
const CUSTOM_MODE_ENABLED = 1;

const [CLIMB_SPEED, DESCENT_SPEED] = [2, 3];
const ARREST_ABOVE_MPS = 1.7;
const ARREST_LIMIT_MPS = 0.5;

/**
 * Guided ends a climb at WPNAV_ACCEL_Z, 1 m/s² by default, which is 4.5 m from 3 m/s. Over its speed limit
 * it brakes harder (AC_PosControl::calculate_overspeed_gain), so lower the limit. That writes no
 * parameter, and the next change of mode or of setpoint type restores it.
 */
function arrest(climbMps: number): OutgoingCommand | undefined {
  if (!(Math.abs(climbMps) > ARREST_ABOVE_MPS)) return undefined;
  return {
    id: CMD.DO_CHANGE_SPEED,
    params: [climbMps > 0 ? CLIMB_SPEED : DESCENT_SPEED, ARREST_LIMIT_MPS],
  };
}

/** In cm/s until 4.6, and in m/s from 4.7. */
const SPEEDS = {
  cruise: ['WPNAV_SPEED', 'WP_SPD'],
  climb: ['WPNAV_SPEED_UP', 'WP_SPD_UP'],
  sink: ['WPNAV_SPEED_DN', 'WP_SPD_DN'],
} as const;
/** WPNAV_WP_SPEED_MIN. */
const LEAST_SPEED_MPS = 0.1;

/** ArduCopter takes each parameter's magnitude. */
const ownSpeeds: Autopilot['ownSpeeds'] = (parameters) => {
  const speedMps = ([inCm, inM]: readonly [string, string]) =>
    Math.max(Math.abs(parameters[inM] ?? (parameters[inCm] ?? NaN) / 100), LEAST_SPEED_MPS);
  const [cruiseMps, climbMps, sinkMps] = [
    speedMps(SPEEDS.cruise),
    speedMps(SPEEDS.climb),
    speedMps(SPEEDS.sink),
  ];
  return {
    cruiseMps,
    topMps: cruiseMps,
    climbMps,
    takeoffMps: climbMps,
    sinkMps,
  };
};

/** RC_Channel::AUX_FUNC. It lasts until the next boot. */
const [GPS_DISABLE, SWITCH_LOW, SWITCH_HIGH] = [65, 0, 2];
const disableGps = (position: number): OutgoingCommand => ({
  id: ardupilotmega.MavCmd.DO_AUX_FUNCTION,
  params: [GPS_DISABLE, position],
});

export const isArduCopterMode = (mode: number): boolean => Object.values(MODE).includes(mode);

const modeKind = (mode: number) => KINDS.get(mode) ?? 'other';

export const ardupilot: Autopilot = {
  title: 'ArduCopter',
  // A parameter download slows every stream fourfold, and these must stay fresh through it.
  streamsHz: new Map([
    [common.Attitude.MSG_ID, 20],
    [common.LocalPositionNed.MSG_ID, 20],
    [ardupilotmega.EkfStatusReport.MSG_ID, 10],
    [common.GpsRawInt.MSG_ID, 5],
    [common.ExtendedSysState.MSG_ID, 10],
    [standard.GlobalPositionInt.MSG_ID, 10],
    [common.AttitudeTarget.MSG_ID, 10],
    [common.ScaledPressure.MSG_ID, 10],
    [common.ServoOutputRaw.MSG_ID, 5],
    [common.SystemTime.MSG_ID, 1],
    [common.HomePosition.MSG_ID, 1],
    [common.SysStatus.MSG_ID, 1],
    [common.MissionCurrent.MSG_ID, 1],
  ]),
  narrowStreamsHz: new Map([
    [common.Attitude.MSG_ID, 10],
    [common.LocalPositionNed.MSG_ID, 5],
    [ardupilotmega.EkfStatusReport.MSG_ID, 5],
    [common.ExtendedSysState.MSG_ID, 5],
    [standard.GlobalPositionInt.MSG_ID, 5],
    [common.AttitudeTarget.MSG_ID, 5],
    [common.ScaledPressure.MSG_ID, 5],
    [common.ServoOutputRaw.MSG_ID, 2],
    // A mode request needs a sample under 0.16 s old.
    [common.RcChannels.MSG_ID, 15],
  ]),
  // The same sensor as RAW_IMU, low-passed at 20 Hz, and in no group that a ground station's request would slow.
  imuHz: 50,
  parameters: ['GUID_OPTIONS', 'MOT_THST_HOVER', ...Object.values(SPEEDS).flat()],
  renamed: Object.values(SPEEDS),
  checkedVersions: { oldest: [4, 4], newest: [4, 7] },
  witnessStreamsHz: new Map([
    [common.Gps2Raw.MSG_ID, 5],
    [common.DistanceSensor.MSG_ID, 3],
    [common.OpticalFlow.MSG_ID, 5],
    [common.Vibration.MSG_ID, 1],
    [common.TerrainReport.MSG_ID, 1],
  ]),
  wiring: ardupilotWiring,
  radio: ardupilotRadio,
  sticks: ardupilotSticks,
  quirks: {
    brakeFliesTargets: false,
    brakeNeedsGlobe: false,
    // GUID_TIMEOUT and RC_OVERRIDE_TIME.
    setpointLastsS: 3,
    sticksLastS: 3,
    masksEachAxis: false,
    movesTargets: true,
    turnsVelocitiesAside: true,
    takesAnyAttitudeMask: false,
    misreadsHeightAboveHome: false,
    commandsUseSeaLevel: false,
    limitsEverySpeed: true,
    rushesToTargets: false,
    plansLegOnEntry: true,
    hasLegacyMissions: true,
    takesLegacyStreamRequests: true,
    slowsForTransfers: true,
    // A download alone slows them to a quarter.
    starvedShare: 0.15,
    modeIsOneByte: true,
  },
  // ModeRTL::compute_return_target. In cm until 4.6, and in metres from 4.7.
  ownReturn: {
    parameters: ['RTL_ALT', 'RTL_ALT_M', 'RTL_CLIMB_MIN', 'RTL_CLIMB_MIN_M'],
    heightM: ({ RTL_ALT = NaN, RTL_ALT_M, RTL_CLIMB_MIN = 0, RTL_CLIMB_MIN_M }, fromHeightM) =>
      Math.max(fromHeightM + Math.max(0, RTL_CLIMB_MIN_M ?? RTL_CLIMB_MIN / 100), RTL_ALT_M ?? RTL_ALT / 100),
  },
  gpsSwitch: {
    command: { off: disableGps(SWITCH_HIGH), on: disableGps(SWITCH_LOW) },
  },

  holdModes: [
    { request: 'guided', mode: MODE.Guided },
    { request: 'guided_nogps', mode: MODE['Guided-NoGPS'] },
  ],
  // Never Loiter or AltHold: there a throttle stick left low flies into the ground.
  fallbackModes: { brake: MODE.Brake, land: MODE.Land, return: MODE.RTL },
  missionMode: MODE.Auto,
  takeoffMode: undefined,
  needsSetpointsFirst: false,
  announcesModes: true,
  // The heartbeat that announces a change may be lost.
  pollAfterS: 0.15,
  maxModeAgeS: 0.35,
  thrustIncludesTilt: false,

  modeName: (mode) => Object.entries(MODE).find(([, number]) => number === mode)?.[0] ?? `mode ${mode}`,
  modeKind,

  modeAskedBy({ frame, command }) {
    if (frame.messageId === common.SetMode.MSG_ID) return decode(common.SetMode, frame).customMode;
    if (command?.id === CMD.DO_SET_MODE) return Math.trunc(command.params[1]);
    if (command?.id === CMD.DO_REPOSITION && command.params[1] & REPOSITION_CHANGES_MODE) return MODE.Guided;
    return command && IMPLIED_MODES.get(command.id);
  },

  commandFor: (mode) => ({
    id: CMD.DO_SET_MODE,
    params: [CUSTOM_MODE_ENABLED, mode],
  }),
  liftOff: (heightM) => ({
    id: CMD.NAV_TAKEOFF,
    params: [0, 0, 0, 0, 0, 0, heightM],
  }),

  // A failsafe whose action is "none" is reported all the same, and leaves the mode as it was.
  failsafeFlies: (mode) => modeKind(mode) === 'land' || modeKind(mode) === 'return',
  finished: () => false,

  ownSpeeds,

  thrustModel(parameters) {
    const { GUID_OPTIONS, MOT_THST_HOVER } = parameters;
    if (GUID_OPTIONS === undefined) return undefined;
    if (GUID_OPTIONS & THRUST_AS_THRUST) return rawThrust(MOT_THST_HOVER);
    const { sinkMps, climbMps } = ownSpeeds(parameters);
    return { kind: 'climb_rate', fullSinkMps: sinkMps, fullClimbMps: climbMps, arrest };
  },
};
