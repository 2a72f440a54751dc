import type { Config } from '../../schema/config.js';
import { COMMAND_CLASSES, type FrameClass, MESSAGE_CLASSES } from './class-table.js';
import { decode } from './codec.js';
import { type Command, commandIn, FORCE_DISARM } from './command.js';
import { CMD, COMMANDS, common, MESSAGES } from './dialect.js';
import type { Frame } from './frame.js';
import { FTP_READS, ftpRequestIn, isFtpReply } from './ftp.js';

/** A frame on its way to the autopilot, and what it would do there. */
export interface Request {
  frame: Frame;
  /** Of the command if it carries one, else of the message. */
  name: string;
  class: FrameClass;
  command: Command | undefined;
  /** The part that it plays in flying the vehicle, if any. */
  act: 'setpoint' | 'goto' | 'sticks' | 'arm' | 'kill' | undefined;
  /** Only the config gives it a class. */
  isAdmitted: boolean;
  /** 0 is everyone. */
  targetSystem: number;
}

const SETPOINTS = new Set(
  [common.SetAttitudeTarget, common.SetPositionTargetLocalNed, common.SetPositionTargetGlobalInt].map(
    ({ MSG_ID }) => MSG_ID,
  ),
);

/** Commands that say where to fly. Others of class `motion` adjust a flight, or work an actuator. */
const GOTO_COMMANDS = new Set([
  CMD.NAV_WAYPOINT,
  CMD.NAV_TAKEOFF,
  CMD.NAV_VTOL_TAKEOFF,
  CMD.DO_REPOSITION,
  CMD.DO_CHANGE_ALTITUDE,
  CMD.DO_ORBIT,
  CMD.DO_FIGURE_EIGHT,
  CMD.DO_PAUSE_CONTINUE,
]);

const MISSION_TYPE_MISSION = 0;
const STICK_DEAD_BAND = 0.15;
const UNCLASSIFIED: Config['classify'] = { messages: {}, commands: {} };

type Meaning = Pick<Request, 'class' | 'act'>;

function commandMeaning({ id, params }: Command): Meaning {
  if (id === CMD.COMPONENT_ARM_DISARM) {
    if (params[0] === 1) return { class: 'motion', act: 'arm' };
    if (params[0] === 0) return { class: 'disarm', act: params[1] === FORCE_DISARM ? 'kill' : undefined };
    return { class: 'never', act: undefined };
  }
  if (id === CMD.DO_FLIGHTTERMINATION && params[0] > 0.5) return { class: 'never', act: 'kill' };
  return { class: COMMAND_CLASSES.get(id) ?? 'never', act: GOTO_COMMANDS.has(id) ? 'goto' : undefined };
}

/** Roll, pitch and yaw from -1 to 1, or more where a channel is unused. A throttle can rest anywhere. */
function sticksIn(frame: Frame): number[] {
  if (frame.messageId === common.ManualControl.MSG_ID) {
    const { x, y, r } = decode(common.ManualControl, frame);
    return [x, y, r].map((axis) => axis / 1000);
  }
  if (frame.messageId === common.RcChannelsOverride.MSG_ID) {
    const { chan1Raw, chan2Raw, chan4Raw } = decode(common.RcChannelsOverride, frame);
    return [chan1Raw, chan2Raw, chan4Raw].map((pulseUs) => (pulseUs - 1500) / 500);
  }
  return [];
}

function uploadMeaning(frame: Frame): Meaning {
  const message = MESSAGES.get(frame.messageId) as typeof common.MissionItemInt;
  const { current, missionType } = decode(message, frame);
  // ArduCopter flies an item at once when `current` is 2, and changes height when it is 3. Only items have it.
  if (current >= 2) return { class: 'motion', act: 'goto' };
  return { class: missionType === MISSION_TYPE_MISSION ? 'mission_upload' : 'configuration', act: undefined };
}

function messageMeaning(frame: Frame): Meaning {
  const id = frame.messageId;
  const listed = MESSAGE_CLASSES.get(id) ?? 'never';
  if (SETPOINTS.has(id)) return { class: listed, act: 'setpoint' };
  if (listed === 'mission_upload') return uploadMeaning(frame);
  if (id === common.FileTransferProtocol.MSG_ID) {
    const onlyReads = FTP_READS.includes(ftpRequestIn(frame).opcode) || isFtpReply(frame);
    return { class: onlyReads ? 'read' : 'never', act: undefined };
  }
  if (id === common.CommandAck.MSG_ID) {
    const authorisesArming = decode(common.CommandAck, frame).command === CMD.ARM_AUTHORIZATION_REQUEST;
    return { class: authorisesArming ? 'motion' : listed, act: undefined };
  }
  const deflected = sticksIn(frame).some((axis) => Math.abs(axis) > STICK_DEAD_BAND && Math.abs(axis) < 1.5);
  return { class: listed, act: deflected ? 'sticks' : undefined };
}

/** The config can admit what is `never`, and forbid anything. It cannot loosen another class. */
export function requestIn(frame: Frame, classify = UNCLASSIFIED): Request {
  const command = commandIn(frame);
  const meaning = command ? commandMeaning(command) : messageMeaning(frame);
  const assigned = command ? classify.commands[command.id] : classify.messages[frame.messageId];
  const name = command
    ? (COMMANDS.get(command.id) ?? `command ${command.id}`)
    : (MESSAGES.get(frame.messageId)?.MSG_NAME ?? `message ${frame.messageId}`);
  const overridden = assigned !== undefined && (meaning.class === 'never' || assigned === 'never');
  return {
    frame,
    name,
    command,
    act: meaning.act,
    class: overridden ? assigned : meaning.class,
    isAdmitted: overridden && assigned !== 'never',
    targetSystem: addressOf(frame)?.system ?? 0,
  };
}

type AddressOffsets = { system: number; component: number | undefined } | null;

/** Only a memo. */
const addressOffsets = new Map<number, AddressOffsets>();

function addressOffsetsOf(messageId: number): AddressOffsets {
  const known = addressOffsets.get(messageId);
  if (known !== undefined) return known;
  const fields = MESSAGES.get(messageId)?.FIELDS;
  if (!fields) return null;
  const offsetOf = (...names: string[]) => fields.find(({ source }) => names.includes(source))?.offset;
  const system = offsetOf('target_system', 'target');
  const offsets = system === undefined ? null : { system, component: offsetOf('target_component') };
  addressOffsets.set(messageId, offsets);
  return offsets;
}

/** Undefined for a message that has no address. 0 is everyone. */
export function addressOf({ messageId, payload }: Frame): { system: number; component: number } | undefined {
  const offsets = addressOffsetsOf(messageId) ?? undefined;
  return (
    offsets && { system: payload[offsets.system] ?? 0, component: payload[offsets.component ?? -1] ?? 0 }
  );
}

export function isAddressedTo(frame: Frame, ids: { systemId: number; componentId: number }): boolean {
  const { system = 0, component = 0 } = addressOf(frame) ?? {};
  return (system === 0 || system === ids.systemId) && (component === 0 || component === ids.componentId);
}
