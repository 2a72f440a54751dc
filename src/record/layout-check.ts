import { Opcode } from '@mcap/core';
import { HEADER } from './format.js';
import { lossNotedBy } from './loss.js';
import { McapLayout } from './mcap-layout.js';
import { DamageError, MAGIC, opcodeOf, parsing } from './mcap-records.js';
import type { ScannedRecord } from './mcap-scan.js';

/** Checks that every byte around a file's chunks is the one that our writer puts there. */
export class LayoutCheck {
  readonly #layout = new McapLayout();
  /** What must come before the next chunk or the end of the data. */
  #due = this.#layout.start(HEADER).subarray(MAGIC.length);
  #part = 'the header';

  /** What is wrong with the next record of the file. After one misfit, the rest can't be judged. */
  misfitOf({ bytes, chunk }: ScannedRecord): string | undefined {
    try {
      if (this.#due.length === 0 && chunk) {
        this.#due = parsing(() => this.#layout.chunk(chunk));
        this.#part = "a chunk's heading or index";
      } else if (this.#due.length === 0 && lossNotedBy(bytes)) {
        this.#due = this.#layout.metadata(bytes);
      } else if (this.#due.length === 0) {
        if (opcodeOf(bytes) !== Opcode.DATA_END) return 'a record stands outside the chunks';
        this.#due = this.#layout.end();
        this.#part = 'the summary';
      }
    } catch (error) {
      if (error instanceof DamageError) return error.message;
      throw error;
    }
    if (!bytes.equals(this.#due.subarray(0, bytes.length)))
      return `${this.#part} does not fit what was signed`;
    this.#due = this.#due.subarray(bytes.length);
    return undefined;
  }
}
