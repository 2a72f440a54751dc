// How late the real daemon's cycles run under each kind of strain, and what kill -9 costs.
// Usage: npm run bench:faults
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { common } from 'node-mavlink';
import { z } from 'zod';
import { realTimeS } from '../src/tools/demo/real-time.js';
import { openLink } from '../src/runtime/links/link.js';
import { readMcap } from '../src/record/mcap-reader.js';
import { healthSchema } from '../src/schema/health.js';
import { build, FrameWriter } from '../src/sim/protocol/codec.js';
import { SimulatedVehicle } from '../src/sim/simulated-vehicle.js';

const STRAIN_MS = 8000;
const PERIOD_MS = 100;
const HOST = '127.0.0.1';

const logLine = z.object({
  code: z.string(),
  url: z.string().optional(),
  log_path: z.string().optional(),
  links: z.array(z.object({ address: z.object({ port: z.int() }).optional() })).optional(),
});

async function startGuard(folder: string, autopilotUrl: string) {
  const links = ['--autopilot', autopilotUrl, '--agent', 'tcpin://:0', '--operator', 'tcpin://:0'];
  const args = [resolve('dist/cli/main.js'), 'run', ...links, '--state-dir', 'state', '--http', `${HOST}:0`];
  const NODE_OPTIONS = `--require ${JSON.stringify(resolve('test/runtime/daemon/saboteur.cjs'))}`;
  const child = spawn(process.execPath, args, { cwd: folder, env: { ...process.env, NODE_OPTIONS } });
  const lines = new Map<string, z.infer<typeof logLine>>();
  createInterface(child.stdout).on('line', (text) => {
    const line = logLine.parse(JSON.parse(text));
    lines.set(line.code, line);
  });
  while (!lines.has('ready')) {
    if (child.exitCode !== null) throw new Error('the guard did not start');
    await sleep(10);
  }
  const { links: [, agent, operator] = [], log_path: logPath = '' } = lines.get('started') ?? {};
  const healthUrl = `${lines.get('http_listening')?.url ?? ''}/v1/health`;
  const dial = (port = 0) => connect(port, HOST).on('error', () => undefined);
  return {
    child,
    logPath: join(folder, logPath),
    agent: () => dial(agent?.address?.port),
    operator: () => dial(operator?.address?.port),
    health: async () => healthSchema.parse(await (await fetch(healthUrl)).json()),
  };
}
type Guard = Awaited<ReturnType<typeof startGuard>>;

/** As fast as the guard will take them. The gate refuses a shell, so the simulator is spared. */
function flood(socket: Socket): void {
  const shell = new FrameWriter({ systemId: 1, componentId: 191 }).encode(
    build(common.SerialControl, { count: 1 }),
  );
  const burst = Buffer.concat(Array.from({ length: 1000 }, () => shell));
  const pour = () => {
    while (socket.writable && socket.write(burst));
  };
  socket.resume().on('drain', pour).on('connect', pour);
}

/** Each begins a strain, and returns what ends it. */
const STRAINS: Record<string, (guard: Guard, folder: string) => () => unknown> = {
  none: () => () => undefined,
  'a stuck TCP client': (guard) => {
    const socket = guard.operator().pause();
    return () => socket.destroy();
  },
  'a stuck log reader': (guard) => {
    guard.child.stdout.pause();
    const visitors = setInterval(() => guard.agent().end().resume(), 5);
    return () => {
      clearInterval(visitors);
      guard.child.stdout.resume();
    };
  },
  'a clock that jumps': (guard) => {
    const jumps = setInterval(() => guard.child.kill('SIGUSR2'), 1000);
    return () => clearInterval(jumps);
  },
  'a stalled disk': (_guard, folder) => {
    writeFileSync(join(folder, 'disk'), 'stalled');
    return () => rmSync(join(folder, 'disk'));
  },
  'a flooding agent': (guard) => {
    const socket = guard.agent();
    flood(socket);
    return () => socket.resetAndDestroy();
  },
};

async function cycleStampsMs(path: string): Promise<number[]> {
  const stampsMs = [];
  for await (const event of readMcap(path)) {
    for (const { topic, timeNs } of event.type === 'messages' ? event.messages : [])
      if (topic === '/decisions') stampsMs.push(Number(timeNs) / 1e6);
  }
  return stampsMs;
}

async function measure(folder: string, autopilotUrl: string): Promise<boolean> {
  const guard = await startGuard(folder, autopilotUrl);
  const periods = [];
  for (const [name, begin] of Object.entries(STRAINS)) {
    const before = await guard.health();
    const end = begin(guard, folder);
    await sleep(STRAIN_MS);
    const after = await guard.health();
    end();
    periods.push({ name, before, after });
  }
  await sleep(3000);
  const { uptime_s: killedS, recorder } = await guard.health();
  guard.child.kill('SIGKILL');
  const killedMs = performance.now();
  await once(guard.child, 'exit');
  const next = await startGuard(folder, autopilotUrl);
  const restartS = (performance.now() - killedMs) / 1000;
  next.child.kill();
  await once(next.child, 'exit');

  const stampsMs = await cycleStampsMs(guard.logPath);
  const rows = periods.map(({ name, before, after }) => {
    const during = stampsMs.filter((ms) => ms >= before.uptime_s * 1000 && ms <= after.uptime_s * 1000);
    const latenessMs = during.map((ms) => ms % PERIOD_MS).sort((a, b) => a - b);
    return {
      strain: name,
      cycles: during.length,
      missed: after.cycle.missed - before.cycle.missed,
      'median late, ms': latenessMs[latenessMs.length >> 1]?.toFixed(1),
      'worst, ms': latenessMs.at(-1)?.toFixed(1),
      'agent frames': (after.links[1]?.frames ?? 0) - (before.links[1]?.frames ?? 0),
    };
  });
  console.table(rows);
  const lostS = killedS - (stampsMs.at(-1) ?? 0) / 1000;
  console.log(`gaps in the record: ${recorder.gaps}`);
  console.log(`kill -9 lost ${lostS.toFixed(2)} s of record; guarding again after ${restartS.toFixed(2)} s`);
  return rows.every(({ missed }) => missed === 0) && recorder.gaps === 0 && lostS <= 1;
}

const folder = mkdtempSync(join(tmpdir(), 'baudguard-'));
const vehicle = new SimulatedVehicle({ autopilot: 'px4', airborne: 30 });
const link = await openLink(`udpin://${HOST}:0`, { onFrame: (bytes) => vehicle.receive(bytes) });
const landed = new AbortController();
void (async () => {
  for await (const timeS of realTimeS(landed.signal))
    for (const frame of vehicle.advanceTo(timeS)) link.send(frame);
})();
try {
  process.exitCode = (await measure(folder, `udpout://${HOST}:${link.address?.port ?? 0}`)) ? 0 : 1;
} finally {
  landed.abort();
  await link.close();
  rmSync(folder, { recursive: true });
}
