import { decode } from '../mavlink/codec.js';
import { CMD, common, GNSS_INTEGRITY_ID, standard } from '../mavlink/dialect.js';
import { type Autopilot, type ModeKind, rawThrust } from './autopilot.js';
import { px4Wiring } from '../mavlink/motors.js';
import { AUTO, custom, MODE, POSITION } from './px4-modes.js';
import { px4Radio } from './px4-radio.js';
import { px4Sticks } from './px4-sticks.js';

const MANUAL_MODES = [
  MODE.Manual,
  MODE.Altitude,
  MODE['Altitude Cruise'],
  MODE.Position,
  MODE['Position Slow'],
  MODE.Acro,
  MODE.Stabilized,
];

const KINDS = new Map<number, ModeKind>([
  ...MANUAL_MODES.map((mode) => [mode, 'manual'] as const),
  [MODE.Offboard, 'setpoint'],
  [MODE.Hold, 'brake'],
  [MODE.Land, 'land'],
  [MODE['Precision Land'], 'land'],
  [MODE.Return, 'return'],
]);

/** From Commander::handle_command. */
const IMPLIED_MODES = new Map([
  [CMD.NAV_TAKEOFF, MODE.Takeoff],
  [CMD.NAV_LAND, MODE.Land],
  [CMD.NAV_VTOL_LAND, MODE.Land],
  [CMD.NAV_LAND_LOCAL, MODE['Precision Land']],
  [CMD.NAV_RETURN_TO_LAUNCH, MODE.Return],
  [CMD.MISSION_START, MODE.Mission],
  [CMD.DO_REPOSITION, MODE.Hold],
  [CMD.DO_CHANGE_ALTITUDE, MODE.Hold],
  [CMD.DO_ORBIT, MODE.Orbit],
]);

/** MAV_STANDARD_MODE, from standard_modes.hpp. */
const STANDARD_MODES = new Map([
  [1, MODE.Position],
  [2, MODE.Orbit],
  [4, MODE.Altitude],
  [5, MODE.Return],
  [6, MODE.Mission],
  [7, MODE.Land],
  [8, MODE.Takeoff],
]);

const CUSTOM_MODE_ENABLED = 1;
const REPOSITION_CHANGES_MODE = 1;
const DEFAULT_SPEED = -1;
/** A take-off ends within NAV_MC_ALT_RAD (0.8 m) of its height. */
const TAKEOFF_TOLERANCE_M = 1.2;
const MISSION_END_S = 3;

function modeOf(main: number, sub: number): number {
  if (main === AUTO) return sub > 0 ? custom(AUTO, sub) : MODE.Mission;
  return custom(main, main === POSITION ? sub : 0);
}

