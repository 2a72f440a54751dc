import { crc32 } from 'node:zlib';
import { McapChunkBuilder, McapRecordBuilder, Opcode } from '@mcap/core';
import type { Channel, ChunkIndex, Schema, Statistics, SummaryOffset } from '@mcap/core';
import { LIBRARY } from './format.js';
import type { Zstd } from './zstd.js';

export interface JsonChannel {
  topic: string;
  schemaName: string;
  jsonSchema: object;
}

/** The footer's CRC field, which the summary's CRC stops short of. */
const CRC_BYTES = 4;

/**
 * An indexed MCAP file of JSON channels, whose caller says when a chunk ends. The library's own
 * `McapWriter` can't be flushed, and corrupts the file if a call is not awaited.
 */
export class McapWriter {
  readonly #append: (bytes: Uint8Array) => void;
  readonly #zstd: Zstd;
  /** Records on their way to `#append`. */
  readonly #records = new McapRecordBuilder();
  readonly #chunk = new McapChunkBuilder({ useMessageIndex: true });
  readonly #schemas: Schema[] = [];
  readonly #channels = new Map<string, Channel>();
  /** Kept in their written form, which is the smallest. */
  readonly #chunkIndexes = new McapRecordBuilder();
  readonly #statistics: Statistics;
  #sizeBytes = 0;
  #dataCrc = 0;

  /** Nothing reaches `append` before the first `endChunk`, which also carries the schemas and channels. */
  constructor(append: (bytes: Uint8Array) => void, channels: readonly JsonChannel[], zstd: Zstd) {
    this.#append = append;
    this.#zstd = zstd;
    this.#records.writeMagic();
    this.#records.writeHeader({ profile: '', library: LIBRARY });
    for (const channel of channels) this.#declare(channel);
    this.#statistics = {
      messageCount: 0n,
      schemaCount: channels.length,
      channelCount: channels.length,
      attachmentCount: 0,
      metadataCount: 0,
      chunkCount: 0,
      messageStartTime: 0n,
      messageEndTime: 0n,
      channelMessageCounts: new Map(),
    };
  }

  get sizeBytes(): number {
    return this.#sizeBytes;
  }

  /** The size of the open chunk, before compression. */
  get pendingBytes(): number {
    return this.#chunk.byteLength;
  }

  add(topic: string, timeNs: bigint, json: string): void {
    const channel = this.#channels.get(topic);
    if (!channel) throw new Error(`${topic} is not a topic of the record`);
    const data = Buffer.from(json);
    this.#chunk.addMessage({
      channelId: channel.id,
      sequence: 0,
      logTime: timeNs,
      publishTime: timeNs,
      data,
    });
  }

  /** Appends the open chunk and its message indexes, in one call. */
  endChunk(): void {
    if (this.#chunk.numMessages === 0) return;
    this.#chunkIndexes.writeChunkIndex(this.#writeChunk());
    this.#countChunk();
    this.#chunk.reset();
    this.#flush();
  }

  /** Appends the last chunk, the summary and the footer. */
  end(): void {
    this.endChunk();
    this.#records.writeDataEnd({ dataSectionCrc: this.#dataCrc });
    const dataEnd = this.#takeRecords();
    const summary = this.#summary(this.#sizeBytes + dataEnd.length);
    this.#records.writeMagic();
    this.#append(Buffer.concat([dataEnd, summary, this.#takeRecords()]));
  }

  #declare({ topic, schemaName, jsonSchema }: JsonChannel): void {
    const id = this.#schemas.length + 1;
    const data = Buffer.from(JSON.stringify(jsonSchema));
    const schema = { id, name: schemaName, encoding: 'jsonschema', data };
    const channel = { id, schemaId: id, topic, messageEncoding: 'json', metadata: new Map<string, string>() };
    this.#schemas.push(schema);
    this.#channels.set(topic, channel);
    this.#chunk.addSchema(schema);
    this.#chunk.addChannel(channel);
  }

  #writeChunk(): ChunkIndex {
    const position = () => BigInt(this.#sizeBytes + this.#records.length);
    const plain = this.#chunk.buffer;
    const records = this.#zstd.compress(plain);
    const description = {
      messageStartTime: this.#chunk.messageStartTime,
      messageEndTime: this.#chunk.messageEndTime,
      uncompressedSize: BigInt(plain.length),
      compression: 'zstd',
    };
    const chunkStartOffset = position();
    const chunkLength = this.#records.writeChunk({ ...description, uncompressedCrc: crc32(plain), records });
    const messageIndexOffsets = new Map<number, bigint>();
    for (const index of this.#chunk.indices) {
      if (index.records.length === 0) continue;
      messageIndexOffsets.set(index.channelId, position());
      this.#records.writeMessageIndex(index);
    }
    return {
      ...description,
      chunkStartOffset,
      chunkLength,
      messageIndexOffsets,
      messageIndexLength: position() - chunkStartOffset - chunkLength,
      compressedSize: BigInt(records.length),
    };
  }

  #countChunk(): void {
    const total = this.#statistics;
    const { messageStartTime, messageEndTime, numMessages, indices } = this.#chunk;
    if (total.chunkCount === 0 || messageStartTime < total.messageStartTime) {
      total.messageStartTime = messageStartTime;
    }
    if (messageEndTime > total.messageEndTime) total.messageEndTime = messageEndTime;
    total.chunkCount++;
    total.messageCount += BigInt(numMessages);
    for (const { channelId, records } of indices) {
      const before = total.channelMessageCounts.get(channelId) ?? 0n;
      total.channelMessageCounts.set(channelId, before + BigInt(records.length));
    }
  }

  /** The summary, its offsets and the footer, for a summary that starts at `startOffset` in the file. */
  #summary(startOffset: number): Uint8Array {
    const records = this.#records;
    const groups: [Opcode, Uint8Array][] = [];
    for (const schema of this.#schemas) records.writeSchema(schema);
    groups.push([Opcode.SCHEMA, this.#takeRecords()]);
    for (const channel of this.#channels.values()) records.writeChannel(channel);
    groups.push([Opcode.CHANNEL, this.#takeRecords()]);
    records.writeStatistics(this.#statistics);
    groups.push([Opcode.STATISTICS, this.#takeRecords()]);
    groups.push([Opcode.CHUNK_INDEX, this.#chunkIndexes.buffer]);

    let groupStart = BigInt(startOffset);
    for (const [groupOpcode, bytes] of groups) {
      const offset: SummaryOffset = { groupOpcode, groupStart, groupLength: BigInt(bytes.length) };
      records.writeSummaryOffset(offset);
      groupStart += offset.groupLength;
    }
    records.writeFooter({ summaryStart: BigInt(startOffset), summaryOffsetStart: groupStart, summaryCrc: 0 });

    const summary = Buffer.concat([...groups.map(([, bytes]) => bytes), this.#takeRecords()]);
    summary.writeUInt32LE(crc32(summary.subarray(0, -CRC_BYTES)), summary.length - CRC_BYTES);
    return summary;
  }

  #flush(): void {
    const bytes = this.#takeRecords();
    this.#append(bytes);
    this.#sizeBytes += bytes.length;
    this.#dataCrc = crc32(bytes, this.#dataCrc);
  }

  #takeRecords(): Uint8Array {
    const bytes = this.#records.buffer;
    this.#records.reset();
    return bytes;
  }
}
