import type { Emit, RecordParser } from './entry.js';

/** Cuts blocks of bytes into a format's records, and gets past damage. It holds one record at most. */
export class RecordCutter {
  readonly #parser: RecordParser;
  readonly #emit: Emit;
  #pending: Buffer = Buffer.alloc(0);
  /** Of the first pending byte. */
  #offset = 0;
  /** Where the last good record ended. */
  #goodUntil = 0;
  readonly #damage = { places: 0, bytes: 0, firstOffset: 0 };

  constructor(parser: RecordParser, emit: Emit) {
    this.#parser = parser;
    this.#emit = emit;
  }

  push(block: Buffer): void {
    this.#cut(Buffer.concat([this.#pending, block]), false);
  }

  end(): void {
    this.#cut(this.#pending, true);
    this.#parser.end();
    const { places, bytes, firstOffset } = this.#damage;
    if (places > 0) {
      const where = places === 1 ? 'at' : `in ${places} places, the first at`;
      this.#warn(`${bytes} damaged bytes were skipped ${where} byte ${firstOffset}`);
    }
    if (this.#goodUntil < this.#offset) {
      this.#warn(`the log is cut short after byte ${this.#goodUntil}; everything before the cut was read`);
    }
  }

  #cut(bytes: Buffer, isLast: boolean): void {
    let start = 0;
    while (start < bytes.length) {
      const offset = this.#offset + start;
      const length = this.#parser.take(bytes, start, offset === this.#goodUntil);
      if (length === 'incomplete' && !isLast) break;
      if (typeof length !== 'number') {
        // At the end too: a damaged length may claim the good records behind it.
        start++;
        continue;
      }
      if (offset > this.#goodUntil) {
        if (this.#damage.places++ === 0) this.#damage.firstOffset = this.#goodUntil;
        this.#damage.bytes += offset - this.#goodUntil;
      }
      this.#goodUntil = offset + length;
      start += length;
    }
    this.#offset += start;
    this.#pending = bytes.subarray(start);
  }

  #warn(message: string): void {
    this.#emit({ type: 'warning', message });
  }
}
