// node-mavlink's encoder gives an empty payload length 0, puts extensions in MAVLink 1 and reads
// text as Latin-1. This codec takes only the definitions from mavlink-mappings.
import type { MavLinkPacketField } from 'mavlink-mappings/dist/lib/mavlink.js';
import type { MessageDefinition } from './definition.js';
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

/** One payload at a time, zero-filled to full length. Neither direction yields or calls out. */
const payload = new Uint8Array(255);
const view = new DataView(payload.buffer);
const [textDecoder, textEncoder] = [new TextDecoder(), new TextEncoder()];

type Scalar = number | bigint;
type ScalarCodec = [read: (at: number) => Scalar, write: (at: number, value: Scalar) => void];

/** Written out, since V8 cannot inline a method of `view` that is looked up by name. */
const SCALARS: Partial<Record<string, ScalarCodec>> = {
  int8_t: [(at) => view.getInt8(at), (at, value) => view.setInt8(at, Number(value))],
  uint8_t: [(at) => view.getUint8(at), (at, value) => view.setUint8(at, Number(value))],
  int16_t: [(at) => view.getInt16(at, true), (at, value) => view.setInt16(at, Number(value), true)],
  uint16_t: [(at) => view.getUint16(at, true), (at, value) => view.setUint16(at, Number(value), true)],
  int32_t: [(at) => view.getInt32(at, true), (at, value) => view.setInt32(at, Number(value), true)],
  uint32_t: [(at) => view.getUint32(at, true), (at, value) => view.setUint32(at, Number(value), true)],
  int64_t: [(at) => view.getBigInt64(at, true), (at, value) => view.setBigInt64(at, BigInt(value), true)],
  uint64_t: [(at) => view.getBigUint64(at, true), (at, value) => view.setBigUint64(at, BigInt(value), true)],
  float: [(at) => view.getFloat32(at, true), (at, value) => view.setFloat32(at, Number(value), true)],
  double: [(at) => view.getFloat64(at, true), (at, value) => view.setFloat64(at, Number(value), true)],
};

interface FieldCodec {
  name: string;
  read(): unknown;
  write(value: unknown): void;
}

function textCodec({ name, offset, length }: MavLinkPacketField): FieldCodec {
  const text = payload.subarray(offset, offset + length);
  return {
    name,
    read: () => textDecoder.decode(text.includes(0) ? text.subarray(0, text.indexOf(0)) : text),
    write: (value: string) => textEncoder.encodeInto(value, text),
  };
}

function numberCodec({ name, source, type, offset, size, length }: MavLinkPacketField): FieldCodec {
  const scalar = SCALARS[type.replace(/\[\]$|_mavlink_version$/, '')];
  if (!scalar) throw new Error(`no codec for ${source}, of type ${type}`);
  const [readAt, writeAt] = scalar;
  // A computed NaN has a different sign bit on arm64 and x64; the literal has not.
  const write = (value: Scalar, index = 0) =>
    writeAt(offset + index * size, Number.isNaN(value) ? NaN : value);
  if (length === 0) return { name, read: () => readAt(offset), write };
  const offsets = Array.from({ length }, (_, index) => offset + index * size);
  return {
    name,
    read: () => offsets.map(readAt),
    write: (values: Scalar[]) => values.slice(0, length).forEach(write),
  };
}

const fieldCodecs = new Map<MessageDefinition, FieldCodec[]>();

function fieldCodecsOf(message: MessageDefinition): FieldCodec[] {
  let codecs = fieldCodecs.get(message);
  if (!codecs) {
    codecs = message.FIELDS.map((field) => (field.type === 'char[]' ? textCodec(field) : numberCodec(field)));
    fieldCodecs.set(message, codecs);
  }
  return codecs;
}

/** @example const { yaw } = decode(common.Attitude, frame); */
export function decode<T>(message: Message<T>, frame: Frame): Readonly<Fields<T>> {
  if (frame.decoded?.message === message) return frame.decoded.fields as Fields<T>;
  payload.fill(0).set(frame.payload);
  const fields: Record<string, unknown> = {};
  for (const field of fieldCodecsOf(message)) fields[field.name] = field.read();
  frame.decoded = { message, fields };
  return fields as Fields<T>;
}

/** Fields left out are zero. Text is cut to its field, between characters. */
export function encode<T>(message: Message<T>, fields: Partial<Fields<T>>, header: Header): Uint8Array {
  const { version, sequence, systemId, componentId } = header;
  const id = message.MSG_ID;
  if (version === 1 && id > 255) throw new Error(`${message.MSG_NAME} does not fit in MAVLink 1`);

  payload.fill(0);
  for (const field of fieldCodecsOf(message)) {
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
