// `npm run hil`: flies the scenarios on real firmware in simulation. docs/development.md says what it needs.
// The guard is the real command, in its own process, on the wall clock. Motion is judged by the simulator's truth,
// and the mode by a second MAVLink link; neither goes through the guard. A tap keeps every frame that the guard
// sends, and can delay or cut the link. The pilot enters as a radio's channels. Each flight's record must verify.
// PX4 flies src/sim/physics over HIL_SENSOR, and ArduCopter its own simulator. A flight fails under 0.9 of real time.
// Exit codes: 0 all passed, 1 one failed, 2 something is missing.
import { existsSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../src/schema/usage-error.js';
import { AUTOPILOTS } from './firmware/firmware.js';
import { requireIsolation } from './firmware/isolation.js';
import { nowS } from './flight/clock.js';
import { planJobs, type Selection } from './plan.js';
import { describeResult, describeRun } from './report.js';
import { requireResultsFile } from './results-file.js';
import { writeTable } from './results-table.js';
import { flyAll } from './runner.js';
import { SCENARIOS } from './scenarios/index.js';

interface Flags extends Selection {
  jobs: number;
  json?: string;
  table?: string;
  list?: boolean;
}

function parseJobs(value: string): number {
  if (!/^[1-9]\d?$/.test(value)) throw new InvalidArgumentError('Expected a whole number from 1 to 99.');
  return Number(value);
}

async function main(flags: Flags): Promise<number> {
  if (flags.list) {
    for (const { name, only } of SCENARIOS) console.log(only ? `${name} (${only})` : name);
    return 0;
  }
  const jobs = planJobs(flags);
  if (flags.json !== undefined && !existsSync(dirname(flags.json))) {
    throw new UsageError(`--json: the folder of ${flags.json} does not exist`);
  }
  if (flags.table !== undefined) requireResultsFile(flags.table, '--table');
  requireIsolation();
  const startS = nowS();
  const results = await flyAll(jobs, flags.jobs, (result) => console.log(describeResult(result)));
  const summary = describeRun(results, nowS() - startS);
  console.log(summary);
  if (flags.table !== undefined) writeTable(flags.table, results, summary);
  if (flags.json !== undefined) writeFileSync(flags.json, `${JSON.stringify(results, null, 2)}\n`);
  return results.every(({ passed }) => passed) ? 0 : 1;
}

const program = new Command('npm run hil --')
  .description('Fly scenarios through baudguard on PX4 and ArduCopter SITL.')
  .option('--only <name...>', 'fly only these scenarios')
  .addOption(new Option('--autopilot <name>', 'fly only this firmware').choices(AUTOPILOTS))
  .option('--jobs <n>', 'flights at once', parseJobs, 3)
  .option('--json <file>', 'also write the results here')
  .option('--table <file>', 'also write a Markdown table of the results here')
  .option('--out <dir>', "where each flight's files go", 'logs/hil')
  .option('--cli <file>', 'the baudguard to test', 'dist/cli/main.js')
  .option('--monitor', 'run the guard with --monitor, to see the checks fail without it')
  .option('--list', 'name the scenarios')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

try {
  process.exitCode = await main(program.parse().opts<Flags>());
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  console.error(`hil: ${error.message}`);
  process.exitCode = 2;
}
