import { McapRecordBuilder } from '@mcap/core';
import { HEADER, SEAL_TOPIC } from './format.js';
import type { IndexShelf } from './index-shelf.js';
import { McapLayout } from './mcap-layout.js';
import type { Sealer } from './seal.js';
import type { Zstd } from './zstd.js';

export interface JsonChannel {
  topic: string;
  schemaName: string;
  jsonSchema: string;
}

/**
 * An indexed MCAP file of JSON channels, whose caller says when a chunk ends. The `McapWriter` of @mcap/core 2.2
 * has no flush: it ends a chunk by size alone, so never at a seal or between two cycles. On a two-minute flight its
 * 32 kB chunks held a record back for 1.9 s once the autopilot fell silent. With 8 kB chunks that was 0.6 s, but the
 * file was a third larger than ours, and without chunks it wrote nothing until the end.
 */
export class McapWriter {
  readonly #append: (bytes: Uint8Array) => void;
  readonly #zstd: Zstd;
  readonly #sealer: Sealer | undefined;
  readonly #layout: McapLayout;
  /** The records of the open chunk. */
  readonly #chunk = new McapRecordBuilder();
  readonly #channelIds = new Map<string, number>();
  #chunkCount = 0;
  #latestNs = 0n;

  /** Nothing reaches `append` before the first `endChunk`, which also carries the schemas and channels. */
  constructor(
    append: (bytes: Uint8Array) => void,
    channels: readonly JsonChannel[],
    zstd: Zstd,
    sealer?: Sealer,
    shelf?: IndexShelf,
  ) {
    this.#layout = new McapLayout(shelf);
    this.#append = append;
    this.#zstd = zstd;
    this.#sealer = sealer;
    for (const channel of channels) this.#declare(channel);
  }

  get sizeBytes(): number {
    return this.#layout.sizeBytes;
  }

  /** The size of the open chunk, before compression. */
  get pendingBytes(): number {
    return this.#chunk.length;
  }

  add(topic: string, timeNs: bigint, json: string): void {
    const channelId = this.#channelIds.get(topic);
    if (channelId === undefined) throw new Error(`${topic} is not a topic of the record`);
    const data = Buffer.from(json);
    this.#chunk.writeMessage({ channelId, sequence: 0, logTime: timeNs, publishTime: timeNs, data });
    if (timeNs > this.#latestNs) this.#latestNs = timeNs;
  }

  /** Appends the open chunk and its message indexes, in one call. */
  endChunk(): void {
    if (this.#chunk.length > 0) this.#appendChunk(false);
  }

  /** Appends the last chunk, the summary and the footer. */
  end(): void {
    if (this.#sealer) this.#appendChunk(true);
    else this.endChunk();
    this.#append(this.#layout.end());
  }

  #declare({ topic, schemaName, jsonSchema }: JsonChannel): void {
    const id = this.#channelIds.size + 1;
    const data = Buffer.from(jsonSchema);
    this.#channelIds.set(topic, id);
    this.#chunk.writeSchema({ id, name: schemaName, encoding: 'jsonschema', data });
    this.#chunk.writeChannel({ id, schemaId: id, topic, messageEncoding: 'json', metadata: new Map() });
  }

  #appendChunk(closes: boolean): void {
    if (this.#sealer) this.add(SEAL_TOPIC, this.#latestNs, this.#sealer.unsigned(this.#chunkCount, closes));
    const plain = Buffer.from(this.#chunk.buffer);
    this.#chunk.reset();
    const digest = this.#sealer?.sign(plain);
    const start = this.#chunkCount === 0 ? [this.#layout.start(HEADER)] : [];
    const chunk = this.#layout.chunk({ plain, stored: this.#zstd.compress(plain), compression: 'zstd' });
    this.#append(Buffer.concat([...start, chunk]));
    this.#chunkCount++;
    // Only now: the next file must not go on from a chunk that never reached the disk.
    if (digest) this.#sealer?.extendChain(digest);
  }
}
