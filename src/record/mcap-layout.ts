import { crc32 } from 'node:zlib';
import { McapRecordBuilder, Opcode } from '@mcap/core';
import type { Statistics } from '@mcap/core';
import type { IndexShelf } from './index-shelf.js';
import * as mcap from './mcap-records.js';

/** The footer's CRC field, which the summary's CRC stops short of. */
const CRC_BYTES = 4;
/** Of all schemas and channels together, which are held until the end. Ours take 20 kB. */
const MAX_DECLARED_BYTES = 16 << 20;
/** The indexes of about two minutes. */
const SHELVED_AT_BYTES = 32 << 10;

type IndexEntry = [timeNs: bigint, offset: bigint];

/**
 * The bytes of an indexed MCAP file, as a function of its chunks. The writer and the repair store them, and
 * the seal check compares a file with them, so an index or a summary needs no signature of its own.
 * Sealed files must check for ever: other bytes for the same chunks need a new format version.
 */
export class McapLayout {
  /** Records on their way out. */
  readonly #records = new McapRecordBuilder();
  /** These are kept in their written form, which is the smallest. */
  readonly #schemas = new Map<number, Buffer>();
  readonly #channels = new Map<number, Buffer>();
  readonly #chunkIndexes = new McapRecordBuilder();
  readonly #shelf: IndexShelf | undefined;
  #chunkCount = 0;
  readonly #metadataIndexes: Uint8Array[] = [];
  readonly #messageCounts = new Map<number, bigint>();
  #span: { startNs: bigint; endNs: bigint } | undefined;
  #declaredBytes = 0;
  #sizeBytes = 0;
  #dataCrc = 0;

  constructor(shelf?: IndexShelf) {
    this.#shelf = shelf;
  }

  get sizeBytes(): number {
    return this.#sizeBytes;
  }

