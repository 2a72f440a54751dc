// npm run fuzz -- LOG... [--seed N] [--cases N]
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Command } from 'commander';
import { runProgram, wholeNumber } from '../../hil/lockstep/command-line.js';
import { Watchdog } from '../watchdog.js';
import { readSample, runCase } from './cases.js';

const MAX_MEMORY_MB = 600;

const program = new Command('npm run fuzz --')
  .description('Feeds seeded mutations of sound logs to the splitter and to every reader.')
  .argument('<log...>', 'tlog, ULog, DataFlash or MCAP files')
  .option('--seed <number>', 'of the first case', wholeNumber(0, 2 ** 31), 1)
  .option('--cases <number>', 'for each log', wholeNumber(1, 1e9), 200);

const peakMemoryMb = () => Math.round(process.resourceUsage().maxRSS / 1000);

await runProgram(program, async ({ seed: first, cases }: { seed: number; cases: number }) => {
  const folder = await mkdtemp(join(tmpdir(), 'baudguard-fuzz-'));
  const watchdog = new Watchdog();
  let failures = 0;
  for (const log of program.args) {
    const sample = await readSample(log);
    const counts = { read: 0, refused: 0 };
    let slowestMs = 0;
    for (let seed = first; seed < first + cases; seed++) {
      const again = `npm run fuzz -- ${log} --seed ${seed} --cases 1`;
      const path = join(folder, `${seed}-${basename(log)}`);
      watchdog.begin(again);
      const startMs = performance.now();
      try {
        counts[await runCase(sample, seed, path)]++;
        await rm(path);
      } catch (error) {
        failures++;
        console.error(`FAILED on ${path}: ${again}\n`, error);
      }
      slowestMs = Math.max(slowestMs, Math.round(performance.now() - startMs));
      if (peakMemoryMb() > MAX_MEMORY_MB) throw new Error(`over ${MAX_MEMORY_MB} MB of memory: ${again}`);
    }
    console.log(`${log}: ${counts.read} read, ${counts.refused} refused; the slowest took ${slowestMs} ms`);
  }
  console.log(`${failures} failures. Peak memory: ${peakMemoryMb()} MB.`);
  if (failures === 0) await rm(folder, { recursive: true });
  return failures === 0 ? 0 : 1;
});
