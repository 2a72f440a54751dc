// node-mavlink's encoder gives an empty payload length 0, puts extensions in MAVLink 1 and reads
// text as Latin-1. This codec takes only the definitions from mavlink-mappings.
import type { Field, Fields, Message, MessageDefinition } from './definition.js';
import {
  CHECKSUM_BYTES,
  type Frame,
  type Header,
  HEADER_BYTES,
  sealFrame,
  V1_START,
  V2_START,
} from './frame.js';

export type { Fields, Message };

/** One payload at a time, zero-filled to full length. Neither direction yields or calls out. */
const payload = new Uint8Array(255);
const view = new DataView(payload.buffer);
const textEncoder = new TextEncoder();

type Scalar = number | bigint;

/** Written out, since V8 cannot inline a method of `view` that is looked up by name. */
const SCALAR_WRITERS: Partial<Record<string, (at: number, value: Scalar) => void>> = {
  int8_t: (at, value) => view.setInt8(at, Number(value)),
  uint8_t: (at, value) => view.setUint8(at, Number(value)),
  int16_t: (at, value) => view.setInt16(at, Number(value), true),
  uint16_t: (at, value) => view.setUint16(at, Number(value), true),
  int32_t: (at, value) => view.setInt32(at, Number(value), true),
  uint32_t: (at, value) => view.setUint32(at, Number(value), true),
  int64_t: (at, value) => view.setBigInt64(at, BigInt(value), true),
  uint64_t: (at, value) => view.setBigUint64(at, BigInt(value), true),
  float: (at, value) => view.setFloat32(at, Number(value), true),
  double: (at, value) => view.setFloat64(at, Number(value), true),
};

interface FieldWriter {
  name: string;
  write(value: unknown): void;
}

function textWriter({ name, offset, length }: Field): FieldWriter {
  const text = payload.subarray(offset, offset + length);
  return { name, write: (value: string) => textEncoder.encodeInto(value, text) };
}

function numberWriter({ name, source, type, offset, size, length }: Field): FieldWriter {
  const writeAt = SCALAR_WRITERS[type.replace(/\[\]$|_mavlink_version$/, '')];
  if (!writeAt) throw new Error(`no way to write ${source}, of type ${type}`);
  // A computed NaN has a different sign bit on arm64 and x64; the literal has not.
  const write = (value: Scalar, index = 0) =>
    writeAt(offset + index * size, Number.isNaN(value) ? NaN : value);
  return { name, write: length === 0 ? write : (values: Scalar[]) => values.slice(0, length).forEach(write) };
}

const fieldWriters = new Map<MessageDefinition, FieldWriter[]>();

function fieldWritersOf(message: MessageDefinition): FieldWriter[] {
  let writers = fieldWriters.get(message);
  if (!writers) {
    writers = message.FIELDS.map((field) => (field.type === 'char[]' ? textWriter : numberWriter)(field));
    fieldWriters.set(message, writers);
  }
  return writers;
}

/** @example const { yaw } = decode(common.Attitude, frame); */
export function decode<T>(message: Message<T>, frame: Frame): Readonly<Fields<T>> {
  if (frame.decoded?.message === message) return frame.decoded.fields as Fields<T>;
  // For so few bytes a loop is quicker than `fill` and `set`, which call out of compiled code.
  const sent = frame.payload;
  for (let index = 0; index < message.PAYLOAD_LENGTH; index++)
    payload[index] = index < sent.length ? (sent[index] as number) : 0;
  const fields = message.read(view);
  frame.decoded = { message, fields };
  return fields as Fields<T>;
}

/** Fields left out are zero. Text is cut to its field, between characters. */
export function encode<T>(message: Message<T>, fields: Partial<Fields<T>>, header: Header): Uint8Array {
  const { version, sequence, systemId, componentId } = header;
  const id = message.MSG_ID;
  if (version === 1 && id > 255) throw new Error(`${message.MSG_NAME} does not fit in MAVLink 1`);

  payload.fill(0);
  for (const field of fieldWritersOf(message)) {
    const value = (fields as Record<string, unknown>)[field.name];
    if (value !== undefined) field.write(value);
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
