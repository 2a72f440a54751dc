// MAVLink through node-mavlink, so that the guard's own codec always meets a second one.
import {
  ardupilotmega,
  common,
  MavLinkProtocolV1,
  MavLinkProtocolV2,
  minimal,
  standard,
  x25crc,
  type MavLinkData,
  type MavLinkDataConstructor,
  type MavLinkPacketRegistry,
} from 'node-mavlink';
import { clamp } from '../../geometry/vector.js';

export type Message = MavLinkData;
export type MessageKind<T extends Message = Message> = MavLinkDataConstructor<T>;

/** A message's fields with its enums as plain numbers: the wire carries any value. */
export type Fields<T> = { [K in keyof T]: T[K] extends number ? number : T[K] };

export interface Sender {
  systemId: number;
  componentId: number;
}

export interface Received extends Sender {
  message: Message;
  /** Padded with the zeros that MAVLink 2 trims. */
  payload: Buffer;
}

const REGISTRY: MavLinkPacketRegistry = {
  ...minimal.REGISTRY,
  ...standard.REGISTRY,
  ...common.REGISTRY,
  ...ardupilotmega.REGISTRY,
};

const INTEGER_RANGES = new Map<string, readonly [number, number]>([
  ['int8_t', [-0x80, 0x7f]],
  ['uint8_t', [0, 0xff]],
  ['int16_t', [-0x8000, 0x7fff]],
  ['uint16_t', [0, 0xffff]],
  ['int32_t', [-0x8000_0000, 0x7fff_ffff]],
  ['uint32_t', [0, 0xffff_ffff]],
]);

const HEADER_BYTES = MavLinkProtocolV2.PAYLOAD_OFFSET;
const CHECKSUM_BYTES = 2;
const SIGNATURE_BYTES = 13;

/** Each kind's scalar integer fields, with the range of each. */
const INTEGER_FIELDS = new Map(
  Object.values(REGISTRY).map((kind) => [
    kind,
    kind.FIELDS.flatMap(({ name, type }) => {
      const range = INTEGER_RANGES.get(type);
      return range ? [{ name, min: range[0], max: range[1] }] : [];
    }),
  ]),
);

/** Fields left out are zero. Integers are rounded and saturated, where node-mavlink would throw. */
export function build<T extends Message>(kind: MessageKind<T>, fields: Partial<Fields<T>>): T {
  const message = Object.assign(new kind(), fields);
  const given = fields as Partial<Record<string, number>>;
  for (const { name, min, max } of INTEGER_FIELDS.get(kind) ?? []) {
    const value = given[name];
    if (value !== undefined) (message as Record<string, unknown>)[name] = clamp(Math.round(value), min, max);
  }
  return message;
}

/** One sender's MAVLink 2 frames, numbered in order. */
export class FrameWriter {
  readonly #protocol: MavLinkProtocolV2;
  #sequence = 0;

  constructor({ systemId, componentId }: Sender) {
    this.#protocol = new MavLinkProtocolV2(systemId, componentId);
  }

  /** `leadingBytes` overwrite the start of the payload, for bit patterns that a JS number would alter. */
  encode(message: Message, leadingBytes?: Uint8Array): Uint8Array {
    let frame = this.#protocol.serialize(message, this.#sequence);
    this.#sequence = (this.#sequence + 1) % 256;
    // node-mavlink trims an all-zero payload to nothing, where the specification keeps one byte.
    const emptied = frame[1] === 0;
    if (!emptied && !leadingBytes) return frame;
    if (emptied) {
      frame = Buffer.concat([frame.subarray(0, HEADER_BYTES)], HEADER_BYTES + 1 + CHECKSUM_BYTES);
      frame[1] = 1;
    }
    if (leadingBytes) frame.set(leadingBytes, HEADER_BYTES);
    const { MAGIC_NUMBER } = message.constructor as MessageKind;
    frame.writeUInt16LE(x25crc(frame, 1, CHECKSUM_BYTES, MAGIC_NUMBER), frame.length - CHECKSUM_BYTES);
    return frame;
  }
}

/**
 * Finds MAVLink 1 and 2 messages in a byte stream, cut anywhere. node-mavlink's splitter is not used:
 * it keeps garbage for ever, and loses the frames that follow a stray start byte.
 */
export class FrameReader {
  readonly #v1 = new MavLinkProtocolV1();
  readonly #v2 = new MavLinkProtocolV2();
  #pending: Buffer = Buffer.alloc(0);

  push(chunk: Uint8Array): Received[] {
    const bytes = Buffer.concat([this.#pending, chunk]);
    const found: Received[] = [];
    let start = 0;
    while (start < bytes.length) {
      const used = this.#read(bytes.subarray(start), found);
      if (used === 0) break;
      start += used;
    }
    this.#pending = bytes.subarray(start);
    return found;
  }

  /** How many bytes are done with: a frame, one byte of garbage, or none until more arrive. */
  #read(bytes: Buffer, found: Received[]): number {
    const isV2 = bytes[0] === MavLinkProtocolV2.START_BYTE;
    if (!isV2 && bytes[0] !== MavLinkProtocolV1.START_BYTE) return 1;
    const protocol = isV2 ? this.#v2 : this.#v1;
    const headerBytes = isV2 ? HEADER_BYTES : MavLinkProtocolV1.PAYLOAD_OFFSET;
    if (bytes.length < headerBytes) return 0;

    const header = protocol.header(bytes);
    const kind = REGISTRY[header.msgid];
    if (!kind || header.incompatibilityFlags > MavLinkProtocolV2.IFLAG_SIGNED) return 1;
    const checkedBytes = headerBytes + header.payloadLength + CHECKSUM_BYTES;
    const frameBytes = checkedBytes + (header.incompatibilityFlags ? SIGNATURE_BYTES : 0);
    if (bytes.length < frameBytes) return 0;

    const frame = bytes.subarray(0, checkedBytes);
    if (protocol.crc(frame) !== x25crc(frame, 1, CHECKSUM_BYTES, kind.MAGIC_NUMBER)) return 1;
    const payload = protocol.payload(frame);
    const message = protocol.data(payload, kind);
    found.push({ message, payload, systemId: header.sysid, componentId: header.compid });
    return frameBytes;
  }
}
