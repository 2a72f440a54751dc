import { crc32 } from 'node:zlib';
import { MCAP_MAGIC, Opcode } from '@mcap/core';
import { UsageError } from '../schema/usage-error.js';
import { errorText } from './error-text.js';
import { FileWindow } from './file-window.js';
import * as mcap from './mcap-records.js';
import { loadZstd } from './zstd.js';
import type { Zstd } from './zstd.js';

const MAGIC = Buffer.from(MCAP_MAGIC);
/** Each search for the next chunk costs time, and a file this broken has nothing more to tell. */
const MAX_DAMAGED_PLACES = 100;

export interface LogMessage {
  topic: string;
  timeNs: bigint;
  data: Buffer;
}

export type ReadEvent =
  | { type: 'header'; library: string }
  /** The messages of one whole chunk, in the order written. */
  | { type: 'messages'; messages: LogMessage[] }
  /** Something inside the file is wrong, and messages may be missing here. Reading goes on. */
  | { type: 'damage'; offset: number; reason: string }
  /** Always the last event. `truncated`: the file stops before its closing bytes. */
  | { type: 'end'; truncated: boolean; sha256: string };

/**
 * Reads an MCAP file in one pass and in bounded memory, whether it is whole, cut or damaged. It needs no
 * index. Throws a `UsageError` if the file can't be read or is not MCAP.
 *
 * ```ts
 * for await (const event of readMcap(path)) if (event.type === 'messages') use(event.messages);
 * ```
 */
export async function* readMcap(path: string): AsyncGenerator<ReadEvent, void> {
  const zstd = await loadZstd();
  let file;
  try {
    file = await FileWindow.open(path);
    if (file.sizeBytes === 0) throw new UsageError('it is empty');
    if (!MAGIC.equals(await file.peek(MAGIC.length))) throw new UsageError('it is not an MCAP file');
    file.skip(MAGIC.length);
    yield* new Scan(file, zstd, await file.contentBytes()).events();
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${errorText(error)}`, { cause: error });
  } finally {
    await file?.close();
  }
}

class Scan {
  readonly #file: FileWindow;
  readonly #zstd: Zstd;
  /** Where the file's trailing zeros begin, or else its size. */
  readonly #contentBytes: number;
  readonly #topics = new Map<number, string>();
  /** The CRC so far of the data section, then of the summary. Undefined once damage has been skipped. */
  #sectionCrc: number | undefined = crc32(MAGIC);
  /** How far the bytes that were needed for the current record reach. */
  #neededUntil = 0;
  #isFinished = false;

  constructor(file: FileWindow, zstd: Zstd, contentBytes: number) {
    this.#file = file;
    this.#zstd = zstd;
    this.#contentBytes = contentBytes;
  }

  async *events(): AsyncGenerator<ReadEvent, void> {
    const file = this.#file;
    const endsWithMagic = await this.#endsWithMagic();
    for (let damagedPlaces = 0; !this.#isFinished && damagedPlaces < MAX_DAMAGED_PLACES;) {
      const offset = file.offset;
      try {
        const event = await this.#next();
        if (event) yield event;
      } catch (error) {
        if (!(error instanceof mcap.DamageError)) throw error;
        const ranOutOfBytes = this.#neededUntil > this.#contentBytes;
        const foundChunk = await this.#skipToNextChunk();
        const isCutEnd = ranOutOfBytes && !foundChunk && !endsWithMagic;
        if (!isCutEnd) yield { type: 'damage', offset, reason: error.message };
        if (!foundChunk) break;
        damagedPlaces++;
      }
    }
    yield { type: 'end', truncated: !endsWithMagic, sha256: await file.sha256() };
  }

  async #endsWithMagic(): Promise<boolean> {
    const offset = this.#contentBytes - MAGIC.length;
    return offset > 0 && MAGIC.equals(await this.#file.readAt(offset, MAGIC.length));
  }

  async #skipToNextChunk(): Promise<boolean> {
    this.#sectionCrc = undefined;
    this.#file.skip((await this.#file.peek(1)).length);
    return this.#file.seek(mcap.ZSTD_MARK.bytes, mcap.ZSTD_MARK.offset);
  }

  async #next(): Promise<ReadEvent | undefined> {
    this.#neededUntil = this.#file.offset + mcap.HEAD_BYTES;
    const head = await this.#file.peek(mcap.HEAD_BYTES);
    const record = await this.#need(mcap.parsing(() => mcap.recordBytes(head)));
    if (mcap.opcodeOf(record) === Opcode.FOOTER) {
      await this.#finish(record);
      return undefined;
    }
    const event = mcap.parsing(() => this.#interpret(record));
    if (this.#sectionCrc !== undefined) {
      this.#sectionCrc = mcap.opcodeOf(record) === Opcode.DATA_END ? 0 : crc32(record, this.#sectionCrc);
    }
    this.#file.skip(record.length);
    return event;
  }

  async #need(count: number): Promise<Buffer> {
    this.#neededUntil = this.#file.offset + count;
    if (this.#neededUntil > this.#file.sizeBytes) throw new mcap.DamageError('a record runs past the end');
    return this.#file.peek(count);
  }

  #interpret(record: Buffer): ReadEvent | undefined {
    switch (mcap.opcodeOf(record)) {
      case Opcode.HEADER:
        return { type: 'header', library: mcap.parseLibrary(record) };
      case Opcode.CHUNK:
        return { type: 'messages', messages: this.#messagesIn(mcap.openChunk(record, this.#zstd)) };
      case Opcode.CHANNEL:
      case Opcode.MESSAGE:
        return { type: 'messages', messages: this.#messagesIn(record) };
      case Opcode.DATA_END:
        if (this.#sectionCrc !== undefined) {
          mcap.checkCrc(record.readUInt32LE(mcap.PREFIX_BYTES), this.#sectionCrc, 'the data section');
        }
        return undefined;
      default:
        return undefined;
    }
  }

  #messagesIn(records: Buffer): LogMessage[] {
    const messages: LogMessage[] = [];
    for (let offset = 0; offset < records.length;) {
      const record = mcap.innerRecord(records, offset);
      offset += record.length;
      if (mcap.opcodeOf(record) === Opcode.CHANNEL) {
        const { id, topic } = mcap.parseChannel(record);
        this.#topics.set(id, topic);
      } else if (mcap.opcodeOf(record) === Opcode.MESSAGE) {
        const { channelId, timeNs, data } = mcap.parseMessage(record);
        const topic = this.#topics.get(channelId);
        if (topic === undefined) throw new mcap.DamageError('a message is on an undeclared channel');
        messages.push({ topic, timeNs, data });
      }
    }
    return messages;
  }

  async #finish(footer: Buffer): Promise<void> {
    const closing = await this.#need(footer.length + MAGIC.length);
    if (!MAGIC.equals(closing.subarray(footer.length))) throw new mcap.DamageError('wrong closing bytes');
    if (this.#neededUntil < this.#contentBytes) throw new mcap.DamageError('bytes follow the footer');
    if (this.#sectionCrc !== undefined) {
      const actual = crc32(footer.subarray(0, -4), this.#sectionCrc);
      mcap.checkCrc(footer.readUInt32LE(footer.length - 4), actual, 'the summary');
    }
    this.#isFinished = true;
  }
}
