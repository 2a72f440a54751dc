import { common } from 'node-mavlink';
import { build, type Received, type Sender } from './codec.js';
import { replyTo } from './port.js';

/** COMMAND_LONG and COMMAND_INT in one shape. Parameters 5 to 7 are a place, wherever they are used. */
export interface Command {
  id: common.MavCmd;
  sender: Sender;
  param1: number;
  param2: number;
  param3: number;
  param4: number;
  latitudeDeg: number;
  longitudeDeg: number;
  altitudeM: number;
  /** COMMAND_LONG has none. */
  frame: common.MavFrame | undefined;
}

/** COMMAND_INT's spelling of "not given". */
const INT32_MAX = 0x7fff_ffff;
/** The second parameter of COMPONENT_ARM_DISARM that skips every check. */
export const FORCE = 21196;

export function commandIn(received: Received): Command | undefined {
  const { message } = received;
  const isInt = message instanceof common.CommandInt;
  if (!isInt && !(message instanceof common.CommandLong)) return undefined;
  const degrees = (value: number) => (!isInt ? value : value === INT32_MAX ? NaN : value / 1e7);
  return {
    id: message.command,
    sender: received,
    param1: message._param1,
    param2: message._param2,
    param3: message._param3,
    param4: message._param4,
    latitudeDeg: degrees(message._param5),
    longitudeDeg: degrees(message._param6),
    altitudeM: message._param7,
    frame: isInt ? message.frame : undefined,
  };
}

export function acknowledgement(
  { id, sender }: Pick<Command, 'id' | 'sender'>,
  result: common.MavResult,
): common.CommandAck {
  return build(common.CommandAck, { ...replyTo(sender), command: id, result });
}
