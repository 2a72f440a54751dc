// The guard beside mavlink-router and a bare Node relay, on Linux. docs/evidence.md has the method.
// Usage: BAUDGUARD_ROUTER=path/to/mavlink-routerd npm run bench -- [--seconds 5] [--holds 60] [PART...]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { BUNDLE_MS, Ends, type EndsOptions } from './ends.js';
import { judge } from './judge.js';
import * as measure from './measure.js';
import { raisePriority } from './priority.js';
import { residentMb } from './processes.js';
import {
  type Guard,
  startBareRelay,
  startGuard,
  startRouter,
  startUnjudgedRelay,
  type Relay,
} from './relays.js';
import { openLine } from './serial-line.js';
import { circlingSetpoint } from './wire.js';

const CYCLE_US = 100_000;
const BAUD = 57_600;
/** Of simulated flight. `npm run bench:memory` flies ten. */
const GROWTH_HOURS = 0.5;
/** Until then V8's compiler still takes a share of the guard's CPU. */
const SETTLED_S = 180;
/** A short window lets each hold end within a few cycles. */
const ONE_BAD_OUTCOME = { baud: { min_outcomes: 1, downgrade_threshold: 1, max_history: 2 } };
const PARTS = [
  'imu',
  'memory',
  'loaded',
  'plain',
  'settled',
  'restart',
  'rate',
  'floor',
  'serial',
  'holds',
  'growth',
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: 'string', default: '5' }, holds: { type: 'string', default: '60' } },
});
const [seconds, holds] = [Number(values.seconds), Number(values.holds)];
if (positionals.some((part) => !PARTS.includes(part))) throw new Error(`the parts are ${PARTS.join(', ')}`);
const wants = (...parts: string[]) =>
  positionals.length === 0 || parts.some((part) => positionals.includes(part));

async function through(relays: Relay[], use: (ends: Ends) => Promise<void>, options?: EndsOptions) {
  const ends = await Ends.open(
    relays.map(({ ports }) => ports.autopilot),
    options,
  );
  try {
    for (const { pid } of relays) raisePriority(pid);
    if (!raisePriority(process.pid, 'all')) console.log('This user may not give real-time priority.');
    await use(ends);
  } finally {
    ends.close();
    await Promise.all(relays.map((relay) => relay.stop()));
  }
}

/** The relays are the guard, the bare one, and the router if there is one. Gives the guard's added p99. */
async function sideBySide(ends: Ends, relays: Relay[], guard: Guard, label: string): Promise<number> {
  const added = await measure.addedLatenciesUs(ends, relays, seconds);
  const load = await measure.ordinaryLoad(ends, relays, guard, seconds);
  console.log(`\n${label}, at ${load.framesPerS.toFixed(0)} frames/s of telemetry`);
  const rows = relays.map(({ name, pid }, index) => ({
    relay: name,
    addedP50Us: added[index]?.p50 ?? NaN,
    addedP99Us: added[index]?.p99 ?? NaN,
    cpuPercent: Number(load.cpuPercents[index]?.toFixed(2)),
    residentMb: Math.round(residentMb(pid)),
  }));
  console.table(rows);
  const [ours, bare, router] = rows;
  if (!ours || !bare) return NaN;
  if (router) {
    judge("added latency at p50, over the router's", ours.addedP50Us / router.addedP50Us, 'at most', 2.2);
    judge("added latency at p99, over the router's", ours.addedP99Us / router.addedP99Us, 'at most', 2.5);
    const [p50, p99] = [bare.addedP50Us / router.addedP50Us, bare.addedP99Us / router.addedP99Us];
    console.log(
      `floor   the bare relay's latency, over the router's: ${p50.toFixed(2)} and ${p99.toFixed(2)}`,
    );
  } else {
    console.log('skipped  latency beside mavlink-router: BAUDGUARD_ROUTER is not set');
  }
  judge("CPU of all its processes, over the bare relay's", ours.cpuPercent / bare.cpuPercent, 'at most', 3);
  judge('record, MB an hour', load.recordMbPerHour, 'at most', 100);
  return ours.addedP99Us;
}

