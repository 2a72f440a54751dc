// The guard beside mavlink-router and a bare Node relay, on UDP loopback. Linux only. docs/performance.md has the method.
// Usage: BAUDGUARD_ROUTER=path/to/mavlink-routerd npm run bench -- [--seconds 15] [--holds 100]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Ends } from './ends.js';
import { holdDelaysUs, latencyUs, lossFreeHz, ordinaryLoad, spreadOf, warmUp } from './measure.js';
import { raisePriority } from './priority.js';
import { startBareRelay, startGuard, startRouter, type Guard, type Relay } from './relays.js';

const CYCLE_US = 100_000;
/** A short window lets each hold end within a few cycles. */
const ONE_BAD_OUTCOME = { baud: { min_outcomes: 1, downgrade_threshold: 1, max_history: 2 } };

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '15' }, holds: { type: 'string', default: '100' } },
});
const [seconds, holds] = [Number(values.seconds), Number(values.holds)];
const routerProgram = process.env.BAUDGUARD_ROUTER;
const folder = mkdtempSync(join(tmpdir(), 'baudguard-bench-'));

async function through<T>(relay: Relay | undefined, measure: (ends: Ends) => Promise<T>): Promise<T> {
  const ends = await Ends.open();
  try {
    if (relay) {
      ends.ports = relay.ports;
      raisePriority(relay.child.pid);
    }
    return await measure(ends);
  } finally {
    ends.close();
    await relay?.stop();
  }
}

function row(name: string, relay: Relay, guard?: Guard) {
  return through(relay, async (ends) => {
    await warmUp(ends, guard ? undefined : 4);
    let peakMb = 0;
    const sampler = setInterval(() => (peakMb = Math.max(peakMb, relay.residentMb)), 1000).unref();
    const latency = await latencyUs(ends, seconds);
    const load = await ordinaryLoad(ends, relay, seconds / 2, guard);
    clearInterval(sampler);
    const rateHz = await lossFreeHz(ends, guard);
    console.log(
      `${name}: ${latency.p50} / ${latency.p99} µs; loss-free at ${rateHz} frames/s; ` +
        `${load.cpuPercent.toFixed(1)}% of a core at ${load.framesPerS.toFixed(0)} frames/s; ` +
        `${peakMb.toFixed(0)} MB, and ${relay.residentMb.toFixed(0)} after the flood`,
    );
    return { ...latency, ...load, peakMb, rateHz };
  });
}

function judge(what: string, value: number, bound: 'at most' | 'at least', target: number): void {
  const holds = bound === 'at most' ? value <= target : value >= target;
  console.log(
    `${holds ? 'met   ' : 'MISSED'}  ${what}: ${value.toFixed(2)} (${bound} ${Number(target.toFixed(2))})`,
  );
  if (!holds) process.exitCode = 1;
}

try {
  console.log(
    `Priority: ${raisePriority(process.pid) ? 'real-time' : 'ordinary, as this user may not have real-time'}`,
  );
  console.log('One-way time of a setpoint at 200 Hz, p50 / p99');
  const direct = await through(undefined, (ends) => warmUp(ends, 3).then(() => latencyUs(ends, seconds / 2)));
  console.log(`no relay: ${direct.p50} / ${direct.p99} µs`);
  const router = routerProgram
    ? await row('mavlink-router', await startRouter(routerProgram, folder))
    : undefined;
  const bare = await row('bare Node relay', await startBareRelay());
  const guard = await startGuard(folder);
  const ours = await row('baudguard', guard.relay, guard);
  const touchy = await startGuard(folder, ONE_BAD_OUTCOME);
  const delaysUs = await through(touchy.relay, (ends) =>
    warmUp(ends, 4).then(() => holdDelaysUs(ends, touchy, holds)),
  );
  const hold = spreadOf(delaysUs);
  console.log(
    `frame to hold: ${hold.p50} / ${hold.p99} µs; the first ${delaysUs[0] ?? NaN}, the worst ${hold.max}\n`,
  );

  if (router) {
    for (const [share, target] of [
      ['p50', 2.2],
      ['p99', 2.5],
    ] as const) {
      const ratio = (relay: typeof bare) => (relay[share] - direct[share]) / (router[share] - direct[share]);
      judge(
        `added latency at ${share}, over the router's (bare Node: ${ratio(bare).toFixed(2)})`,
        ratio(ours),
        'at most',
        target,
      );
    }
    judge("loss-free rate, over the router's", ours.rateHz / router.rateHz, 'at least', 1 / 3);
  } else {
    console.log('skipped  latency and rate against mavlink-router: BAUDGUARD_ROUTER is not set');
  }
  judge('frame to hold at p99, in % of a cycle', (100 * hold.p99) / CYCLE_US, 'at most', 5);
  judge("CPU, over the bare relay's", ours.cpuPercent / bare.cpuPercent, 'at most', 2.5);
  judge('resident memory at its highest, MB', ours.peakMb, 'at most', 150);
  judge('record, MB an hour', ours.recordMbPerHour, 'at most', 100);
} finally {
  rmSync(folder, { recursive: true });
}
