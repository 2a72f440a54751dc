// The guard beside mavlink-router and a bare Node relay, on Linux. docs/performance.md has the method.
// Usage: BAUDGUARD_ROUTER=path/to/mavlink-routerd npm run bench -- [--seconds 15] [--holds 100]
// A count of 0 leaves that part out.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Ends } from './ends.js';
import { holdDelaysUs, latenciesUs, lossFreeHz, ordinaryLoad, spreadOf, warmUp } from './measure.js';
import { raisePriority } from './priority.js';
import { startBareRelay, startGuard, startRouter, type Relay } from './relays.js';

const CYCLE_US = 100_000;
/** A short window lets each hold end within a few cycles. */
const ONE_BAD_OUTCOME = { baud: { min_outcomes: 1, downgrade_threshold: 1, max_history: 2 } };

function judge(what: string, value: number, bound: 'at most' | 'at least', target: number): void {
  const holds = value >= 0 && (bound === 'at most' ? value <= target : value >= target);
  console.log(
    `${holds ? 'met   ' : 'MISSED'}  ${what}: ${value.toFixed(2)} (${bound} ${target.toPrecision(3)})`,
  );
  if (!holds) process.exitCode = 1;
}

async function through(relays: Relay[], measure: (ends: Ends) => Promise<void>): Promise<void> {
  const ends = await Ends.open(relays.map(({ ports }) => ports.autopilot));
  try {
    for (const { child } of relays) raisePriority(child.pid);
    console.log(`Priority: ${raisePriority(process.pid) ? 'real-time' : 'ordinary'}`);
    await measure(ends);
  } finally {
    ends.close();
    await Promise.all(relays.map((relay) => relay.stop()));
  }
}

async function compareRelays(folder: string, seconds: number): Promise<void> {
  const program = process.env.BAUDGUARD_ROUTER;
  const routers = program ? [await startRouter(program, folder)] : [];
  const guard = await startGuard(folder);
  const relays = [guard.relay, await startBareRelay(), ...routers];
  await through(relays, async (ends) => {
    const ports = relays.map((relay) => relay.ports.agent);
    await warmUp(ends, ports);
    let peakMb = 0;
    const sampler = setInterval(() => (peakMb = Math.max(peakMb, guard.relay.residentMb)), 1000).unref();
    const [direct, ...latencies] = await latenciesUs(ends, [ends.port, ...ports], seconds);
    const load = await ordinaryLoad(ends, relays, guard, seconds);
    clearInterval(sampler);

    console.log(`No relay: ${direct?.p50 ?? NaN} / ${direct?.p99 ?? NaN} µs one way, at p50 / p99`);
    console.log(`Telemetry: ${load.framesPerS.toFixed(0)} frames/s`);
    const rows = [];
    for (const [index, relay] of relays.entries()) {
      const row = {
        relay: relay.name,
        addedP50Us: (latencies[index]?.p50 ?? NaN) - (direct?.p50 ?? NaN),
        addedP99Us: (latencies[index]?.p99 ?? NaN) - (direct?.p99 ?? NaN),
        cpuPercent: Number(load.cpuPercents[index]?.toFixed(1)),
        residentMb: Math.round(relay.residentMb),
        lossFreeHz: await lossFreeHz(ends, relay.ports.agent, index === 0 ? guard : undefined),
        afterFloodMb: Math.round(relay.residentMb),
      };
      rows.push(row);
      await relay.stop();
    }
    console.table(rows);

    const [ours, bare, router] = rows;
    if (!ours || !bare) return;
    if (router) {
      judge("added latency at p50, over the router's", ours.addedP50Us / router.addedP50Us, 'at most', 2.2);
      judge("added latency at p99, over the router's", ours.addedP99Us / router.addedP99Us, 'at most', 2.5);
      judge("loss-free rate, over the router's", ours.lossFreeHz / router.lossFreeHz, 'at least', 1 / 3);
    } else {
      console.log('skipped  latency and rate beside mavlink-router: BAUDGUARD_ROUTER is not set');
    }
    judge("CPU, over the bare relay's", ours.cpuPercent / bare.cpuPercent, 'at most', 2.5);
    judge('resident memory at its highest, MB', peakMb, 'at most', 150);
    judge('record, MB an hour', load.recordMbPerHour, 'at most', 100);
  });
}

async function timeHolds(folder: string, holds: number): Promise<void> {
  const guard = await startGuard(folder, ONE_BAD_OUTCOME);
  await through([guard.relay], async (ends) => {
    await warmUp(ends, [guard.relay.ports.agent]);
    const delaysUs = await holdDelaysUs(ends, guard, holds);
    const { p50, p99, max } = spreadOf(delaysUs);
    console.log(`Frame to hold: ${p50} / ${p99} µs; the first ${delaysUs[0] ?? NaN}, the worst ${max}`);
    judge('frame to hold at p99, in % of a cycle', (100 * p99) / CYCLE_US, 'at most', 5);
  });
}

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '15' }, holds: { type: 'string', default: '100' } },
});
const [seconds, holds] = [Number(values.seconds), Number(values.holds)];
const folder = mkdtempSync(join(tmpdir(), 'baudguard-bench-'));
try {
  if (seconds > 0) await compareRelays(folder, seconds);
  if (holds > 0) await timeHolds(folder, holds);
} finally {
  rmSync(folder, { recursive: true });
}
