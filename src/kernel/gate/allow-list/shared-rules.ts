// The rules that hold for both firmwares, and the words that each one's own are written in.
import { decode } from '../../mavlink/codec.js';
import type { CommandParams } from '../../mavlink/command.js';
import { common, MESSAGES } from '../../mavlink/dialect.js';
import { FTP, ftpRequestIn, SECRET_FILES } from '../../mavlink/ftp.js';
import type { Request } from '../../mavlink/request.js';
import type { AllowList, FieldRule, Objection } from './allow-list.js';

const CUSTOM_MODE_ENABLED = 1;
const MAX_MESSAGE_ID = 0xffff;
const [GUIDED_ALTITUDE, DESCENT_SPEED, REPOSITION_FLAGS, TO_BOOTLOADER] = [3, 3, 0b11, 3];
/** MANUAL_CONTROL's `enabled_extensions`: the six auxiliary inputs. */
const AUX_INPUTS = 0b1111_1100;
/** A read of one of these may never return. */
const DEVICES = /(^|\/)(dev|proc|obj)(\/|$)/;

/** Either may lack one, and then sends it on to a peripheral or says that it is unsupported. */
export const ACTUATOR_COMMANDS =
  'DO_SET_SERVO DO_REPEAT_SERVO DO_SET_RELAY DO_REPEAT_RELAY DO_SET_ACTUATOR DO_GRIPPER DO_SPRAYER DO_WINCH';

/** MAVSDK leaves an unused parameter NaN on PX4, and other clients leave it 0. */
export const isUnused = (value: number): boolean => !value;
/** One firmware cuts a fraction off where the other rounds it. */
export const isWhole = (value: number, most: number): boolean =>
  Number.isInteger(value) && value >= 0 && value <= most;

export const params =
  (areKnown: (params: CommandParams) => boolean, objection: Objection = 'unknown_field_value'): FieldRule =>
  ({ command }) =>
    command && areKnown(command.params) ? undefined : objection;

export const whileDisarmed: FieldRule = (_, { disarmed }) => (disarmed ? undefined : 'only_while_disarmed');

/**
 * Without the custom flag ArduCopter may work its safety switch, and PX4 picks a mode from the other flags.
 * `isKnown` gets SET_MODE's `custom_mode` as `fromCustomMode` splits it, or else param2 and param3.
 */
export function modeRules(
  fromCustomMode: (customMode: number) => [number, number],
  isKnown: (main: number, sub: number) => boolean,
): AllowList['rules'] {
  const rule = (baseMode: number, main: number, sub: number) =>
    isWhole(baseMode, 0xff) && baseMode & CUSTOM_MODE_ENABLED && isKnown(main, sub)
      ? undefined
      : 'not_a_known_mode';
  return {
    SET_MODE({ frame }) {
      const { baseMode, customMode } = decode(common.SetMode, frame);
      return rule(baseMode, ...fromCustomMode(customMode));
    },
    DO_SET_MODE: ({ command }) =>
      command && rule(command.params[0], command.params[1], command.params[2] || 0),
  };
}

function arming({ command, act }: Request): Objection | undefined {
  if (!command) return undefined;
  // 2989 and 21196 skip the pre-arm checks, and so does a param3 of 1234 on PX4 1.14.
  const [, force, fromIo] = command.params;
  if ((isUnused(force) || force === 1) && (isUnused(fromIo) || fromIo === 1)) return undefined;
  // A forced disarm skips the autopilot's own check that it has landed, and our reading may be a second old.
  return act === 'arm' ? 'forced_arming' : 'forced_disarming';
}

/** PX4 serves files on the thread that takes the guard's holds, and a checksum reads a whole file at once. */
const fileRequest: FieldRule = (request, setting) => {
  const { opcode, path } = ftpRequestIn(request.frame);
  if (
    (opcode === FTP.openToRead || opcode === FTP.checksum) &&
    (DEVICES.test(path) || SECRET_FILES.test(path))
  )
    return 'unknown_field_value';
  return opcode === FTP.checksum ? whileDisarmed(request, setting) : undefined;
};

const missionItem: FieldRule = ({ frame }) => {
  const { current } = decode(MESSAGES.get(frame.messageId) as typeof common.MissionItemInt, frame);
  return current <= GUIDED_ALTITUDE ? undefined : 'unknown_field_value';
};

export const SHARED_RULES: AllowList['rules'] = {
  COMPONENT_ARM_DISARM: arming,
  SET_MESSAGE_INTERVAL: params(
    ([id, intervalUs]) => isWhole(id, MAX_MESSAGE_ID) && !Number.isNaN(intervalUs),
  ),
  REQUEST_MESSAGE: params(([id]) => isWhole(id, MAX_MESSAGE_ID)),
  // Scripts give -1 for "no flags", which both read as all of them.
  DO_REPOSITION: params(([, flags]) => flags === -1 || isWhole(flags || 0, REPOSITION_FLAGS)),
  DO_CHANGE_SPEED: params(([type]) => isWhole(type || 0, DESCENT_SPEED)),
  // ArduPilot has values that hang or crash it on purpose, and one that reboots it though it is armed.
  PREFLIGHT_REBOOT_SHUTDOWN: params(
    ([what, , , , , force]) => isWhole(what || 0, TO_BOOTLOADER) && isUnused(force),
  ),
  // ArduCopter looks the place up in a table, and may read past its end.
  FIXED_MAG_CAL_YAW: params(
    ([, , latitude, longitude]) => Math.abs(latitude || 0) <= 90 && Math.abs(longitude || 0) <= 180,
  ),
  FILE_TRANSFER_PROTOCOL: fileRequest,
  MISSION_ITEM: missionItem,
  MISSION_ITEM_INT: missionItem,
  MANUAL_CONTROL: ({ frame }) =>
    decode(common.ManualControl, frame).enabledExtensions & AUX_INPUTS ? 'not_a_stick_channel' : undefined,
  // ArduCopter refuses these in flight itself. PX4 walks its card, and then fills the link.
  LOG_REQUEST_LIST: whileDisarmed,
  LOG_REQUEST_DATA: whileDisarmed,
};
