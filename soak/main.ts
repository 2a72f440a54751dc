// npm run soak -- --seed N [--hours H] [--without FAMILY...] [--shrink]
import { Command, InvalidArgumentError, Option } from 'commander';
import { runProgram, wholeNumber } from '../hil/lockstep/command-line.js';
import { fly, type Outcome } from './flight.js';
import { FAMILIES } from './moves/families.js';
import { drawPlan, FLIGHT_S, type Plan } from './plan.js';
import { shrink } from './shrink.js';
import { Watchdog } from './watchdog.js';

const LAST_LINES = 40;

function hours(text: string): number {
  if (Number(text) > 0 && Number(text) < Infinity) return Number(text);
  throw new InvalidArgumentError('Expected a number above 0.');
}

const program = new Command('npm run soak --')
  .description(`Flies random flights of ${FLIGHT_S} s on virtual time, one for each seed, and judges them.`)
  .option('--seed <number>', 'of the first flight', wholeNumber(0, 2 ** 31), 1)
  .option('--hours <number>', 'simulated; without it, one flight is flown and told in full', hours)
  .addOption(
    new Option('--without <family...>', 'leave these moves out').choices(
      FAMILIES.slice(1).map(({ name }) => name),
    ),
  )
  .option('--shrink', 'take out every move that a failure does not need');

interface Flags {
  seed: number;
  hours?: number;
  without?: string[];
  shrink?: boolean;
}

const watchdog = new Watchdog();

function flyWatched(plan: Plan, keepsRecord = false): Promise<Outcome> {
  watchdog.begin(`npm run soak -- --seed ${plan.seed}`);
  return fly(plan, { keepsRecord });
}

async function tellOne({ seed, without, shrink: shrinks }: Flags): Promise<number> {
  const plan = drawPlan(seed, { without });
  let outcome = await flyWatched(plan, !shrinks);
  if (outcome.failure && shrinks) outcome = await shrink(plan, outcome, flyWatched);
  const { vehicle, config, airspace, linkDelayS } = plan;
  const rounded = (_key: string, value: unknown) =>
    typeof value === 'number' ? Number(value.toFixed(1)) : value;
  console.log(
    [JSON.stringify({ vehicle, config, airspace, linkDelayS }, rounded), ...outcome.diary].join('\n'),
  );
  if (!shrinks) console.log(`Recorded in ${outcome.paths.join(' ')}`);
  console.log(outcome.failure ? `FAILED: ${outcome.failure.message}` : 'Passed.');
  return outcome.failure ? 1 : 0;
}

async function soak({ seed: firstSeed, without }: Flags, totalS: number): Promise<number> {
  const totals = new Map<string, number>();
  let [seed, flownS, failures] = [firstSeed, 0, 0];
  for (; flownS < totalS; seed++) {
    const outcome = await flyWatched(drawPlan(seed, { without }));
    flownS += outcome.flownS;
    for (const [what, count] of outcome.counts) totals.set(what, (totals.get(what) ?? 0) + count);
    if (!outcome.failure) continue;
    failures++;
    const flags = `--seed ${seed}${without ? ` --without ${without.join(' ')}` : ''}`;
    console.log(`FAILED: npm run soak -- ${flags} --shrink\n  ${outcome.failure.message}`);
    console.log(outcome.diary.slice(-LAST_LINES).join('\n'));
  }
  for (const [what, count] of [...totals].sort()) console.log(`${count.toFixed(0).padStart(9)}  ${what}`);
  const { user, system } = process.cpuUsage();
  const flown = `${seed - firstSeed} flights, ${(flownS / 3600).toFixed(2)} simulated hours`;
  console.log(`${flown}, ${((user + system) / 1e6).toFixed(0)} s of CPU: ${failures} failed.`);
  return failures === 0 ? 0 : 1;
}

await runProgram(program, (flags: Flags) =>
  flags.hours === undefined ? tellOne(flags) : soak(flags, flags.hours * 3600),
);
