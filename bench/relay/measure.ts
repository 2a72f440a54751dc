import { spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../../src/runtime/threads/within.js';
import type { Ends } from './ends.js';
import { judge } from './judge.js';
import { commandOf, cpuS, familyOf, peakMb, residentMb, residentTogetherMb, sum } from './processes.js';
import type { Guard, Relay } from './relays.js';

const LATENCY_HZ = 200;
export const ORDINARY_HZ = 20;
/** Under two thirds of what a 57600-baud line carries. */
export const SERIAL_HZ = 60;
export const BUSY_PER_CORE = 10;
export const MAX_GUARD_MB = 85;
export const WARM_UP_HZ = 1000;
const WARM_UP_S = 10;
const TURN_S = 0.25;
const TURN_DRAIN_MS = 10;
const MAX_TRIES_PER_HOLD = 20;
const MAX_OUTAGE_MS = 20_000;
const RATES_HZ = [5, 10, 15, 20, 30, 40, 60, 80, 120, 160].map((kHz) => kHz * 1000);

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

/** Faster than what is measured, so that a setpoint's code has been compiled by then. */
export async function warmUp(ends: Ends, relays: Relay[], hz = WARM_UP_HZ): Promise<void> {
  await ends.stream(
    relays.map(({ ports }) => ports.agent),
    hz,
    WARM_UP_S,
  );
}

export async function runUntil(ends: Ends, relays: Relay[], endMs: number): Promise<void> {
  const ports = relays.map((relay) => relay.ports.agent);
  while (performance.now() < endMs) await ends.stream(ports, ORDINARY_HZ, 1, 0);
}

export async function waitUntilItProceeds(ends: Ends, guard: Guard): Promise<void> {
  for (let tries = 0; tries < 30; tries++) {
    const { sent, delaysUs } = await ends.stream([guard.relay.ports.agent], SERIAL_HZ, 1);
    if (delaysUs.length === sent) return;
  }
  throw new Error('the guard does not pass every setpoint');
}

/**
 * One-way times, less those with no relay. The relays take short turns, so that whatever else the machine does
 * weighs on all alike.
 */
export async function addedLatenciesUs(
  ends: Ends,
  relays: Relay[],
  seconds: number,
  hz = LATENCY_HZ,
): Promise<Spread[]> {
  const ports = [ends.port, ...relays.map((relay) => relay.ports.agent)];
  const rows = ports.map((port) => ({ port, delaysUs: [] as number[] }));
  for (let turn = 0; turn < seconds / TURN_S; turn++) {
    for (const row of rows) {
      const { sent, delaysUs } = await ends.stream([row.port], hz, TURN_S, TURN_DRAIN_MS);
      // One that is lost, or later than the turn, counts as the slowest.
      row.delaysUs.push(...Array.from({ length: sent }, (_, index) => delaysUs[index] ?? Infinity));
      // The guard stops a vehicle whose agent falls silent, and the next turn would begin with a change of mode.
      await ends.stream(ports.slice(1, 2), LATENCY_HZ, 1 / LATENCY_HZ, TURN_DRAIN_MS);
    }
  }
  const [direct = spreadOf([]), ...others] = rows.map(({ delaysUs }) => spreadOf(delaysUs));
  return others.map(({ p50, p99, max }) => ({
    p50: p50 - direct.p50,
    p99: p99 - direct.p99,
    max: max - direct.p50,
  }));
}

/** The busy processes have ordinary priority. Each ends by itself, should this one be killed. */
export async function whileLoaded<T>(work: () => Promise<T>): Promise<T> {
  const busy = Array.from({ length: BUSY_PER_CORE * availableParallelism() }, () =>
    spawn('sh', ['-c', 'while kill -0 $PPID; do :; done'], { stdio: 'ignore' }),
  );
  return work().finally(() => busy.forEach((each) => each.kill()));
}

/** All at once, with the vehicle's streams and an agent at an ordinary rate. */
export async function ordinaryLoad(ends: Ends, relays: Relay[], guard: Guard, seconds: number) {
  const { path } = (await guard.health()).recorder;
  const families = relays.map(({ pid }) => familyOf(pid));
  const totals = () => [
    ends.telemetryFrames,
    statSync(path).size,
    ...families.map((pids) => sum(pids.map(cpuS))),
  ];
  const [before, startMs] = [totals(), performance.now()];
  await ends.stream(
    relays.map(({ ports }) => ports.agent),
    ORDINARY_HZ,
    seconds,
  );
  const spanS = (performance.now() - startMs) / 1e3;
  const rates = totals().map((total, index) => (total - (before[index] ?? NaN)) / spanS);
  const [framesPerS = NaN, bytesPerS = NaN, ...cores] = rates;
  return {
    framesPerS,
    recordMbPerHour: (bytesPerS * 3600) / 1e6,
    cpuPercents: cores.map((share) => 100 * share),
  };
}

export function judgeMemory({ relay }: Guard): void {
  const family = familyOf(relay.pid);
  console.log(`\nMemory. Each process by itself, added up: ${sum(family.map(residentMb)).toFixed(0)} MB`);
  judge("the guard's process at its peak, MB", peakMb(relay.pid), 'at most', MAX_GUARD_MB);
  judge('everything, with shared code counted once, MB', residentTogetherMb(family), 'at most', 160);
}

/** The highest step at which two of three trials of a second lose no setpoint, and no record of one. */
export async function lossFreeHz(ends: Ends, port: number, guard?: Guard): Promise<number> {
  const recordsLost = async () => (await guard?.health())?.recorder.records_lost;
  async function isLossFree(hz: number): Promise<boolean> {
    const [lostBefore, startMs] = [await recordsLost(), performance.now()];
    const { sent, delaysUs } = await ends.stream([port], hz, 1);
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

/** From a signal to the API's process, until an operator's order is answered again. */
export async function ordersOutS(guard: Guard, signal: NodeJS.Signals): Promise<number> {
  const pid = familyOf(guard.relay.pid).find((each) => /^[^\0]*node\0.*service\/main/.test(commandOf(each)));
  if (pid === undefined) throw new Error('the guard has no process for its API');
  const startMs = performance.now();
  process.kill(pid, signal);
  while (performance.now() - startMs < MAX_OUTAGE_MS && !(await guard.resume().catch(() => false)))
    await sleep(20);
  return (performance.now() - startMs) / 1e3;
}

/** The guard must have K = 1, so that one frame completes the precondition. */
export async function holdDelaysUs(ends: Ends, guard: Guard, holds: number): Promise<number[]> {
  const delaysUs = [];
  for (let tries = 0; delaysUs.length < holds; tries++) {
    if (tries > MAX_TRIES_PER_HOLD * (delaysUs.length + 1)) throw new Error('the guard does not recover');
    await guard.resume();
    await ends.stream([guard.relay.ports.agent], LATENCY_HZ, 0.2, TURN_DRAIN_MS);
    if ((await guard.health()).guard?.decision !== 'proceed') continue;
    // At any moment of a cycle.
    await sleep(100 * Math.random());
    delaysUs.push(await within(1000, ends.provokeHold()));
  }
  return delaysUs;
}
