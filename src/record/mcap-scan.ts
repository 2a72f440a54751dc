import { crc32 } from 'node:zlib';
import { Opcode } from '@mcap/core';
import { UsageError } from '../schema/usage-error.js';
import { errorText } from './error-text.js';
import { FileWindow } from './file-window.js';
import * as mcap from './mcap-records.js';
import { loadZstd } from './zstd.js';
import type { Zstd } from './zstd.js';

const { MAGIC } = mcap;
/** Each search for the next chunk costs time, and a file this broken has nothing more to tell. */
const MAX_DAMAGED_PLACES = 100;

/** Something inside the file is wrong, and records may be missing here. Reading goes on. */
export interface Damage {
  type: 'damage';
  offset: number;
  reason: string;
}

/** A whole record of the file's top level. */
export interface ScannedRecord {
  type: 'record';
  offset: number;
  bytes: Buffer;
  chunk?: mcap.Chunk;
}

type ScanEvent = ScannedRecord | Damage | { type: 'end'; hasClosingBytes: boolean; sha256: string };

/** The records of an MCAP file that is whole, cut or damaged. Throws a `UsageError` if it is not MCAP. */
export async function* scanMcap(path: string): AsyncGenerator<ScanEvent, void> {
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
  /** The CRC so far of the data section, then of the summary. Undefined once damage has been skipped. */
  #sectionCrc: number | undefined = crc32(MAGIC);
  /** How far the bytes that were needed for the current record reach. */
  #neededUntil = 0;
  #isInSummary = false;
  #isFinished = false;

  constructor(file: FileWindow, zstd: Zstd, contentBytes: number) {
    this.#file = file;
    this.#zstd = zstd;
    this.#contentBytes = contentBytes;
  }

  async *events(): AsyncGenerator<ScanEvent, void> {
    const file = this.#file;
    const endsWithMagic = await this.#endsWithMagic();
    for (let damagedPlaces = 0; !this.#isFinished && damagedPlaces < MAX_DAMAGED_PLACES;) {
      const offset = file.offset;
      try {
        yield await this.#next();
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
    yield { type: 'end', hasClosingBytes: endsWithMagic, sha256: await file.sha256() };
  }

  async #endsWithMagic(): Promise<boolean> {
    const offset = this.#contentBytes - MAGIC.length;
    return offset > 0 && MAGIC.equals(await this.#file.readAt(offset, MAGIC.length));
  }

  async #skipToNextChunk(): Promise<boolean> {
    this.#sectionCrc = undefined;
    this.#file.skip((await this.#file.peek(1)).length);
    return this.#file.seek(mcap.findChunk, mcap.HEAD_BYTES);
  }

  async #next(): Promise<ScannedRecord> {
    const offset = this.#file.offset;
    this.#neededUntil = offset + mcap.HEAD_BYTES;
    const head = await this.#file.peek(mcap.HEAD_BYTES);
    const bytes = await this.#need(mcap.parsing(() => mcap.recordBytes(head)));
    const opcode = mcap.opcodeOf(bytes);
    const chunk = opcode === Opcode.CHUNK ? mcap.parsing(() => mcap.openChunk(bytes, this.#zstd)) : undefined;
    // Zeros at the end may stand for bytes that never arrived. An index can be done without, and no CRC
    // would show them in a header or in a message outside a chunk.
    const isIndex = this.#isInSummary || opcode === Opcode.MESSAGE_INDEX || opcode === Opcode.DATA_END;
    const isUnchecked = opcode === Opcode.HEADER || opcode === Opcode.MESSAGE;
    if ((isIndex || isUnchecked) && this.#neededUntil > this.#contentBytes) {
      throw new mcap.DamageError('a record runs into zeros');
    }
    this.#isInSummary ||= opcode === Opcode.DATA_END;
    if (opcode === Opcode.FOOTER) await this.#finish(bytes);
    else this.#sum(bytes);
    this.#file.skip(bytes.length);
    return { type: 'record', offset, bytes, chunk };
  }

  async #need(count: number): Promise<Buffer> {
    this.#neededUntil = this.#file.offset + count;
    if (this.#neededUntil > this.#file.sizeBytes) throw new mcap.DamageError('a record runs past the end');
    return this.#file.peek(count);
  }

  #sum(record: Buffer): void {
    if (this.#sectionCrc === undefined) return;
    if (mcap.opcodeOf(record) === Opcode.DATA_END) {
      mcap.checkCrc(record.readUInt32LE(mcap.PREFIX_BYTES), this.#sectionCrc, 'the data section');
      this.#sectionCrc = 0;
    } else {
      this.#sectionCrc = crc32(record, this.#sectionCrc);
    }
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
