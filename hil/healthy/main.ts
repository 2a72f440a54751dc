// `npm run hil:healthy`: hours of hard but healthy flight on real firmware, in which the guard must never hold.
import { existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { UsageError } from '../../src/schema/usage-error.js';
import { AUTOPILOTS, type Autopilot } from '../firmware/firmware.js';
import { requireFirmware, runProgram, wholeNumber } from '../lockstep/command-line.js';
import { runAll } from '../lockstep/pool.js';
import type { Flown, HealthyFlight } from './fly.js';

interface Flags {
  out: string;
  seed: number;
  autopilot: Autopilot[];
  flights: number;
  minutes: number;
  jobs: number;
}

function planFlights({
  out,
  seed: firstSeed,
  autopilot: autopilots,
  flights,
  minutes,
}: Flags): HealthyFlight[] {
  return Array.from({ length: flights }, (_, index) => firstSeed + index).flatMap((seed) =>
    autopilots.map((autopilot) => {
      const path = resolve(out, `${autopilot}-${seed}.tlog.gz`);
      if (existsSync(path)) throw new UsageError(`${path} exists; choose another --out or --seed`);
      return { autopilot, seed, flightS: minutes * 60, path };
    }),
  );
}

async function main(flags: Flags): Promise<number> {
  const flights = planFlights(flags);
  const isolated = requireFirmware(flags.autopilot);
  mkdirSync(flags.out, { recursive: true });
  const total = { airborneS: 0, holds: 0, notFlown: 0 };
  const pool = { worker: new URL('worker.ts', import.meta.url), atOnce: flags.jobs, isolated };
  await runAll<HealthyFlight, Flown>(flights, pool, ({ autopilot, seed }, answer) => {
    if ('error' in answer) {
      total.notFlown++;
      console.log(`${autopilot} ${seed}: NOT FLOWN: ${answer.error}`);
      return;
    }
    const { airborneS, holds, worstEstimateErrorM, worstLagS } = answer.result;
    total.airborneS += airborneS;
    total.holds += holds.length;
    const verdict =
      holds.map(({ start_s, message }) => `HOLD at ${start_s} s (${message})`).join(', ') || 'no hold';
    console.log(
      `${autopilot} ${seed}: ${verdict} in ${Math.round(airborneS)} s; estimate off by at most ` +
        `${worstEstimateErrorM} m, telemetry at most ${worstLagS.toFixed(2)} s late`,
    );
  });
  console.log(
    `${total.holds} holds in ${(total.airborneS / 3600).toFixed(2)} h. ` +
      `baudguard analyze ${flags.out} judges these flights again.`,
  );
  return total.holds + total.notFlown === 0 ? 0 : 1;
}

await runProgram(
  new Command('npm run hil:healthy --')
    .description('Fly PX4 and ArduCopter SITL hard but healthy, and count the holds.')
    .requiredOption('--out <dir>', "gets each flight's tlog")
    .option('--seed <n>', 'of the first flight', wholeNumber(0, 1e9), 1)
    .addOption(new Option('--autopilot <name...>', 'the firmware').choices(AUTOPILOTS).default(AUTOPILOTS))
    .option('--flights <n>', 'on each firmware', wholeNumber(1, 1000), 20)
    .option('--minutes <n>', 'of each flight', wholeNumber(1, 60), 15)
    .option('--jobs <n>', 'flights at once', wholeNumber(1, 99), 2),
  main,
);
