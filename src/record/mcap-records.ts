// The layout of the MCAP records that reading needs. The library's parsers believe every size that they
// meet and can't go on after an error, and a log from a crash needs both.
import { crc32 } from 'node:zlib';
import { Opcode } from '@mcap/core';
import { UsageError } from '../schema/usage-error.js';
import type { Zstd } from './zstd.js';

/** An opcode and a 64-bit length. */
export const PREFIX_BYTES = 9;
/** Our chunks and Ghost's hold about 1 MiB, and other writers' up to 8. */
const MAX_RECORD_BYTES = 32 << 20;

/** Offsets from a chunk's opcode. */
const CHUNK = { plainSize: 25, crc: 33, compression: 37 };
/** Every zstd chunk has these bytes at this offset, which is how one is found after damage. */
export const ZSTD_MARK = { bytes: Buffer.from('\x04\0\0\0zstd'), offset: CHUNK.compression };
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
export const opcodeOf = (record: Buffer): Opcode => record.readUInt8(0);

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

/** The records inside a chunk, once its CRC has been checked. */
export function openChunk(chunk: Buffer, zstd: Zstd): Buffer {
  const plainBytes = uint64(chunk, CHUNK.plainSize);
  if (plainBytes > MAX_RECORD_BYTES) throw new DamageError('a chunk claims an absurd size');
  const compression = string(chunk, CHUNK.compression);
  const stored = chunk.subarray(CHUNK.compression + 4 + chunk.readUInt32LE(CHUNK.compression) + 8);
  const plain = decompress(stored, compression, plainBytes, zstd);
  if (plain.length !== plainBytes) throw new DamageError('a chunk is not the size that it claims');
  checkCrc(chunk.readUInt32LE(CHUNK.crc), crc32(plain), 'a chunk');
  return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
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

/** The record at `offset` among a chunk's records. */
export function innerRecord(records: Buffer, offset: number): Buffer {
  const end = offset + PREFIX_BYTES + uint64(records, offset + 1);
  if (end > records.length) throw new DamageError('a record runs past the end of its chunk');
  return records.subarray(offset, end);
}

/** In MCAP, a CRC of 0 means that the writer computed none. */
export function checkCrc(stated: number, actual: number, subject: string): void {
  if (stated !== 0 && stated !== actual) throw new DamageError(`${subject} fails its CRC`);
}

export function parseLibrary(header: Buffer): string {
  const profileBytes = header.readUInt32LE(PREFIX_BYTES);
  return string(header, PREFIX_BYTES + 4 + profileBytes);
}

export function parseChannel(channel: Buffer): { id: number; topic: string } {
  return { id: channel.readUInt16LE(PREFIX_BYTES), topic: string(channel, PREFIX_BYTES + 4) };
}

export function parseMessage(message: Buffer): { channelId: number; timeNs: bigint; data: Buffer } {
  return {
    channelId: message.readUInt16LE(PREFIX_BYTES),
    timeNs: message.readBigUInt64LE(PREFIX_BYTES + 6),
    data: message.subarray(PREFIX_BYTES + 22),
  };
}

/** Inexact above 2^53, where every size is refused anyway. */
function uint64(bytes: Buffer, offset: number): number {
  return bytes.readUInt32LE(offset) + bytes.readUInt32LE(offset + 4) * 2 ** 32;
}

function string(bytes: Buffer, offset: number): string {
  const end = offset + 4 + bytes.readUInt32LE(offset);
  if (end > bytes.length) throw new DamageError('a text runs past the end of its record');
  return bytes.toString('utf8', offset + 4, end);
}
