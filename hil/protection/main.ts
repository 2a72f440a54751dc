// `npm run hil:protection`: flies each fault with and without the guard.
// The kernel runs in this process, between the agent and the firmware, all on the simulation's clock. So the daemon
// and its sockets are left out, and a flight whose telemetry comes over 0.1 s late is not counted. Both firmwares fly
// the quadrotor of src/sim/physics, whose drag and IMU are not those that the guard's filter assumes.
// The agent never notices the fault, and no person steps in. A flight ends at touchdown or at a time limit, so an
// unguarded vehicle that flies on is measured sooner than a guarded one that lands late.
// fly.ts has the flight, faults.ts the faults and winds, row.ts the measures, and targets.ts the targets.
// Exit codes: 0 every run was flown, whatever the targets say; 1 one was not; 2 bad usage.
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Command, InvalidArgumentError, Option } from 'commander';
import { parse } from 'yaml';
import { UsageError } from '../../src/schema/usage-error.js';
import { AUTOPILOTS } from '../firmware/firmware.js';
import { requireFirmware, runProgram, wholeNumber } from '../lockstep/command-line.js';
import { MODELS } from '../lockstep/hangar.js';
import { runAll } from '../lockstep/pool.js';
import { requireResultsFile } from '../results-file.js';
import { describeRow, describeTargets } from './describe.js';
import { ALARM_CHANNELS } from './false-alarms.js';
import { FAULT_NAMES, WIND_NAMES } from './faults.js';
import { writePage } from './page.js';
import { groupFlights, planRuns, type RunSelection } from './plan.js';
import { GUARDS, nameOf, type Row, type Run } from './row.js';
import { readRows, writeRows } from './rows-file.js';
import type { Batch } from './worker.js';

interface Flags extends RunSelection {
  jobs: number;
  json?: string;
  trace?: string;
  page?: string;
  fly: boolean;
}

const SEEDS = [1, 2, 3];

function addSeed(text: string, seeds: number[]): number[] {
  return [...new Set([...(seeds === SEEDS ? [] : seeds), wholeNumber(0, 1e9)(text)])];
}

function addSetting(text: string, settings: Run['config'] = {}): Run['config'] {
  const [, key, value] = /^(\w+)=(.+)$/.exec(text) ?? [];
  try {
    if (key && value) return { ...settings, [key]: parse(value) as unknown };
  } catch {
    // The same advice serves for a value that is not YAML.
  }
  throw new InvalidArgumentError('Expected KEY=VALUE, such as hold_timeout_s=30.');
}

function notYetFlown(runs: readonly Run[], rows: readonly Row[]): Run[] {
  const flown = new Map(rows.map((row) => [nameOf(row), row]));
  const clash = runs.find((run) => !isDeepStrictEqual(run.config, (flown.get(nameOf(run)) ?? run).config));
  if (clash)
    throw new UsageError(`--json: ${nameOf(clash)} is in that file with other settings; use a new file`);
  return runs.filter((run) => !flown.has(nameOf(run)));
}

async function main(flags: Flags): Promise<number> {
  const { json, trace, page } = flags;
  if (page !== undefined) requireResultsFile(page, '--page');
  const rows = json === undefined ? [] : readRows(json);
  const runs = flags.fly ? notYetFlown(planRuns(flags), rows) : [];
  const isolated = requireFirmware(runs.map(({ autopilot }) => autopilot));
  if (trace !== undefined) mkdirSync(trace, { recursive: true });
  console.log(
    `${runs.length} runs to fly${rows.length > 0 ? `, besides the ${rows.length} in the file` : ''}.`,
  );

  const jobs = [...groupFlights(runs)].map(([name, ofFlight]) => ({
    name,
    runs: ofFlight,
    traceFile: trace && resolve(trace, `${name.replaceAll(' ', '.')}.txt`),
  }));
  let failures = 0;
  const pool = { worker: new URL('worker.ts', import.meta.url), atOnce: flags.jobs, isolated };
  await runAll<Batch, Row[]>(jobs, pool, ({ name }, answer) => {
    if ('error' in answer) {
      failures++;
      console.log(`${name}: NOT FLOWN: ${answer.error}`);
      return;
    }
    for (const row of answer.result) console.log(describeRow(row));
    rows.push(...answer.result);
    if (json !== undefined) writeRows(json, rows);
  });
  for (const line of describeTargets(rows)) console.log(line);
  if (page !== undefined) writePage(page, rows);
  return failures === 0 ? 0 : 1;
}

const some = (flags: string, description: string, choices: readonly string[], preset = choices): Option =>
  new Option(flags, description)
    .choices(choices)
    .default(preset, preset === choices ? 'all' : preset.join(' '));

await runProgram(
  new Command('npm run hil:protection --')
    .description('Fly each fault with and without the guard, in lockstep with PX4 and ArduCopter SITL.')
    .option('--json <file>', 'write a row a run here, and skip the runs that it already holds')
    .addOption(
      some(
        '--autopilot <name...>',
        'firmware, ArduCopter on its own physics, or our simulator',
        MODELS,
        AUTOPILOTS,
      ),
    )
    .addOption(some('--fault <name...>', 'what goes wrong', FAULT_NAMES))
    .addOption(some('--channel <name...>', 'where false alarms are forced', ALARM_CHANNELS))
    .addOption(some('--wind <name...>', 'calm, or gusty from the side or from behind', WIND_NAMES))
    .addOption(
      some('--guard <name...>', 'no guard, the default config, or either hold', GUARDS, ['off', 'default']),
    )
    .option('--seed <n...>', 'of the gusts and the noise', addSeed, SEEDS)
    .option('--set <key=value...>', "change the guard's config", addSetting)
    .option('--jobs <n>', 'flights at once', wholeNumber(1, 99), 2)
    .option('--trace <dir>', 'write the story of each flight here')
    .option('--page <file>', 'write Markdown tables of the results here, and a plot beside them')
    .option('--no-fly', 'only judge the rows that --json already holds'),
  main,
);
