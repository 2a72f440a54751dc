// The layout of the MCAP records that reading needs. The library's parsers believe every size that they
// meet and can't go on after an error, and a log from a crash needs both.
import { crc32 } from 'node:zlib';
import { MCAP_MAGIC, Opcode } from '@mcap/core';
import { UsageError } from '../schema/usage-error.js';
import type { Zstd } from './zstd.js';

export const MAGIC = Buffer.from(MCAP_MAGIC);

/** An opcode and a 64-bit length. */
export const PREFIX_BYTES = 9;
/** Our chunks and Ghost's hold about 1 MiB, and other writers' up to 8. */
const MAX_RECORD_BYTES = 16 << 20;
/** A large chunk that claims to have shrunk more than this was made to waste a reader's time. */
const MAX_COMPRESSION = { ratio: 1000, fromBytes: 4 << 20 };
const MAX_TOPIC_BYTES = 1024;
/** A message's channel, sequence number and two times. */
const MESSAGE_HEAD_BYTES = PREFIX_BYTES + 22;

/** Offsets from a chunk's opcode. */
const CHUNK = { plainSize: 25, crc: 33, compression: 37 };
/** Every zstd chunk has these bytes at this offset, which is how one is found after damage. */
const ZSTD_MARK = { bytes: Buffer.from('\x04\0\0\0zstd'), offset: CHUNK.compression };
/** Enough of any record to check the length that it claims. */
export const HEAD_BYTES = ZSTD_MARK.offset + ZSTD_MARK.bytes.length + 8;

/** The bytes break MCAP's rules. The message says how. */
export class DamageError extends Error {}

/** Runs `parse`, for which reading past the end of a record is damage. */
export function parsing<T>(parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof RangeError ? new DamageError('a record is shorter than its fields') : error;
  }
}

// eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- `recordBytes` checks the range
export const opcodeOf = (bytes: Buffer, offset = 0): Opcode => bytes.readUInt8(offset);

/**
 * The size of the record that starts with `head`. Where a record states its size twice, both must agree:
 * a changed length could otherwise pass for a cut end, or hide the chunks that follow.
 */
export function recordBytes(head: Buffer): number {
  const opcode = opcodeOf(head);
  const sizeBytes = PREFIX_BYTES + uint64(head, 1);
  if (opcode < Opcode.HEADER || opcode > Opcode.DATA_END) throw new DamageError('a record of unknown type');
  if (sizeBytes > MAX_RECORD_BYTES) throw new DamageError('a record claims an absurd size');

  const isZstdChunk = ZSTD_MARK.bytes.equals(head.subarray(ZSTD_MARK.offset, HEAD_BYTES - 8));
  // After a short record, the same offset can fall on the middle of the next one.
  if (isZstdChunk && sizeBytes >= HEAD_BYTES && opcode !== Opcode.CHUNK) {
    throw new DamageError('a chunk is marked as another type');
  }
  if (sizeBytes !== (statedBytes(head) ?? sizeBytes)) throw new DamageError("a record's two lengths differ");
  return sizeBytes;
}

function statedBytes(head: Buffer): number | undefined {
  switch (opcodeOf(head)) {
    case Opcode.CHUNK: {
      const lengthOffset = CHUNK.compression + 4 + head.readUInt32LE(CHUNK.compression);
      return lengthOffset + 8 + uint64(head, lengthOffset);
    }
    case Opcode.MESSAGE_INDEX:
      return PREFIX_BYTES + 6 + head.readUInt32LE(PREFIX_BYTES + 2);
    case Opcode.DATA_END:
      return PREFIX_BYTES + 4;
    case Opcode.FOOTER:
      return PREFIX_BYTES + 20;
    default:
      return undefined;
  }
}

/** Where the first zstd chunk in `bytes` starts. A chunk's index has the mark too, but not the two lengths. */
export function findChunk(bytes: Buffer): number | undefined {
  for (let start = -1; ;) {
    start = bytes.indexOf(ZSTD_MARK.bytes, start + 1 + ZSTD_MARK.offset) - ZSTD_MARK.offset;
    if (start < 0 || start + HEAD_BYTES > bytes.length) return undefined;
    const sizeBytes = PREFIX_BYTES + uint64(bytes, start + 1);
    const lengthsAgree = sizeBytes === HEAD_BYTES + uint64(bytes, start + HEAD_BYTES - 8);
    if (lengthsAgree && opcodeOf(bytes, start) === Opcode.CHUNK) return start;
  }
}

