import { inspect, isDeepStrictEqual } from 'node:util';
import { MESSAGES } from '../../kernel/mavlink/dialect.js';
import { parseFrame } from '../../kernel/mavlink/frame.js';
import { FRAMES_TOPIC } from '../../record/format.js';
import { describeSeal } from '../../record/seal-report.js';
import { valueOf } from './comparison.js';
import type { Counts, Difference, SpelledRecord, ReplayResult } from './result.js';

/** Room for a whole frame in hex. */
const MAX_LINE_CHARACTERS = 700;
const MAX_PATH_DEPTH = 16;

/** The result as a person reads it, without a final newline. The first line is the verdict. */
export function describeReplay(result: ReplayResult): string {
  const { verdict, counts, difference, obstacle, otherKernel, seal } = result;
  const lines = difference ? describeDifference(difference) : [];
  if (obstacle) lines.push(`${counts.records > 0 ? 'Stopped' : 'Not replayed'}: ${obstacle}.`);
  if (counts.records > 0)
    lines.push(`${difference || obstacle ? 'Before that, all' : 'All'} ${describeCounts(counts)}.`);
  if (otherKernel) {
    lines.push(
      `Recorded by another kernel version: ${otherKernel.recorded}. This one is ${otherKernel.running}.`,
    );
    if (verdict === 'inconclusive')
      lines.push('Replay it with that version. `baudguard verify` judges it with any.');
  }
  if (result.kernelFaulted)
    lines.push('The kernel had an internal error in this run, on input that the log lacks.');
  if (counts.signedFrames > 0) {
    lines.push(
      `The record holds no MAVLink signatures, so those of ${counts.signedFrames} frames were not compared.`,
    );
  }
  if (result.monitor) lines.push('It was recorded under --monitor, so these decisions were not enforced.');
  if (result.truncated) lines.push('The log is cut at its end. Only what survives was replayed.');
  if (seal.status === 'broken') lines.push(`This is not the log that was recorded: ${describeSeal(seal)}.`);
  return [`Replay: ${verdict.toUpperCase()}`, ...lines.map((line) => `  ${printable(line)}`)].join('\n');
}

function describeCounts({ records, cycles, framesIn, framesOut, flowRecords }: Counts): string {
  const flows = flowRecords > 0 ? `${flowRecords} changes of flows, ` : '';
  return `${records} records came out the same: ${cycles} cycles, ${flows}${framesIn} frames in and ${framesOut} out`;
}

function describeDifference({ afterCycle, recorded, replayed }: Difference): string[] {
  const timeNs = Math.min(recorded?.timeNs ?? Infinity, replayed?.timeNs ?? Infinity);
  const cycle =
    afterCycle === undefined ? 'before any cycle was decided' : `after the decision of cycle ${afterCycle}`;
  const where = `The first difference is at ${(timeNs / 1e9).toFixed(6)} s, ${cycle}`;
  if (!recorded || recorded.topic !== replayed?.topic || recorded.timeNs !== replayed.timeNs) {
    return [`${where}:`, `  recorded: ${describeEntry(recorded)}`, `  replayed: ${describeEntry(replayed)}`];
  }
  const { path, values } = firstUnequal(valueOf(recorded), valueOf(replayed));
  const isFrame = recorded.topic === FRAMES_TOPIC && path.join() === 'hex';
  const what = isFrame ? describeFrames(values) : `${recorded.topic} ${path.join('.')}`.trim();
  const [first, second] = values.map(spell);
  return [`${where}, in ${what}:`, `  recorded: ${first}`, `  replayed: ${second}`];
}

function describeEntry(entry: SpelledRecord | undefined): string {
  return entry ? `${entry.topic} at ${entry.timeNs} ns ${entry.json}` : 'nothing';
}

function describeFrames(values: unknown[]): string {
  const [recorded, replayed] = [Buffer.from(String(values[0]), 'hex'), Buffer.from(String(values[1]), 'hex')];
  let byte = 0;
  while (byte < recorded.length && recorded[byte] === replayed[byte]) byte++;
  const { messageId } = parseFrame(recorded);
  return `byte ${byte} of a frame (${MESSAGES.get(messageId)?.MSG_NAME ?? `message ${messageId}`})`;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** The first field in which two values differ, and both values of it. */
function firstUnequal(a: unknown, b: unknown, path: string[] = []): { path: string[]; values: unknown[] } {
  if (!isObject(a) || !isObject(b) || path.length >= MAX_PATH_DEPTH) return { path, values: [a, b] };
  const key = [...Object.keys(a), ...Object.keys(b)].find((each) => !isDeepStrictEqual(a[each], b[each]));
  return key === undefined ? { path, values: [a, b] } : firstUnequal(a[key], b[key], [...path, key]);
}

/** A file's objects may be nested too deeply to print. */
function spell(value: unknown): string {
  if (value === undefined) return 'nothing';
  return isObject(value) ? inspect(value, { breakLength: Infinity }) : JSON.stringify(value);
}

/** A log's text must not steer the terminal. */
function printable(line: string): string {
  const short = line.length > MAX_LINE_CHARACTERS ? `${line.slice(0, MAX_LINE_CHARACTERS)}…` : line;
  return short.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');
}