async function onceSettled(ends: Ends, relays: Relay[], guard: Guard, startMs: number): Promise<void> {
  ends.sendsImu = true;
  await measure.runUntil(ends, relays, startMs + SETTLED_S * 1e3);
  const { cpuPercents } = await measure.ordinaryLoad(ends, relays, guard, 6 * seconds);
  ends.sendsImu = false;
  const [ours = NaN, bare = NaN] = cpuPercents;
  console.log(`\nWith the IMU's streams, from ${SETTLED_S} s on`);
  console.log(`CPU: ${ours.toFixed(2)}% of a core, and the bare relay ${bare.toFixed(2)}%`);
  judge("CPU of all its processes, over the bare relay's", ours / bare, 'at most', 3);
}

async function underLoad(ends: Ends, relays: Relay[], idleP99Us: number): Promise<void> {
  const [ours, bare] = await measure.whileLoaded(() =>
    measure.addedLatenciesUs(ends, relays.slice(0, 2), seconds),
  );
  if (!ours || !bare) return;
  console.log(`\nWith ${measure.BUSY_PER_CORE} busy processes a core, and the service's priorities`);
  console.log(`Added µs at p50 / p99 / worst: ${ours.p50} / ${ours.p99} / ${ours.max}`);
  console.log(`The bare relay's: ${bare.p50} / ${bare.p99} / ${bare.max}`);
  judge('added latency at p99, over that when idle', ours.p99 / idleP99Us, 'at most', 3);
}

async function failTheApi(guard: Guard): Promise<void> {
  const missed = async () => (await guard.health()).cycle.missed;
  const before = await missed();
  console.log("\nWith the API's process killed three times in a row, and then hung");
  const killedS = [];
  for (let round = 0; round < 3; round++) killedS.push(await measure.ordersOutS(guard, 'SIGKILL'));
  judge('orders are back after a kill, s', Math.max(...killedS), 'at most', 3);
  judge('orders are back after a hang, s', await measure.ordersOutS(guard, 'SIGSTOP'), 'at most', 3);
  judge('cycles missed meanwhile', (await missed()) - before, 'at most', 0);
}

async function flood(ends: Ends, relays: Relay[], guard: Guard): Promise<void> {
  const ratesHz = [];
  console.log('\nThe highest loss-free step');
  for (const relay of relays) {
    ratesHz.push(
      await measure.lossFreeHz(ends, relay.ports.agent, relay === guard.relay ? guard : undefined),
    );
    console.log(
      `${relay.name}: ${ratesHz.at(-1) ?? 0} frames/s, and then ${residentMb(relay.pid).toFixed(0)} MB`,
    );
    await relay.stop();
  }
  const [ours = 0, , router] = ratesHz;
  if (router !== undefined) judge("loss-free rate, over the router's", ours / router, 'at least', 1 / 3);
}

async function compareRelays(folder: string): Promise<void> {
  const program = process.env.BAUDGUARD_ROUTER;
  const routers = program ? [await startRouter(program, folder)] : [];
  const guard = await startGuard(folder);
  const relays = [guard.relay, await startBareRelay(), ...routers];
  await through(relays, async (ends) => {
    const startMs = performance.now();
    await measure.warmUp(ends, relays);
    const idleP99Us = wants('imu', 'loaded', 'memory')
      ? await sideBySide(ends, relays, guard, 'With the IMU streams that the hold uses')
      : NaN;
    if (wants('loaded')) await underLoad(ends, relays, idleP99Us);
    ends.sendsImu = false;
    if (wants('plain')) await sideBySide(ends, relays, guard, "With PX4's onboard streams alone");
    if (wants('settled')) await onceSettled(ends, relays, guard, startMs);
    if (wants('memory')) measure.judgeMemory(guard);
    if (wants('restart')) await failTheApi(guard);
    if (wants('rate')) await flood(ends, relays, guard);
  });
}

