// `npm run hil:record`: records unguarded flights of real firmware, for `npm run bench:detection`.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { UsageError } from '../../src/schema/usage-error.js';
import { AUTOPILOTS, type Autopilot } from '../firmware/firmware.js';
import { requireFirmware, runProgram, wholeNumber } from '../lockstep/command-line.js';
import { runAll } from '../lockstep/pool.js';
import { flightNames } from './plan.js';
import type { Entry, Recording } from './record.js';

interface Flags {
  out: string;
  seed: number;
  autopilot: Autopilot[];
  spoofLadder?: boolean;
  only?: string[];
  jobs: number;
}

function planJobs({ out, seed, autopilot: autopilots, spoofLadder, only }: Flags): Recording[] {
  const names = flightNames(spoofLadder ? 'spoofs' : 'mixed');
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`no flight is called ${unknown}; there are ${names.join(', ')}`);
  return autopilots.flatMap((autopilot) => {
    const directory = resolve(out, autopilot);
    if (existsSync(directory) && readdirSync(directory).length > 0) {
      throw new UsageError(`${directory} is not empty; choose another --out`);
    }
    return (only ?? names).map((name) => ({ autopilot, name, seed, directory }));
  });
}

async function main(flags: Flags): Promise<number> {
  const jobs = planJobs(flags);
  const isolated = requireFirmware(flags.autopilot);
  for (const { directory } of jobs) mkdirSync(directory, { recursive: true });
  const entries: Entry[] = [];
  const pool = { worker: new URL('worker.ts', import.meta.url), atOnce: flags.jobs, isolated };
  await runAll<Recording, Entry>(jobs, pool, ({ autopilot, name, directory }, answer) => {
    if ('error' in answer) {
      console.log(`${autopilot} ${name}: NOT FLOWN: ${answer.error}`);
      return;
    }
    console.log(`${autopilot} ${name}: estimate off by at most ${answer.result.max_estimate_error_m} m`);
    entries.push(answer.result);
    const manifest = entries.filter((entry) => entry.autopilot === autopilot);
    writeFileSync(join(directory, 'manifest.json'), `${JSON.stringify(manifest, null, 1)}\n`);
  });
  return entries.length === jobs.length ? 0 : 1;
}

await runProgram(
  new Command('npm run hil:record --')
    .description('Record unguarded flights of PX4 and ArduCopter SITL, healthy and with faults.')
    .requiredOption('--out <dir>', 'gets a folder for each autopilot, with its tlogs and a manifest')
    .option('--seed <n>', 'of the paths, winds, onsets and sizes', wholeNumber(0, 1e9), 1)
    .addOption(new Option('--autopilot <name...>', 'the firmware').choices(AUTOPILOTS).default(AUTOPILOTS))
    .option('--spoof-ladder', 'record spoofs of rising speed instead, in calm air and in gusts')
    .option('--only <name...>', 'record only these flights')
    .option('--jobs <n>', 'flights at once', wholeNumber(1, 99), 2),
  main,
);
