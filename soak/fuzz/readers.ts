// What reads each kind of input. A reader may refuse a file with a UsageError, and may throw nothing else.
import assert from 'node:assert/strict';
import { analyzeFile } from '../../src/tools/analysis/analyze.js';
import { csvOf } from '../../src/tools/export/csv.js';
import { tlogOf } from '../../src/tools/export/tlog.js';
import { Splitter } from '../../src/kernel/mavlink/splitter.js';
import { repairedMcap } from '../../src/record/repair.js';
import { describeReplay } from '../../src/tools/replay/describe.js';
import { replayLog } from '../../src/tools/replay/replay.js';
import { FlightSummary } from '../../src/tools/report/summary.js';
import { reportPage } from '../../src/tools/report/page/page.js';
import { describeVerdict } from '../../src/verify/describe.js';
import { verifyLog } from '../../src/verify/verify.js';
import type { Dice } from '../dice.js';

const LONGEST_FRAME_BYTES = 280;

export type Reader = (path: string) => Promise<unknown>;

const drained = (partsOf: (path: string) => AsyncIterable<{ length: number }>) => async (path: string) => {
  let length = 0;
  for await (const part of partsOf(path)) length += part.length;
  return length;
};

export const analyze: Reader = (path) => analyzeFile(path);

export const MCAP_READERS: readonly Reader[] = [
  analyze,
  async (path) => describeVerdict(await verifyLog(path)),
  async (path) => describeReplay(await replayLog(path)),
  async (path) => reportPage(await FlightSummary.read(path), await verifyLog(path), 'fuzzed'),
  drained(csvOf),
  drained(tlogOf),
  drained(repairedMcap),
];

/** Feeds the splitter in pieces. It must hold little, and account for every byte. */
export function split(bytes: Uint8Array, dice: Dice): void {
  const splitter = new Splitter();
  const frames = [];
  const longest = dice.pick([3, 100, 3000]);
  for (let start = 0; start < bytes.length;) {
    frames.push(...splitter.push(bytes.subarray(start, (start += 1 + dice.below(longest)))));
    assert.ok(splitter.pendingBytes <= 2 * LONGEST_FRAME_BYTES, 'the splitter holds over two frames');
  }
  frames.push(...splitter.flush());
  const framedBytes = frames.reduce((sum, { length }) => sum + length, 0);
  assert.equal(
    framedBytes + splitter.counts.garbageBytes,
    bytes.length,
    'the splitter lost or made up bytes',
  );
}
