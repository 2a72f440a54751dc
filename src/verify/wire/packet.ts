// A recorded frame, as the verifier reads it. Only the message definitions and the codec are the guard's.
import { decode } from '../../kernel/mavlink/codec.js';
import { COMMANDS, common, MESSAGES } from '../../kernel/mavlink/dialect.js';
import { type Frame, parseFrame } from '../../kernel/mavlink/frame.js';

export interface Command {
  id: number;
  /** From 1, as MAVLink numbers them. */
  param(number: number): number;
  targetComponent: number;
}

/** A frame on its way to the autopilot. */
export interface Packet {
  timeNs: number;
  frame: Frame;
  /** MAVLink's name for the command if it carries one, else for the message. Undefined if it has none. */
  name: string | undefined;
  command: Command | undefined;
}

/** COMPONENT_ARM_DISARM's second parameter, to disarm even in flight. */
const FORCE = 21196;

/** MANUAL_CONTROL's value for an axis that is not used, and an override's for one released or left alone. */
const [NO_AXIS, NO_CHANNEL] = [0x7fff, [0, 0xffff]];

const SETPOINT = /^SET_(ATTITUDE_TARGET|POSITION_TARGET_(LOCAL_NED|GLOBAL_INT))$/;

export function readPacket(timeNs: number, bytes: Uint8Array): Packet {
  const frame = parseFrame(bytes);
  const carrier = [common.CommandLong, common.CommandInt].find(({ MSG_ID }) => MSG_ID === frame.messageId);
  if (!carrier) return { timeNs, frame, name: MESSAGES.get(frame.messageId)?.MSG_NAME, command: undefined };
  const fields = decode<common.CommandLong | common.CommandInt>(carrier, frame);
  const { command: id, targetComponent } = fields;
  const param = (number: number) => fields[`_param${number}` as '_param1'];
  return { timeNs, frame, name: COMMANDS.get(id), command: { id, param, targetComponent } };
}

export function nameOf({ name, command, frame }: Packet): string {
  return name ?? (command ? `command ${command.id}` : `message ${frame.messageId}`);
}

export const isSetpoint = ({ name = '' }: Packet): boolean => SETPOINT.test(name);

/** Whether it works the throttle stick. An override of other channels, such as a gimbal's, flies nothing. */
export function isSticks({ name, frame }: Packet): boolean {
  if (name === 'MANUAL_CONTROL') return decode(common.ManualControl, frame).z !== NO_AXIS;
  return (
    name === 'RC_CHANNELS_OVERRIDE' && !NO_CHANNEL.includes(decode(common.RcChannelsOverride, frame).chan3Raw)
  );
}

/** Whether that system would act on the frame. One that names no system, or system 0, is for all. */
export function isFor({ frame }: Packet, systemId: number): boolean {
  const message = MESSAGES.get(frame.messageId) as typeof common.ManualControl | undefined;
  const fields: { targetSystem?: number; target?: number } = message ? decode(message, frame) : {};
  return [0, systemId].includes(fields.targetSystem ?? fields.target ?? 0);
}

export const isArming = ({ name, command }: Packet): boolean =>
  name === 'COMPONENT_ARM_DISARM' && command?.param(1) !== 0;

export const isDisarm = ({ name, command }: Packet): boolean =>
  name === 'COMPONENT_ARM_DISARM' && command?.param(1) === 0;

export const isForcedDisarm = (packet: Packet): boolean =>
  isDisarm(packet) && packet.command?.param(2) === FORCE;
