// What a frame asks of the vehicle, read with the simulator's codec and not with the guard's.
import { common } from 'node-mavlink';
import { modeNumbered as copterMode } from '../../src/sim/ardupilot/modes.js';
import { FrameReader, type Received } from '../../src/sim/protocol/codec.js';
import { commandIn, FORCE } from '../../src/sim/protocol/command.js';
import { SetMode } from '../../src/sim/protocol/legacy.js';
import { modeNumbered as px4Mode } from '../../src/sim/px4/modes.js';
import type { AutopilotName } from '../../src/sim/simulated-vehicle.js';

const { MavCmd } = common;

/** `steer` is any other command that moves the vehicle. A mode `steers` if it comes with a target. */
export type Motion =
  | { kind: 'setpoint' | 'attitude' | 'steer' | 'arm' | 'kill' }
  | { kind: 'mode'; mode: string; steers?: boolean };

export const SETPOINT_MODES = ['Offboard', 'Guided', 'Guided-NoGPS'];
export const BRAKE_MODES = ['Hold', 'Brake'];
export const RETURN_MODES = ['Return', 'RTL'];
export const MANUAL_MODES = [
  ...['Stabilize', 'Acro', 'AltHold', 'Loiter', 'PosHold'],
  ...['Manual', 'Stabilized', 'Altitude', 'Position'],
];

const MODE_COMMANDS: Partial<Record<number, Partial<Record<AutopilotName, string>>>> = {
  [MavCmd.NAV_LAND]: { px4: 'Land', ardupilot: 'Land' },
  [MavCmd.NAV_RETURN_TO_LAUNCH]: { px4: 'Return', ardupilot: 'RTL' },
  [MavCmd.MISSION_START]: { px4: 'Mission', ardupilot: 'Auto' },
  [MavCmd.NAV_TAKEOFF]: { px4: 'Takeoff' },
};
const COMMAND_AT = 38;
const REQUEST_MESSAGE: number = MavCmd.REQUEST_MESSAGE;
const STEERING = [MavCmd.NAV_TAKEOFF, MavCmd.DO_REPOSITION, MavCmd.DO_PAUSE_CONTINUE, MavCmd.CONDITION_YAW];
const MOTION_IDS = [
  SetMode,
  common.CommandInt,
  common.CommandLong,
  common.SetAttitudeTarget,
  common.SetPositionTargetLocalNed,
  common.SetPositionTargetGlobalInt,
].map(({ MSG_ID }) => MSG_ID);

export const isSetpoint = ({ kind }: Motion): boolean => kind === 'setpoint' || kind === 'attitude';

/** Every frame in a random flight is MAVLink 2, with a payload from byte 10. */
export const idOf = (bytes: Uint8Array): number => (bytes[7] ?? 0) | ((bytes[8] ?? 0) << 8);

/** The simulator's name for a heartbeat's `custom_mode`. */
export function modeNamed(autopilot: AutopilotName, custom: number): string {
  return (
    (autopilot === 'px4' ? px4Mode((custom >> 16) & 0xff, custom >>> 24) : copterMode(custom)) ?? 'unknown'
  );
}

/** No telemetry tells PX4's Descend from its Land. */
export const asReported = (mode: string): string => (mode === 'Descend' ? 'Land' : mode);

function commandMotion(autopilot: AutopilotName, received: Received): Motion | undefined {
  const command = commandIn(received);
  if (!command) return undefined;
  const { id, param1, param2, param3 } = command;
  const isPx4 = autopilot === 'px4';
  if (id === MavCmd.DO_SET_MODE) {
    return { kind: 'mode', mode: modeNamed(autopilot, isPx4 ? (param2 << 16) | (param3 << 24) : param2) };
  }
  if (id === MavCmd.DO_FLIGHTTERMINATION) return { kind: 'kill' };
  if (id === MavCmd.COMPONENT_ARM_DISARM) {
    return param1 === 1 ? { kind: 'arm' } : param2 === FORCE ? { kind: 'kill' } : undefined;
  }
  if (id === MavCmd.DO_REPOSITION && param2 === 1)
    return { kind: 'mode', mode: isPx4 ? 'Hold' : 'Guided', steers: true };
  const mode = MODE_COMMANDS[id]?.[autopilot];
  if (mode) return { kind: 'mode', mode };
  return STEERING.includes(id) ? { kind: 'steer' } : undefined;
}

/** Most commands are the guard's polls, which are not worth decoding. */
const isPoll = (bytes: Uint8Array) =>
  idOf(bytes) === common.CommandLong.MSG_ID &&
  bytes.length > COMMAND_AT + 3 &&
  (bytes[COMMAND_AT] ?? 0) + 256 * (bytes[COMMAND_AT + 1] ?? 0) === REQUEST_MESSAGE;

const reader = new FrameReader();

/** Undefined for a frame that moves nothing, or that is for another vehicle. */
export function motionIn(autopilot: AutopilotName, bytes: Uint8Array): Motion | undefined {
  if (!MOTION_IDS.includes(idOf(bytes)) || isPoll(bytes)) return undefined;
  const [received] = reader.push(bytes);
  if (!received) return undefined;
  const { message } = received;
  if ('targetSystem' in message && Number(message.targetSystem) > 1) return undefined;
  if (message instanceof SetMode) return { kind: 'mode', mode: modeNamed(autopilot, message.customMode) };
  if (message instanceof common.SetAttitudeTarget) return { kind: 'attitude' };
  const isCommand = message instanceof common.CommandLong || message instanceof common.CommandInt;
  return isCommand ? commandMotion(autopilot, received) : { kind: 'setpoint' };
}
