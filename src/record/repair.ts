import { Opcode } from '@mcap/core';
import { UsageError } from '../schema/usage-error.js';
import { LOSS_RECORDS } from './loss.js';
import type { Loss } from './loss.js';
import { McapLayout } from './mcap-layout.js';
import * as mcap from './mcap-records.js';
import { scanMcap } from './mcap-scan.js';
import type { ScannedRecord } from './mcap-scan.js';
import { loadZstd } from './zstd.js';
import type { Zstd } from './zstd.js';

const NEW_CHUNK_BYTES = 1 << 20;

/**
 * The bytes of a whole, indexed MCAP file with every readable chunk of `path`, unchanged. So the seals
 * still check. A cut or damage is noted in it. Throws a `UsageError` if `path` can't be read.
 */
export async function* repairedMcap(
  path: string,
  cut: 'cut' | 'open' = 'cut',
): AsyncGenerator<Uint8Array, void> {
  const repair = new Repair(await loadZstd());
  let isFirstDamage = true;
  try {
    for await (const found of scanMcap(path)) {
      if (found.type === 'record') yield* repair.take(found);
      else if (found.type === 'damage') yield* repair.note('damage');
      else if (!found.hasClosingBytes) yield* repair.note(cut);
      if (found.type !== 'damage' || !isFirstDamage) continue;
      isFirstDamage = false;
      for await (const declaration of declarationsInSummary(path)) yield* repair.restore(declaration);
    }
    yield* repair.end();
  } catch (error) {
    if (!(error instanceof mcap.DamageError)) throw error;
    throw new UsageError(`cannot repair ${path}: ${error.message}`);
  }
}

const isDeclaration = (opcode: Opcode) => opcode === Opcode.SCHEMA || opcode === Opcode.CHANNEL;

/** A damaged chunk takes its schemas and channels with it, and no reader can use a later chunk without them. */
async function* declarationsInSummary(path: string): AsyncGenerator<Buffer, void> {
  let isInSummary = false;
  for await (const found of scanMcap(path)) {
    if (found.type !== 'record') continue;
    const opcode = mcap.opcodeOf(found.bytes);
    isInSummary ||= opcode === Opcode.DATA_END;
    if (isInSummary && isDeclaration(opcode)) yield found.bytes;
  }
}

class Repair {
  readonly #zstd: Zstd;
  readonly #layout = new McapLayout();
  /** Records from outside the chunks, where an index can't reach them. */
  #loose: Buffer[] = [];
  #looseBytes = 0;
  /** The summary repeats the schemas and channels. */
  #isInSummary = false;

  constructor(zstd: Zstd) {
    this.#zstd = zstd;
  }

  *take({ bytes, chunk }: ScannedRecord): Generator<Uint8Array> {
    const opcode = mcap.opcodeOf(bytes);
    yield* this.#start(opcode === Opcode.HEADER ? bytes : undefined);
    if (chunk) {
      yield* this.#gatherLoose();
      yield mcap.parsing(() => this.#layout.chunk(chunk));
    } else if (opcode === Opcode.MESSAGE || (isDeclaration(opcode) && !this.#isInSummary)) {
      yield* this.#addLoose(bytes);
    } else if (opcode === Opcode.METADATA) {
      yield* this.#gatherLoose();
      yield mcap.parsing(() => this.#layout.metadata(bytes));
    } else if (opcode === Opcode.DATA_END || opcode === Opcode.STATISTICS) {
      this.#isInSummary = true;
    }
  }

  *note(loss: Loss): Generator<Uint8Array> {
    yield* this.#start(undefined);
    yield* this.#gatherLoose();
    yield this.#layout.metadata(LOSS_RECORDS[loss]);
  }

  /** Adds a schema or a channel, unless the copy has it already. */
  *restore(declaration: Buffer): Generator<Uint8Array> {
    if (!mcap.parsing(() => this.#layout.declares(declaration))) yield* this.#addLoose(declaration);
  }

  *end(): Generator<Uint8Array> {
    yield* this.#start(undefined);
    yield* this.#gatherLoose();
    yield this.#layout.end();
  }

  *#start(header: Buffer | undefined): Generator<Uint8Array> {
    if (this.#layout.sizeBytes > 0) return;
    yield this.#layout.start(
      header ? mcap.parsing(() => mcap.parseHeader(header)) : { profile: '', library: '' },
    );
  }

  *#addLoose(record: Buffer): Generator<Uint8Array> {
    this.#loose.push(record);
    this.#looseBytes += record.length;
    if (this.#looseBytes >= NEW_CHUNK_BYTES) yield* this.#gatherLoose();
  }

  *#gatherLoose(): Generator<Uint8Array> {
    if (this.#loose.length === 0) return;
    const plain = Buffer.concat(this.#loose);
    this.#loose = [];
    this.#looseBytes = 0;
    yield mcap.parsing(() =>
      this.#layout.chunk({ plain, stored: this.#zstd.compress(plain), compression: 'zstd' }),
    );
  }
}
