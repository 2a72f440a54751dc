// A sealed log, and the means of someone who edits one with care: every CRC and index comes out right.
import { createPublicKey, generateKeyPairSync } from 'node:crypto';
import type { KeyObject } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { FlightLog } from '../../src/record/flight-log.js';
import { HEADER } from '../../src/record/format.js';
import { McapLayout } from '../../src/record/mcap-layout.js';
import type { ReadOptions } from '../../src/record/mcap-reader.js';
import { scanMcap } from '../../src/record/mcap-scan.js';
import { loadZstd } from '../../src/record/zstd.js';
import { cycles, recordOptions, scanBack } from './flight.js';
import { chunkSpans } from './library-reader.js';

const zstd = await loadZstd();

export const newKey = () => generateKeyPairSync('ed25519').privateKey;

/** An opening, four chunks of eight cycles and a closing seal. */
export async function sealedSample(key: KeyObject = newKey(), config: object = {}) {
  const log = await FlightLog.open({ ...recordOptions(config), key });
  for (const record of cycles(32)) log.write(record);
  await log.close();
  const { path } = log;
  const bytes = readFileSync(path);
  const plains = [];
  for await (const found of scanMcap(path))
    if (found.type === 'record' && found.chunk) plains.push(found.chunk.plain);
  const read = (altered: Uint8Array, options?: ReadOptions) => {
    writeFileSync(path, altered);
    return scanBack(path, options);
  };
  return { path, bytes, plains, spans: await chunkSpans(bytes), read, publicKey: createPublicKey(key) };
}

/** A well-formed file of these chunks. */
export function fileOf(plains: Buffer[], header = HEADER): Buffer {
  const layout = new McapLayout();
  const start = layout.start(header);
  const chunks = plains.map((plain) =>
    layout.chunk({ plain, stored: zstd.compress(plain), compression: 'zstd' }),
  );
  return Buffer.concat([start, ...chunks, layout.end()]);
}

/** Replaces the first `text` with another of the same length. */
export function edited(bytes: Buffer, text: string, other: string): Buffer {
  const copy = Buffer.from(bytes);
  copy.write(other, bytes.indexOf(text));
  return copy;
}
