// `npm run hil:gate`: the gate against real firmware, in lockstep.
// Each flight is flown twice: with every message and command of the dialect sent through the gate, with seeded fields,
// and without. Each frame of known-faults.ts goes through the gate and then round it, to show that it would do harm.
import { Command, Option } from 'commander';
import { type Autopilot, AUTOPILOTS } from '../firmware/firmware.js';
import { requireFirmware, runProgram, wholeNumber } from '../lockstep/command-line.js';
import { runAll } from '../lockstep/pool.js';
import { verifyRecords } from './record.js';
import { describeRow, type Outcome } from './rows.js';
import type { Trial } from './worker.js';

const PARTS: readonly Trial['part'][] = ['faults', 'hold', 'pilot'];

interface Flags {
  autopilot: Autopilot[];
  part: Trial['part'][];
  seed: number;
  draws: number;
  jobs: number;
}

async function conclude({ autopilot, part }: Trial, { rows, recordFile }: Outcome): Promise<boolean> {
  if (recordFile !== undefined) rows.push(await verifyRecords(recordFile));
  console.log([`${autopilot}, ${part}`, ...rows.map(describeRow)].join('\n'));
  return rows.every(({ ok }) => ok);
}

async function main({ autopilot: autopilots, part: parts, seed, draws, jobs }: Flags): Promise<number> {
  requireFirmware(autopilots);
  const trials = autopilots.flatMap((autopilot) => parts.map((part) => ({ autopilot, part, seed, draws })));
  const pool = { worker: new URL('worker.ts', import.meta.url), atOnce: jobs, isolated: true };
  const judged: Promise<boolean>[] = [];
  await runAll<Trial, Outcome>(trials, pool, (trial, answer) => {
    const notFlown = (found: string) => ({ rows: [{ what: 'not flown', found, ok: false }] });
    judged.push(conclude(trial, 'error' in answer ? notFlown(answer.error) : answer.result));
  });
  return (await Promise.all(judged)).every(Boolean) ? 0 : 1;
}

await runProgram(
  new Command('npm run hil:gate --')
    .description('Send every message and command through the gate to PX4 and ArduCopter SITL.')
    .addOption(new Option('--autopilot <name...>', 'firmware').choices(AUTOPILOTS).default(AUTOPILOTS))
    .addOption(
      new Option('--part <name...>', 'the known faults, or a situation').choices(PARTS).default(PARTS),
    )
    .option('--seed <n>', 'of the field values and the noise', wholeNumber(0, 2 ** 31), 1)
    .option('--draws <n>', 'frames of each message and command', wholeNumber(1, 100), 8)
    .option('--jobs <n>', 'flights at once', wholeNumber(1, 99), 2),
  main,
);
