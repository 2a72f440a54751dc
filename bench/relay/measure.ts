import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../../src/threads/within.js';
import type { Ends } from './ends.js';
import type { Guard, Relay } from './relays.js';

const LATENCY_HZ = 200;
const ORDINARY_HZ = 20;
const WARM_UP_S = 10;
const RATES_HZ = [2, 5, 10, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120, 160].map((kHz) => kHz * 1000);

export interface Spread {
  p50: number;
  p99: number;
  max: number;
}

export function spreadOf(values: number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1] ?? NaN;
  return { p50: at(0.5), p99: at(0.99), max: at(1) };
}

export async function warmUp(ends: Ends, seconds = WARM_UP_S): Promise<void> {
  const { delaysUs } = await ends.stream(LATENCY_HZ, seconds);
  if (delaysUs.length === 0) throw new Error('no setpoint came through');
}

export async function latencyUs(ends: Ends, seconds: number): Promise<Spread> {
  const { sent, delaysUs } = await ends.stream(LATENCY_HZ, seconds);
  if (delaysUs.length < sent) throw new Error(`only ${delaysUs.length} of ${sent} setpoints came through`);
  return spreadOf(delaysUs);
}

/** With the vehicle's streams, and an agent at an ordinary rate. */
export async function ordinaryLoad(ends: Ends, relay: Relay, seconds: number, guard?: Guard) {
  const logPath = (await guard?.health())?.recorder.path;
  const totals = () => [
    performance.now() / 1e3,
    relay.cpuS,
    ends.telemetryFrames,
    logPath ? statSync(logPath).size : NaN,
  ];
  const before = totals();
  await ends.stream(ORDINARY_HZ, seconds);
  const [spanS = NaN, cpuS = NaN, frames = NaN, bytes = NaN] = totals().map(
    (total, index) => total - (before[index] ?? NaN),
  );
  return {
    cpuPercent: (100 * cpuS) / spanS,
    framesPerS: frames / spanS,
    recordMbPerHour: (bytes / 1e6 / spanS) * 3600,
  };
}

/** The highest step at which two of three trials of a second lose no setpoint, and no record of one. */
export async function lossFreeHz(ends: Ends, guard?: Guard): Promise<number> {
  const recordsLost = async () => (await guard?.health())?.recorder.records_lost;
  async function isLossFree(hz: number): Promise<boolean> {
    const [lostBefore, startMs] = [await recordsLost(), performance.now()];
    const { sent, delaysUs } = await ends.stream(hz, 1);
    const keptPace = performance.now() - startMs < 1200;
    return keptPace && delaysUs.length >= sent && (await recordsLost()) === lostBefore;
  }
  let best = 0;
  for (const hz of RATES_HZ) {
    const [first, second] = [await isLossFree(hz), await isLossFree(hz)];
    if (!(first === second ? first : await isLossFree(hz))) break;
    best = hz;
  }
  return best;
}

/** The guard must have K = 1, so that one frame completes the precondition. */
export async function holdDelaysUs(ends: Ends, guard: Guard, holds: number): Promise<number[]> {
  const delaysUs = [];
  while (delaysUs.length < holds) {
    await guard.resume();
    await ends.stream(LATENCY_HZ, 0.15);
    if ((await guard.health()).guard?.decision !== 'proceed') continue;
    // At any moment of a cycle.
    await sleep(100 * Math.random());
    delaysUs.push(await within(1000, ends.provokeHold()));
  }
  return delaysUs;
}