export const px4: Autopilot = {
  title: 'PX4',
  streamsHz: new Map([
    [common.Attitude.MSG_ID, 10],
    [common.Odometry.MSG_ID, 10],
    [common.LocalPositionNed.MSG_ID, 2],
    [common.EstimatorStatus.MSG_ID, 5],
    [common.GpsRawInt.MSG_ID, 5],
    [common.ExtendedSysState.MSG_ID, 5],
    [standard.GlobalPositionInt.MSG_ID, 5],
    [common.AttitudeTarget.MSG_ID, 5],
    [common.ScaledPressure.MSG_ID, 10],
    [common.ServoOutputRaw.MSG_ID, 5],
    [common.SystemTime.MSG_ID, 1],
    [common.HomePosition.MSG_ID, 1],
    [common.SysStatus.MSG_ID, 1],
    // This only caps the delay of a change. PX4 repeats an unchanged mode at 2 Hz whatever is asked.
    [common.CurrentMode.MSG_ID, 20],
  ]),
  narrowStreamsHz: new Map([
    [common.Odometry.MSG_ID, 5],
    [common.ScaledPressure.MSG_ID, 5],
    [common.ServoOutputRaw.MSG_ID, 2],
    [common.RcChannels.MSG_ID, 8],
  ]),
  // Each sample is the mean of 5 ms alone, so a slower stream aliases vibration.
  imuHz: 100,
  witnessStreamsHz: new Map([
    [common.Gps2Raw.MSG_ID, 5],
    [common.DistanceSensor.MSG_ID, 3],
    [common.OpticalFlowRad.MSG_ID, 5],
    [common.Vibration.MSG_ID, 1],
    [GNSS_INTEGRITY_ID, 1],
  ]),
  wiring: px4Wiring,
  parameters: [
    'MPC_THR_HOVER',
    'MIS_TAKEOFF_ALT',
    'MPC_XY_CRUISE',
    'MPC_XY_VEL_MAX',
    'MPC_Z_VEL_MAX_UP',
    'MPC_Z_VEL_MAX_DN',
    'MPC_TKO_SPEED',
    'COM_OF_LOSS_T',
  ],
  renamed: [],
  checkedVersions: { oldest: [1, 14], newest: [1, 17] },
  radio: px4Radio,
  sticks: px4Sticks,
  quirks: {
    brakeFliesTargets: true,
    brakeNeedsGlobe: true,
    // Just inside COM_OF_LOSS_T, whose failsafe may coast.
    setpointLastsS: 0.7,
    sticksLastS: 1,
    masksEachAxis: true,
    movesTargets: false,
    turnsVelocitiesAside: false,
    takesAnyAttitudeMask: true,
    misreadsHeightAboveHome: true,
    commandsUseSeaLevel: true,
    limitsEverySpeed: false,
    rushesToTargets: true,
    plansLegOnEntry: false,
    hasLegacyMissions: false,
    takesLegacyStreamRequests: false,
    slowsForTransfers: false,
    starvedShare: 0.4,
    modeIsOneByte: false,
  },
  ownReturn: {
    parameters: ['RTL_RETURN_ALT'],
    heightM: ({ RTL_RETURN_ALT = NaN }, fromHeightM) => Math.max(fromHeightM, RTL_RETURN_ALT),
  },
  // The stream sends only when there is a new photo, so this is a longest delay.
  photoReports: { id: CMD.SET_MESSAGE_INTERVAL, params: [common.CameraImageCaptured.MSG_ID, 50_000] },
  // Commander::run changes controllers twice a second, or after any command that reaches it. This one it ignores,
  // and 1.15.0 and older answer with their error tone. A request for Offboard would do too, but could cross a pilot's switch.
  setpointPrompt: { id: CMD.REQUEST_CAMERA_INFORMATION, params: [] },
  gpsSwitch: { parameter: 'EKF2_GPS_CTRL' },

  holdModes: [{ request: 'offboard', mode: MODE.Offboard }],
  fallbackModes: { brake: MODE.Hold, land: MODE.Land, return: MODE.Return },
  missionMode: MODE.Mission,
  takeoffMode: MODE.Takeoff,
  needsSetpointsFirst: true,
  announcesModes: false,
  pollAfterS: 0.05,
  maxModeAgeS: 0.2,
  thrustIncludesTilt: true,

  modeName: (mode) =>
    Object.entries(MODE).find(([, number]) => number === mode)?.[0] ??
    `mode ${(mode >>> 16) & 0xff}.${mode >>> 24}`,
  modeKind: (mode) => KINDS.get(mode) ?? 'other',

  modeAskedBy({ frame, command }) {
    if (frame.messageId === common.SetMode.MSG_ID) {
      const { customMode } = decode(common.SetMode, frame);
      return modeOf((customMode >>> 16) & 0xff, customMode >>> 24);
    }
    if (command?.id === CMD.DO_SET_MODE) return modeOf(command.params[1], command.params[2]);
    if (command?.id === CMD.DO_SET_STANDARD_MODE) return STANDARD_MODES.get(command.params[0]);
    return command && IMPLIED_MODES.get(command.id);
  },

  commandFor(mode, currentMode) {
    // A reposition is flown in Hold, and asking for Hold again doesn't end it. A reposition to nowhere does.
    if (mode === MODE.Hold && currentMode === MODE.Hold) {
      return {
        id: CMD.DO_REPOSITION,
        params: [DEFAULT_SPEED, REPOSITION_CHANGES_MODE, 0, NaN, NaN, NaN, NaN],
      };
    }
    return { id: CMD.DO_SET_MODE, params: [CUSTOM_MODE_ENABLED, (mode >>> 16) & 0xff, mode >>> 24] };
  },

  failsafeFlies: (mode) => mode !== MODE.Offboard,

  // PX4 goes to Hold after a take-off, a mission or a landing, and reports it just as it would a pilot's switch.
  finished(previousMode, vehicle, nowS) {
    if (previousMode === MODE.Land || previousMode === MODE.Return)
      return vehicle.mode === MODE.Hold && vehicle.landed?.state === 'on_ground';
    if (previousMode === MODE.Mission) {
      return vehicle.mode === MODE.Hold && nowS - vehicle.missionEndS < MISSION_END_S;
    }
    if (previousMode !== MODE.Takeoff || (vehicle.mode !== MODE.Hold && vehicle.mode !== MODE.Mission)) {
      return false;
    }
    const shortfallM =
      vehicle.takeoffAmslM === undefined
        ? (vehicle.parameters.MIS_TAKEOFF_ALT ?? NaN) - (vehicle.heightM ?? NaN)
        : vehicle.takeoffAmslM - (vehicle.global?.altitudeAmslM ?? NaN);
    return shortfallM < TAKEOFF_TOLERANCE_M;
  },

  ownSpeeds: (parameters) => ({
    cruiseMps: parameters.MPC_XY_CRUISE ?? NaN,
    topMps: parameters.MPC_XY_VEL_MAX ?? NaN,
    climbMps: parameters.MPC_Z_VEL_MAX_UP ?? NaN,
    takeoffMps: parameters.MPC_TKO_SPEED ?? NaN,
    sinkMps: parameters.MPC_Z_VEL_MAX_DN ?? NaN,
  }),

  thrustModel: ({ MPC_THR_HOVER }) => rawThrust(MPC_THR_HOVER),
};
