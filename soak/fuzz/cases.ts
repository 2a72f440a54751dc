import { readFile, writeFile } from 'node:fs/promises';
import { formatOf, type LogFormat } from '../../src/tools/flight-logs/formats.js';
import { readMcap } from '../../src/record/mcap-reader.js';
import type { LogMessage } from '../../src/record/message.js';
import { loadZstd } from '../../src/record/zstd.js';
import { UsageError } from '../../src/schema/usage-error.js';
import { Dice } from '../dice.js';
import { withOddFrames, withOddMessages, withSpoiltBytes } from './mutate.js';
import { analyze, MCAP_READERS, split } from './readers.js';

/** Enough for a ULog's definitions and some seconds of flight. */
const SAMPLE_BYTES = 200_000;
const SAMPLE_MESSAGES = 1500;

const zstd = await loadZstd();

/** The start of a sound log, from which cases are made. */
export interface Sample {
  format: LogFormat;
  bytes: Buffer;
  messages: LogMessage[];
}

export async function readSample(path: string): Promise<Sample> {
  const bytes = await readFile(path);
  const format = await formatOf(path, bytes.length);
  if (format !== 'mcap') return { format, bytes: bytes.subarray(0, SAMPLE_BYTES), messages: [] };
  const messages = [];
  for await (const event of readMcap(path)) if (event.type === 'messages') messages.push(...event.messages);
  return { format, bytes, messages: messages.slice(0, SAMPLE_MESSAGES) };
}

function spoilt({ format, bytes, messages }: Sample, dice: Dice): Buffer {
  if (format === 'mcap' && dice.chance(0.75)) return withOddMessages(messages, zstd, dice);
  if (format === 'tlog' && dice.chance(0.5)) return withOddFrames(bytes, dice);
  return withSpoiltBytes(bytes, dice);
}

/** Spoils the sample as the seed says, saves it at `path`, and has it read. Rejects if a reader fails. */
export async function runCase(sample: Sample, seed: number, path: string): Promise<'read' | 'refused'> {
  const dice = new Dice(seed);
  const bytes = spoilt(sample, dice);
  await writeFile(path, bytes);
  if (sample.format === 'tlog') split(bytes, dice);
  try {
    await (sample.format === 'mcap' ? dice.pick(MCAP_READERS) : analyze)(path);
    return 'read';
  } catch (error) {
    if (error instanceof UsageError) return 'refused';
    throw error;
  }
}