  /** Whether a chunk so far has declared the id of this schema or channel. */
  declares(record: Buffer): boolean {
    return (mcap.opcodeOf(record) === Opcode.SCHEMA ? this.#schemas : this.#channels).has(mcap.idOf(record));
  }

  /** The opening bytes and the header. */
  start(header: { profile: string; library: string }): Buffer {
    this.#records.writeMagic();
    this.#records.writeHeader(header);
    return this.#place();
  }

  /** A chunk and its message indexes. */
  chunk({ plain, stored, compression }: mcap.Chunk): Buffer {
    const position = () => BigInt(this.#sizeBytes + this.#records.length);
    const { indexes, ...times } = this.#survey(plain);
    const description = { ...times, uncompressedSize: BigInt(plain.length), compression };
    const chunkStartOffset = position();
    const chunkLength = this.#records.writeChunk({
      ...description,
      uncompressedCrc: crc32(plain),
      records: stored,
    });
    const messageIndexOffsets = new Map<number, bigint>();
    for (const [channelId, records] of indexes) {
      messageIndexOffsets.set(channelId, position());
      this.#records.writeMessageIndex({ channelId, records });
      this.#messageCounts.set(channelId, (this.#messageCounts.get(channelId) ?? 0n) + BigInt(records.length));
    }
    this.#chunkIndexes.writeChunkIndex({
      ...description,
      chunkStartOffset,
      chunkLength,
      messageIndexOffsets,
      messageIndexLength: position() - chunkStartOffset - chunkLength,
      compressedSize: BigInt(stored.length),
    });
    if (this.#chunkIndexes.length >= SHELVED_AT_BYTES && this.#shelf?.put(this.#chunkIndexes.buffer))
      this.#chunkIndexes.reset();
    this.#chunkCount++;
    return this.#place();
  }

  /** A metadata record, as it is. */
  metadata(record: Buffer): Buffer {
    const name = mcap.parseMetadataName(record);
    this.#records.writeMetadataIndex({
      name,
      offset: BigInt(this.#sizeBytes),
      length: BigInt(record.length),
    });
    this.#metadataIndexes.push(this.#take());
    return this.#place(record);
  }

  /** The end of the data, the summary, the footer and the closing bytes. */
  end(): Buffer {
    const records = this.#records;
    records.writeDataEnd({ dataSectionCrc: this.#dataCrc });
    const dataEnd = this.#place();
    records.writeStatistics(this.#statistics());
    const groups = new Map<Opcode, Uint8Array[]>([
      [Opcode.SCHEMA, [...this.#schemas.values()]],
      [Opcode.CHANNEL, [...this.#channels.values()]],
      [Opcode.STATISTICS, [this.#take()]],
      [Opcode.CHUNK_INDEX, [this.#shelf?.takeAll() ?? new Uint8Array(), this.#chunkIndexes.buffer]],
      [Opcode.METADATA_INDEX, this.#metadataIndexes],
    ]);

    const summaryStart = BigInt(this.#sizeBytes);
    let groupStart = summaryStart;
    for (const [groupOpcode, group] of groups) {
      const groupLength = BigInt(group.reduce((sum, record) => sum + record.length, 0));
      if (groupLength > 0n) records.writeSummaryOffset({ groupOpcode, groupStart, groupLength });
      groupStart += groupLength;
    }
    records.writeFooter({ summaryStart, summaryOffsetStart: groupStart, summaryCrc: 0 });
    const ending = Buffer.concat([dataEnd, ...[...groups.values()].flat(), this.#take(), mcap.MAGIC]);
    const crcOffset = ending.length - mcap.MAGIC.length - CRC_BYTES;
    ending.writeUInt32LE(crc32(ending.subarray(dataEnd.length, crcOffset)), crcOffset);
    return ending;
  }

  /** Notes what a chunk declares, and finds where and when its messages are. */
  #survey(plain: Buffer) {
    const indexes = new Map<number, IndexEntry[]>();
    let span;
    for (let offset = 0; offset < plain.length;) {
      const end = mcap.innerRecordEnd(plain, offset);
      const opcode = mcap.opcodeOf(plain, offset);
      if (opcode === Opcode.SCHEMA) this.#declare(this.#schemas, plain.subarray(offset, end));
      if (opcode === Opcode.CHANNEL) this.#declare(this.#channels, plain.subarray(offset, end));
      if (opcode === Opcode.MESSAGE) {
        const [channelId, timeNs] = [mcap.idOf(plain, offset), mcap.timeNsOf(plain, offset)];
        const index = indexes.get(channelId) ?? [];
        if (index.push([timeNs, BigInt(offset)]) === 1) indexes.set(channelId, index);
        span = widened(span, timeNs);
      }
      offset = end;
    }
    if (span) this.#span = widened(widened(this.#span, span.startNs), span.endNs);
    return { indexes, messageStartTime: span?.startNs ?? 0n, messageEndTime: span?.endNs ?? 0n };
  }

  #declare(declared: Map<number, Buffer>, record: Buffer): void {
    const id = mcap.idOf(record);
    if (declared.has(id)) return;
    this.#declaredBytes += record.length;
    if (this.#declaredBytes > MAX_DECLARED_BYTES)
      throw new mcap.DamageError('the schemas are absurdly large');
    declared.set(id, Buffer.from(record));
  }

  #statistics(): Statistics {
    return {
      messageCount: [...this.#messageCounts.values()].reduce((sum, count) => sum + count, 0n),
      schemaCount: this.#schemas.size,
      channelCount: this.#channels.size,
      attachmentCount: 0,
      metadataCount: this.#metadataIndexes.length,
      chunkCount: this.#chunkCount,
      messageStartTime: this.#span?.startNs ?? 0n,
      messageEndTime: this.#span?.endNs ?? 0n,
      channelMessageCounts: this.#messageCounts,
    };
  }

  /** Counts `bytes` as the next in the file. */
  #place(bytes = this.#take()): Buffer {
    this.#sizeBytes += bytes.length;
    this.#dataCrc = crc32(bytes, this.#dataCrc);
    return bytes;
  }

  #take(): Buffer {
    const { buffer, byteOffset, length } = this.#records.buffer;
    this.#records.reset();
    return Buffer.from(buffer, byteOffset, length);
  }
}

function widened(span: { startNs: bigint; endNs: bigint } | undefined, timeNs: bigint) {
  if (!span) return { startNs: timeNs, endNs: timeNs };
  if (timeNs < span.startNs) span.startNs = timeNs;
  if (timeNs > span.endNs) span.endNs = timeNs;
  return span;
}