export interface Chunk {
  /** The records inside it. */
  plain: Buffer;
  /** The same, as the file holds them. */
  stored: Uint8Array;
  compression: string;
}

/** Opens a chunk, and checks its CRC and that it is made of whole records. */
export function openChunk(record: Buffer, zstd: Zstd): Chunk {
  const plainBytes = uint64(record, CHUNK.plainSize);
  const { ratio, fromBytes } = MAX_COMPRESSION;
  if (plainBytes > Math.min(MAX_RECORD_BYTES, Math.max(fromBytes, ratio * record.length))) {
    throw new DamageError('a chunk claims an absurd size');
  }
  const compression = string(record, CHUNK.compression);
  const stored = record.subarray(CHUNK.compression + 4 + record.readUInt32LE(CHUNK.compression) + 8);
  const { buffer, byteOffset, length } = decompress(stored, compression, plainBytes, zstd);
  const plain = Buffer.from(buffer, byteOffset, length);
  if (length !== plainBytes) throw new DamageError('a chunk is not the size that it claims');
  checkCrc(record.readUInt32LE(CHUNK.crc), crc32(plain), 'a chunk');
  for (let offset = 0; offset < length;) offset = innerRecordEnd(plain, offset);
  return { plain, stored, compression };
}

function decompress(stored: Uint8Array, compression: string, plainBytes: number, zstd: Zstd): Uint8Array {
  if (compression === '') return stored;
  if (compression === 'lz4') throw new UsageError('its chunks are lz4, and only zstd is supported');
  if (compression !== 'zstd') throw new DamageError('a chunk has an unknown compression');
  try {
    return zstd.decompress(stored, plainBytes);
  } catch {
    throw new DamageError('a chunk does not decompress');
  }
}

/** Where the record at `offset` among a chunk's records ends. */
export function innerRecordEnd(records: Buffer, offset: number): number {
  const end = offset + PREFIX_BYTES + uint64(records, offset + 1);
  if (records[offset] === 0) throw new DamageError('a record of unknown type');
  if (end > records.length) throw new DamageError('a record runs past the end of its chunk');
  if (opcodeOf(records, offset) === Opcode.MESSAGE && end < offset + MESSAGE_HEAD_BYTES) {
    throw new DamageError('a record is shorter than its fields');
  }
  return end;
}

/** In MCAP, a CRC of 0 means that the writer computed none. */
export function checkCrc(stated: number, actual: number, subject: string): void {
  if (stated !== 0 && stated !== actual) throw new DamageError(`${subject} fails its CRC`);
}

export function parseHeader(header: Buffer): { profile: string; library: string } {
  const libraryOffset = PREFIX_BYTES + 4 + header.readUInt32LE(PREFIX_BYTES);
  return { profile: string(header, PREFIX_BYTES), library: string(header, libraryOffset) };
}

export function parseTopic(channel: Buffer): string {
  if (channel.readUInt32LE(PREFIX_BYTES + 4) > MAX_TOPIC_BYTES) throw new DamageError('a topic is too long');
  return string(channel, PREFIX_BYTES + 4);
}

export const parseMetadataName = (metadata: Buffer) => string(metadata, PREFIX_BYTES);

/** The id of the schema or channel at `offset`, or the channel of the message there. */
export const idOf = (bytes: Buffer, offset = 0) => bytes.readUInt16LE(offset + PREFIX_BYTES);
export const timeNsOf = (bytes: Buffer, offset: number) => bytes.readBigUInt64LE(offset + PREFIX_BYTES + 6);
export const dataOf = (bytes: Buffer, offset: number, end: number) =>
  bytes.subarray(offset + MESSAGE_HEAD_BYTES, end);

/** Inexact above 2^53, where every size is refused anyway. */
function uint64(bytes: Buffer, offset: number): number {
  return bytes.readUInt32LE(offset) + bytes.readUInt32LE(offset + 4) * 2 ** 32;
}

function string(bytes: Buffer, offset: number): string {
  const end = offset + 4 + bytes.readUInt32LE(offset);
  if (end > bytes.length) throw new DamageError('a text runs past the end of its record');
  return bytes.toString('utf8', offset + 4, end);
}
