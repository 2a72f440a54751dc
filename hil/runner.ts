import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ISOLATED } from './firmware/isolation.js';
import { nowS } from './flight/clock.js';
import { OUTCOME_FILE, outcomeSchema, type Job, type Outcome } from './flight/job.js';

export type Result = Pick<Job, 'scenario' | 'autopilot' | 'directory'> &
  Outcome & { passed: boolean; wallS: number };

const FLIGHT_PROCESS = fileURLToPath(new URL('flight/process.ts', import.meta.url));
const FLIGHT_TIMEOUT_S = 420;

/** Flies `atOnce` jobs at a time, and resolves to their results in the order of the jobs. */
export async function flyAll(
  jobs: readonly Job[],
  atOnce: number,
  onResult: (result: Result) => void,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = jobs.entries();
  const work = async (): Promise<void> => {
    for (const [index, job] of queue) onResult((results[index] = await flyOne(job)));
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return results;
}

async function flyOne(job: Job): Promise<Result> {
  const { scenario, autopilot, directory } = job;
  const startS = nowS();
  mkdirSync(directory, { recursive: true });
  const node = [
    process.execPath,
    '--import',
    import.meta.resolve('tsx'),
    FLIGHT_PROCESS,
    JSON.stringify(job),
  ];
  const limits = { timeout: FLIGHT_TIMEOUT_S * 1000, killSignal: 'SIGKILL' } as const;
  await once(
    spawn('unshare', [...ISOLATED, ...node], { stdio: ['ignore', 'ignore', 'inherit'], ...limits }),
    'close',
  );

  const path = join(directory, OUTCOME_FILE);
  const outcome = existsSync(path)
    ? outcomeSchema.parse(JSON.parse(readFileSync(path, 'utf8')))
    : { checks: [], error: `the flight crashed, or took more than ${FLIGHT_TIMEOUT_S} s` };
  const passed = outcome.error === undefined && outcome.checks.every((check) => check.passed);
  return { scenario, autopilot, directory, ...outcome, passed, wallS: Math.round(nowS() - startS) };
}
