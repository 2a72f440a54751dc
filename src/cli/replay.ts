import { describeReplay } from '../tools/replay/describe.js';
import { replayLog } from '../tools/replay/replay.js';
import { EXIT_CODES } from '../tools/replay/result.js';

/** `baudguard replay`. Resolves to the exit code. */
export async function runReplay(file: string): Promise<number> {
  const result = await replayLog(file);
  process.stdout.write(`${describeReplay(result)}\n`);
  return EXIT_CODES[result.verdict];
}
