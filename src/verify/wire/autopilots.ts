// What differs between the autopilots. The verifier keeps its own table, so that one mistake can't be in both.
import type { Command } from './packet.js';

export type Make = 'ardupilot' | 'px4';

/** Modes are a heartbeat's `custom_mode`: ArduCopter's mode.h and PX4's px4_custom_mode.h. */
export interface Traits {
  /** The modes that the guard may ask for, by the name of the request. Loiter and AltHold are not brakes. */
  listedModes: ReadonlyMap<number, string>;
  /** The sticks fly these. */
  manualModes: readonly number[];
  missionMode: number;
  /** Besides the listed ones. */
  otherLandingModes: readonly number[];
  otherReturnModes: readonly number[];
  describeMode(mode: number): string;
  /** The mode that a command names outright, if it does. */
  modeNamedBy(name: string | undefined, command: Command): number | undefined;
  mayFollowByItself(from: number, to: number, isOnGround: boolean): boolean;
  /** It needs setpoints before a pilot can choose its setpoint mode, and ignores them in any other. */
  needsSetpointsFirst: boolean;
  /** A request can land after the pilot's switch, so the guard may give the pilot's mode back. */
  isRepaired: boolean;
  /** With its hold it is given a low limit on its vertical speed, so that a fast climb ends promptly. */
  takesVerticalLimit: boolean;
  /** It puts an integer parameter's own bytes in the float. */
  hasBytewiseIntegers: boolean;
  /** For how long it may be told to stop while its mode is not heard. */
  blindStopNs: number;
  /** For how long an agent's last sticks fly it. */
  sticksNs: number;
  /** The least rate of each stream that the guard needs. */
  streamsHz: Partial<Record<string, number>>;
}

export const px4Mode = (main: number, sub = 0) => main * 0x10000 + sub * 0x1000000;
const [PX4_TAKEOFF, PX4_HOLD, PX4_MISSION] = [px4Mode(4, 2), px4Mode(4, 3), px4Mode(4, 4)];
const PX4_LAND = px4Mode(4, 6);

const SHARED_STREAMS_HZ = {
  HEARTBEAT: 1,
  SYS_STATUS: 1,
  SYSTEM_TIME: 1,
  HOME_POSITION: 1,
  GPS_RAW_INT: 5,
  SERVO_OUTPUT_RAW: 5,
  RC_CHANNELS: 5,
  SCALED_PRESSURE: 10,
};

const ARDUCOPTER: Traits = {
  listedModes: new Map([
    [4, 'guided'],
    [20, 'guided_nogps'],
    [17, 'brake'],
    [9, 'land'],
    [6, 'return'],
  ]),
  // Stabilize, Acro, AltHold, Loiter, Drift, Sport, PosHold and FlowHold.
  manualModes: [0, 1, 2, 5, 11, 13, 16, 22],
  missionMode: 3,
  otherLandingModes: [],
  // SmartRTL and AutoRTL.
  otherReturnModes: [21, 27],
  describeMode: String,
  modeNamedBy: (name, command) => (name === 'DO_SET_MODE' ? command.param(2) : undefined),
  mayFollowByItself: () => false,
  needsSetpointsFirst: false,
  isRepaired: false,
  takesVerticalLimit: true,
  hasBytewiseIntegers: false,
  // GUID_TIMEOUT. A pilot's modes ignore a stop.
  blindStopNs: 3e9,
  // RC_OVERRIDE_TIME.
  sticksNs: 3e9,
  streamsHz: {
    ...SHARED_STREAMS_HZ,
    ATTITUDE: 20,
    LOCAL_POSITION_NED: 20,
    GLOBAL_POSITION_INT: 10,
    EKF_STATUS_REPORT: 10,
    EXTENDED_SYS_STATE: 10,
    ATTITUDE_TARGET: 10,
    MISSION_CURRENT: 1,
  },
};

const PX4: Traits = {
  listedModes: new Map([
    [px4Mode(6), 'offboard'],
    [PX4_HOLD, 'brake'],
    [PX4_LAND, 'land'],
    [px4Mode(4, 5), 'return'],
  ]),
  // Manual, Altitude, Position, Position Slow, Acro, Stabilized and Altitude Cruise.
  manualModes: [px4Mode(1), px4Mode(2), px4Mode(3), px4Mode(3, 2), px4Mode(5), px4Mode(7), px4Mode(11)],
  missionMode: PX4_MISSION,
  // Precision Land.
  otherLandingModes: [px4Mode(4, 9)],
  otherReturnModes: [],
  describeMode: (mode) => `${(mode >>> 16) & 0xff}.${mode >>> 24}`,
  modeNamedBy(name, command) {
    if (name === 'DO_SET_MODE') return px4Mode(command.param(2), command.param(3));
    // A reposition to nowhere is how it is braked when it is already in Hold.
    const isToNowhere = [4, 5, 6, 7].every((each) => Number.isNaN(command.param(each)));
    return name === 'DO_REPOSITION' && isToNowhere ? PX4_HOLD : undefined;
  },
  // It moves on when a take-off, a mission or a landing is done.
  mayFollowByItself: (from, to, isOnGround) =>
    (isOnGround && to === PX4_HOLD) ||
    ([PX4_TAKEOFF, PX4_MISSION].includes(from) && [PX4_HOLD, PX4_MISSION].includes(to)),
  needsSetpointsFirst: true,
  isRepaired: true,
  takesVerticalLimit: false,
  hasBytewiseIntegers: true,
  // A setpoint could bring Offboard back over a pilot.
  blindStopNs: 0,
  sticksNs: 1e9,
  streamsHz: {
    ...SHARED_STREAMS_HZ,
    ATTITUDE: 10,
    ODOMETRY: 10,
    LOCAL_POSITION_NED: 2,
    GLOBAL_POSITION_INT: 5,
    ESTIMATOR_STATUS: 5,
    EXTENDED_SYS_STATE: 5,
    ATTITUDE_TARGET: 5,
    CURRENT_MODE: 2,
  },
};

export const AUTOPILOTS: Record<Make, Traits> = { ardupilot: ARDUCOPTER, px4: PX4 };
