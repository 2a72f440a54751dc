// node-mavlink's encoder gives an empty payload length 0, puts extensions in MAVLink 1 and reads
// text as Latin-1. This codec takes only the definitions from mavlink-mappings.
import type { MavLinkPacketField } from 'mavlink-mappings/dist/lib/mavlink.js';
import type { MessageDefinition } from './dialect.js';
import {
  CHECKSUM_BYTES,
  type Frame,
  type Header,
  HEADER_BYTES,
  sealFrame,
  V1_START,
  V2_START,
} from './frame.js';

/** A message class of mavlink-mappings, such as `common.Attitude`. */
export type Message<T> = MessageDefinition & (new () => T);

/** A message's fields. Enums are plain numbers, because the wire can carry any value. */
export type Fields<T> = { [K in keyof T]: T[K] extends number ? number : T[K] };

type Scalar = number | bigint;

interface ScalarCodec {
  read(view: DataView, at: number): Scalar;
  write(view: DataView, at: number, value: Scalar): void;
}

function numeric(type: 'Int8' | 'Uint8' | `${'Int' | 'Uint'}${16 | 32}` | `Float${32 | 64}`): ScalarCodec {
  const [get, set] = [`get${type}`, `set${type}`] as const;
  return {
    read: (view, at) => view[get](at, true),
    write: (view, at, value) => view[set](at, Number(value), true),
  };
}

function wide(type: 'BigInt64' | 'BigUint64'): ScalarCodec {
  const [get, set] = [`get${type}`, `set${type}`] as const;
  return {
    read: (view, at) => view[get](at, true),
    write: (view, at, value) => view[set](at, BigInt(value), true),
  };
}

const SCALARS = new Map(
  Object.entries({
    int8_t: numeric('Int8'),
    uint8_t: numeric('Uint8'),
    uint8_t_mavlink_version: numeric('Uint8'),
    int16_t: numeric('Int16'),
    uint16_t: numeric('Uint16'),
    int32_t: numeric('Int32'),
    uint32_t: numeric('Uint32'),
    int64_t: wide('BigInt64'),
    uint64_t: wide('BigUint64'),
    float: numeric('Float32'),
    double: numeric('Float64'),
  }).flatMap(([type, codec]) => [[type, codec] as const, [`${type}[]`, codec] as const]),
);

function scalarOf(field: MavLinkPacketField): ScalarCodec {
  const codec = SCALARS.get(field.type);
  if (!codec) throw new Error(`no codec for ${field.source}, of type ${field.type}`);
  return codec;
}

/** One payload at a time, zero-filled to full length. Neither direction yields or calls out. */
const payload = new Uint8Array(255);
const view = new DataView(payload.buffer);
const [textDecoder, textEncoder] = [new TextDecoder(), new TextEncoder()];

function readField(field: MavLinkPacketField): unknown {
  if (field.type === 'char[]') {
    const text = payload.subarray(field.offset, field.offset + field.length);
    return textDecoder.decode(text.includes(0) ? text.subarray(0, text.indexOf(0)) : text);
  }
  const codec = scalarOf(field);
  if (field.length === 0) return codec.read(view, field.offset);
  const values: Scalar[] = [];
  for (let index = 0; index < field.length; index++) {
    values.push(codec.read(view, field.offset + index * field.size));
  }
  return values;
}

function writeField(field: MavLinkPacketField, value: unknown): void {
  if (typeof value === 'string') {
    textEncoder.encodeInto(value, payload.subarray(field.offset, field.offset + field.length));
    return;
  }
  const values = (Array.isArray(value) ? value.slice(0, field.length) : [value]) as Scalar[];
  values.forEach((scalar, index) => {
    // A computed NaN has a different sign bit on arm64 and x64; the literal has not.
    scalarOf(field).write(view, field.offset + index * field.size, Number.isNaN(scalar) ? NaN : scalar);
  });
}

/** @example const { yaw } = decode(common.Attitude, frame); */
export function decode<T>(message: Message<T>, frame: Frame): Fields<T> {
  payload.fill(0).set(frame.payload);
  const fields: Record<string, unknown> = {};
  for (const field of message.FIELDS) fields[field.name] = readField(field);
  return fields as Fields<T>;
}

/** Fields left out are zero. Text is cut to its field, between characters. */
export function encode<T>(message: Message<T>, fields: Partial<Fields<T>>, header: Header): Uint8Array {
  const { version, sequence, systemId, componentId } = header;
  const id = message.MSG_ID;
  if (version === 1 && id > 255) throw new Error(`${message.MSG_NAME} does not fit in MAVLink 1`);

  payload.fill(0);
  for (const field of message.FIELDS) {
    const value = (fields as Record<string, unknown>)[field.name];
    if (value !== undefined) writeField(field, value);
  }
  const length =
    version === 1
      ? (message.FIELDS.find((field) => field.extension)?.offset ?? message.PAYLOAD_LENGTH)
      : Math.max(1, payload.findLastIndex((byte) => byte !== 0) + 1);

  const bytes = new Uint8Array(HEADER_BYTES[version] + length + CHECKSUM_BYTES);
  bytes.set(
    version === 1
      ? [V1_START, length, sequence, systemId, componentId, id]
      : [V2_START, length, 0, 0, sequence, systemId, componentId, id, id >> 8, id >> 16],
  );
  bytes.set(payload.subarray(0, length), HEADER_BYTES[version]);
  sealFrame(bytes, message.MAGIC_NUMBER);
  return bytes;
}
