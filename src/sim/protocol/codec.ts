// MAVLink with node-mavlink's parts, so that the guard's own codec always meets a second one.
import {
  ardupilotmega,
  common,
  MavLinkProtocolV1,
  MavLinkProtocolV2,
  minimal,
  standard,
  x25crc,
  type MavLinkPacketRegistry,
} from 'node-mavlink';
import { type Message, type MessageKind, readPayload, writePayload } from './payload.js';

export { build, type Fields, type Message, type MessageKind } from './payload.js';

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

const HEADER_BYTES = MavLinkProtocolV2.PAYLOAD_OFFSET;
const CHECKSUM_BYTES = 2;
const SIGNATURE_BYTES = 13;

/** One sender's MAVLink 2 frames, numbered in order. */
export class FrameWriter {
  readonly #sender: Sender;
  #sequence = 0;

  constructor(sender: Sender) {
    this.#sender = sender;
  }

  /** `leadingBytes` overwrite the start of the payload, for bit patterns that a JS number would alter. */
  encode(message: Message, leadingBytes?: Uint8Array): Uint8Array {
    const { MSG_ID, PAYLOAD_LENGTH, MAGIC_NUMBER } = message.constructor as MessageKind;
    const bytes = Buffer.allocUnsafe(HEADER_BYTES + PAYLOAD_LENGTH + CHECKSUM_BYTES).fill(0);
    writePayload(message, bytes, HEADER_BYTES);
    if (leadingBytes) bytes.set(leadingBytes, HEADER_BYTES);
    let length = PAYLOAD_LENGTH;
    while (length > 1 && bytes[HEADER_BYTES + length - 1] === 0) length--;

    bytes[0] = MavLinkProtocolV2.START_BYTE;
    bytes[1] = length;
    bytes[4] = this.#sequence;
    bytes[5] = this.#sender.systemId;
    bytes[6] = this.#sender.componentId;
    bytes.writeUIntLE(MSG_ID, 7, 3);
    this.#sequence = (this.#sequence + 1) % 256;
    const frame = bytes.subarray(0, HEADER_BYTES + length + CHECKSUM_BYTES);
    frame.writeUInt16LE(x25crc(frame, 1, CHECKSUM_BYTES, MAGIC_NUMBER), HEADER_BYTES + length);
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
    const payload = Buffer.allocUnsafe(kind.PAYLOAD_LENGTH).fill(0);
    frame.copy(payload, 0, headerBytes, headerBytes + header.payloadLength);
    const message = readPayload(kind, payload);
    found.push({ message, payload, systemId: header.sysid, componentId: header.compid });
    return frameBytes;
  }
}
