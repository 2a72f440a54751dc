// A MAVLink 2 signature: a link id, a 48-bit timestamp, and the first 6 bytes of a SHA-256.
import { createHash, timingSafeEqual } from 'node:crypto';
import { MESSAGES } from '../../kernel/mavlink/dialect.js';
import {
  type Frame,
  parseFrame,
  sealFrame,
  SIGNATURE_BYTES,
  SIGNED_FLAG,
} from '../../kernel/mavlink/frame.js';

const HASH_BYTES = 6;
const TIMESTAMP_BYTES = 6;
const FLAGS_OFFSET = 2;

export const MAX_TIMESTAMP = 2 ** (8 * TIMESTAMP_BYTES) - 1;

export interface Stamp {
  linkId: number;
  /** In units of 10 µs, nominally since 2015. */
  timestamp: number;
}

function hashOf(key: Uint8Array, frame: Uint8Array): Buffer {
  const hash = createHash('sha256').update(key).update(frame.subarray(0, -HASH_BYTES));
  return hash.digest().subarray(0, HASH_BYTES);
}

/** A signed copy. A MAVLink 1 frame has no room for a signature, and comes back as it is. */
export function sign(key: Uint8Array, bytes: Uint8Array, { linkId, timestamp }: Stamp): Uint8Array {
  const { version, signed, messageId } = parseFrame(bytes);
  const definition = MESSAGES.get(messageId);
  if (version === 1 || signed || !definition) return bytes;

  const copy = Buffer.alloc(bytes.length + SIGNATURE_BYTES);
  copy.set(bytes);
  copy[FLAGS_OFFSET] = SIGNED_FLAG;
  sealFrame(copy, definition.MAGIC_NUMBER);
  copy[bytes.length] = linkId;
  copy.writeUIntLE(timestamp, bytes.length + 1, TIMESTAMP_BYTES);
  copy.set(hashOf(key, copy), copy.length - HASH_BYTES);
  return copy;
}

/** The stamp of a frame, if it was signed with this key. */
export function stampOf(key: Uint8Array, { signed, bytes }: Frame): Stamp | undefined {
  if (!signed || !timingSafeEqual(hashOf(key, bytes), bytes.subarray(-HASH_BYTES))) return undefined;
  const block = Buffer.from(bytes.subarray(-SIGNATURE_BYTES));
  return { linkId: block.readUInt8(0), timestamp: block.readUIntLE(1, TIMESTAMP_BYTES) };
}