/** What is left of the guard's CPU without its kernel, and what it would save behind a native relay. */
async function findFloor(folder: string): Promise<void> {
  const [bare, unjudged] = [await startBareRelay(), await startUnjudgedRelay(folder)];
  const guard = await startGuard(folder);
  const bundled = await startGuard(mkdtempSync(join(folder, 'bundled-')));
  const relays = [bare, unjudged, guard.relay, bundled.relay];
  const use = async (ends: Ends) => {
    // Two guards at the full rate would leave their children no core.
    await measure.warmUp(ends, relays, measure.WARM_UP_HZ / 4);
    const { cpuPercents } = await measure.ordinaryLoad(ends, relays, guard, 4 * seconds);
    const names = [bare.name, unjudged.name, guard.relay.name, `the same, hearing every ${BUNDLE_MS} ms`];
    console.log("\nWhere the CPU goes, with the IMU's streams");
    console.table(
      cpuPercents.map((percent, index) => ({
        relay: names[index],
        cpuPercent: Number(percent.toFixed(2)),
        overBare: Number((percent / (cpuPercents[0] ?? NaN)).toFixed(2)),
      })),
    );
  };
  await through(relays, use, { bundledPort: bundled.relay.ports.autopilot });
}

/** What is left of the guard's latency if it gives no verdict and runs no cycle. */
async function findLatencyFloor(folder: string): Promise<void> {
  const program = process.env.BAUDGUARD_ROUTER;
  if (!program) return;
  const relays = [
    await startUnjudgedRelay(folder),
    await startBareRelay(),
    await startRouter(program, folder),
  ];
  await through(relays, async (ends) => {
    await measure.warmUp(ends, relays);
    const added = await measure.addedLatenciesUs(ends, relays, seconds);
    console.log('\nAdded latency with no kernel');
    console.table(
      relays.map(({ name }, index) => ({
        relay: name,
        addedP50Us: added[index]?.p50,
        addedP99Us: added[index]?.p99,
      })),
    );
  });
}

/** A pseudo-terminal takes no time for a byte, so this is what the guard adds to the line's own time. */
async function onSerialLine(folder: string): Promise<void> {
  const line = await openLine(join(folder, 'tty'));
  const guard = await startGuard(folder, {}, `serial://${line.path}:${BAUD}`);
  const lineUs = (circlingSetpoint(1).length * 10 * 1e6) / BAUD;
  const use = async (ends: Ends) => {
    await measure.warmUp(ends, [guard.relay]);
    await measure.waitUntilItProceeds(ends, guard);
    const [added] = await measure.addedLatenciesUs(ends, [guard.relay], seconds, measure.SERIAL_HZ);
    const load = await measure.ordinaryLoad(ends, [guard.relay], guard, seconds / 2);
    console.log(`\nOn a ${BAUD}-baud line, at ${load.framesPerS.toFixed(0)} frames/s of telemetry`);
    console.log(`Added µs at p50 / p99: ${added?.p50 ?? NaN} / ${added?.p99 ?? NaN}`);
    console.log(`CPU: ${load.cpuPercents[0]?.toFixed(2) ?? ''}% of a core`);
    judge(
      "added latency at p99, over a setpoint's time on the line",
      (added?.p99 ?? NaN) / lineUs,
      'at most',
      0.2,
    );
  };
  await through([guard.relay], use, { line }).finally(line.close);
}

async function timeHolds(folder: string): Promise<void> {
  const guard = await startGuard(folder, ONE_BAD_OUTCOME);
  await through([guard.relay], async (ends) => {
    await measure.warmUp(ends, [guard.relay]);
    const delaysUs = await measure.holdDelaysUs(ends, guard, holds);
    const { p50, p99, max } = measure.spreadOf(delaysUs);
    console.log(`\nFrame to hold: ${p50} / ${p99} µs; the first ${delaysUs[0] ?? NaN}, the worst ${max}`);
    judge('frame to hold at p99, in % of a cycle', (100 * p99) / CYCLE_US, 'at most', 5);
  });
}

function watchGrowth(): void {
  console.log('\nGrowth, on virtual time');
  const command = ['--import', 'tsx', 'bench/memory.ts', String(GROWTH_HOURS)];
  if (spawnSync(process.execPath, command, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}

async function inOwnFolder(part: (folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'baudguard-bench-'));
  await part(folder).finally(() => rmSync(folder, { recursive: true }));
}

if (wants('imu', 'memory', 'loaded', 'plain', 'settled', 'restart', 'rate')) await inOwnFolder(compareRelays);
if (wants('floor')) await inOwnFolder(findFloor);
if (wants('floor')) await inOwnFolder(findLatencyFloor);
if (wants('serial')) await inOwnFolder(onSerialLine);
if (wants('holds')) await inOwnFolder(timeHolds);
if (wants('growth')) watchGrowth();
