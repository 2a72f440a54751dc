// A message's fields to and from its payload, by node-mavlink's own writer and reader for each type. Its
// constructors and its buffer for each frame are not used: they were an eighth of a random flight's cost.
import type { MavLinkData, MavLinkDataConstructor } from 'node-mavlink';
import { DESERIALIZERS, SERIALIZERS } from 'node-mavlink/dist/lib/serialization.js';
import { clamp } from '../../geometry/vector.js';

export type Message = MavLinkData;
export type MessageKind<T extends Message = Message> = MavLinkDataConstructor<T>;

/** A message's fields with its enums as plain numbers: the wire carries any value. */
export type Fields<T> = { [K in keyof T]: T[K] extends number ? number : T[K] };

type Values = Record<string, unknown>;

interface FieldLayout {
  name: string;
  offset: number;
  length: number;
  range: readonly [min: number, max: number] | undefined;
  write: (value: unknown, bytes: Buffer, offset: number, length: number) => void;
  read: (bytes: Buffer, offset: number, length: number) => unknown;
}

interface Layout {
  /** The prototype of each message of the kind, with every field empty. */
  blank: Message;
  fields: FieldLayout[];
}

const INTEGER_RANGES = new Map<string, FieldLayout['range']>([
  ['int8_t', [-0x80, 0x7f]],
  ['uint8_t', [0, 0xff]],
  ['int16_t', [-0x8000, 0x7fff]],
  ['uint16_t', [0, 0xffff]],
  ['int32_t', [-0x8000_0000, 0x7fff_ffff]],
  ['uint32_t', [0, 0xffff_ffff]],
]);

const layouts = new Map<MessageKind, Layout>();

function layoutOf(kind: MessageKind): Layout {
  let layout = layouts.get(kind);
  if (!layout) {
    const fields = kind.FIELDS.map(({ name, type, offset, length }) => ({
      name,
      offset,
      length,
      range: INTEGER_RANGES.get(type),
      write: SERIALIZERS[type] as FieldLayout['write'],
      read: DESERIALIZERS[type] as FieldLayout['read'],
    }));
    layouts.set(kind, (layout = { blank: new kind(), fields }));
  }
  return layout;
}

/** Fields left out are zero. */
export function build<T extends Message>(kind: MessageKind<T>, fields: Partial<Fields<T>>): T {
  return Object.assign(Object.create(layoutOf(kind).blank) as T, fields);
}

/** Into zeroed bytes. Integers are rounded and saturated, where node-mavlink would throw. */
export function writePayload(message: Message, bytes: Buffer, start: number): void {
  for (const { name, offset, length, range, write } of layoutOf(message.constructor as MessageKind).fields) {
    const value = (message as Values)[name];
    if (value === 0 && !Object.is(value, -0)) continue;
    const isInteger = range && typeof value === 'number';
    write(isInteger ? clamp(Math.round(value), range[0], range[1]) : value, bytes, start + offset, length);
  }
}

/** `payload` has its full length. */
export function readPayload(kind: MessageKind, payload: Buffer): Message {
  const { blank, fields } = layoutOf(kind);
  const message = Object.create(blank) as Values;
  for (const { name, offset, length, read } of fields) message[name] = read(payload, offset, length);
  return message;
}
