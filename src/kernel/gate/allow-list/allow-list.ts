// An agent's frame passes only if we know what this firmware does with every field in it.
import { CHECKSUM_BYTES, type Frame, SIGNATURE_BYTES, V1_START, V2_START } from '../../mavlink/frame.js';
import type { Request } from '../../mavlink/request.js';
import type { Parameters } from '../../vehicle/autopilot.js';

export type Objection =
  | 'unsupported_command'
  | 'unknown_field_value'
  | 'forced_arming'
  | 'forced_disarming'
  | 'not_a_known_mode'
  | 'not_a_stick_channel'
  | 'only_while_disarmed';

export interface Setting {
  parameters: Parameters;
  disarmed: boolean;
}

export type FieldRule = (request: Request, setting: Setting) => Objection | undefined;

export interface AllowList {
  /** Of the messages that have a class: those that no checked version was built with, and those that some were not. */
  readonly lacks: ReadonlySet<number>;
  readonly mayLack: ReadonlySet<number>;
  /** The commands that it obeys, of those that move or configure a vehicle. */
  readonly commands: ReadonlySet<number>;
  /** By the name of the message or the command. A frame with no rule does the same whatever its fields say. */
  readonly rules: Readonly<Partial<Record<string, FieldRule>>>;
}

/** The autopilot sends these on to a camera or a gimbal, if it has no use for them itself. */
const FOR_ANY_COMPONENT: readonly Request['class'][] = ['read', 'feed', 'payload', 'stream_rate'];

/** A parser that fails a checksum looks for the next frame from its last byte on (mavlink_parse_char). */
export function couldDerail({ bytes, signed }: Frame): boolean {
  const trailer = bytes.subarray(-CHECKSUM_BYTES - (signed ? SIGNATURE_BYTES : 0));
  return (
    trailer[1] === V2_START || trailer.subarray(2).some((byte) => byte === V2_START || byte === V1_START)
  );
}

/** Whether the firmware's parser will find the same frames as ours. It fails the checksum of an id that it lacks. */
export function isParsed({ lacks, mayLack }: AllowList, { frame, command, isAdmitted }: Request): boolean {
  const id = frame.messageId;
  if (lacks.has(id)) return false;
  const isInDoubt = mayLack.has(id) || (isAdmitted && !command);
  return !isInDoubt || !couldDerail(frame);
}

export function objectionTo(list: AllowList, request: Request, setting: Setting): Objection | undefined {
  const { command, name, isAdmitted } = request;
  if (command) {
    const isListed = isAdmitted || FOR_ANY_COMPONENT.includes(request.class) || list.commands.has(command.id);
    if (!isListed) return 'unsupported_command';
    // NaN is MAVLink's "not given". Infinity has no meaning, and each handler casts it in its own way.
    if (command.params.some((value) => Math.abs(value) === Infinity)) return 'unknown_field_value';
  }
  return list.rules[name]?.(request, setting);
}
