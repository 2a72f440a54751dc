import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../src/schema/usage-error.js';
import { findBinary, INSTANCES } from './firmware/binaries.js';
import { AUTOPILOTS, type Autopilot } from './firmware/firmware.js';
import type { Job } from './flight/job.js';
import { SCENARIOS } from './scenarios/index.js';
import { pymavlink, python } from './scenarios/pymavlink.js';

export interface Selection {
  only?: string[];
  autopilot?: Autopilot;
  cli: string;
  monitor?: boolean;
  out: string;
}

/** The flights to fly. Whatever they need and lack is found here, before the first of them starts. */
export function planJobs({ only, autopilot: chosen, cli, monitor = false, out }: Selection): Job[] {
  const unknown = only?.find((name) => !SCENARIOS.some((scenario) => scenario.name === name));
  if (unknown !== undefined) throw new UsageError(`no scenario is called ${unknown}; --list names them`);
  const flights = SCENARIOS.filter(({ name }) => only?.includes(name) ?? true).flatMap((scenario) =>
    AUTOPILOTS.filter((autopilot) =>
      [chosen, scenario.only].every((wanted) => (wanted ?? autopilot) === autopilot),
    ).map((autopilot) => ({ scenario: scenario.name, autopilot, binary: findBinary(autopilot) })),
  );
  if (flights.length === 0) throw new UsageError('those scenarios are for the other autopilot');
  if (flights.some(({ scenario }) => scenario === pymavlink.name)) requirePymavlink();
  if (!existsSync(cli)) throw new UsageError(`${cli} does not exist; run npm run build`);

  const run = resolve(out, new Date().toISOString().replace(/[:.]/g, '-'));
  return flights.map((flight, index) => ({
    ...flight,
    cli: resolve(cli),
    monitor,
    directory: join(run, `${flight.scenario}.${flight.autopilot}`),
    instance: (process.pid + index) % INSTANCES,
  }));
}

function requirePymavlink(): void {
  if (spawnSync(python(), ['-c', 'from pymavlink import mavutil']).status === 0) return;
  throw new UsageError(`${python()} cannot import pymavlink; set BAUDGUARD_PYTHON to a Python that can`);
}
