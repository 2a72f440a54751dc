// Whether memory grows over a long flight: the kernel and the record, under a contract, on virtual time. It counts
// the data in a heap snapshot. Resident memory wavers by more than an hour's growth, and what V8 keeps about the
// code takes most of an hour to settle. The simulator is in the same process, so the level is not the guard's.
// Usage: npm run bench:memory -- [HOURS]
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { getHeapSnapshot } from 'node:v8';
import { FlightLog } from '../src/record/flight-log.js';
import { readContractFile } from '../src/runtime/daemon/contract-file.js';
import { configSchema } from '../src/schema/config.js';
import { SimulatedVehicle } from '../src/sim/simulated-vehicle.js';
import { ClosedLoop } from '../src/tools/closed-loop/closed-loop.js';
import { quietPx4Streams } from '../src/tools/closed-loop/quiet-streams.js';
import { judge } from './relay/judge.js';
import { circlingSetpoint } from './relay/wire.js';
import { slopeOf } from './slope.js';

const STEP_MS = 50;
const BATTERY_PERCENT = 90;
/** By then every bounded history is full. */
const SETTLED_MIN = 10;
const READINGS = 2;
/** About what the readings can resolve in 20 minutes. */
const MAX_MB_PER_HOUR = 0.2;

const ABOUT_CODE = ['code', 'hidden', 'object shape'];

const minutes = 60 * Number(process.argv[2] ?? 10);
const directory = mkdtempSync(join(tmpdir(), 'baudguard-bench-'));
const config = configSchema.parse({});
const vehicle = new SimulatedVehicle({ autopilot: 'px4', airborne: 30 });
quietPx4Streams(vehicle);
const loop = new ClosedLoop({
  vehicle,
  config,
  links: [{ id: 'survey', role: 'agent' }],
  onRecord: (record) => log.write(record),
});
const { privateKey: key } = generateKeyPairSync('ed25519');
const log: FlightLog = await FlightLog.open({
  ...{ directory, config, key, links: loop.links },
  snapshot: loop.kernel.snapshot(),
  onProblem: console.error,
});

let flownMs = 0;
function flyUntil(minute: number): void {
  for (; flownMs < minute * 60_000; flownMs += STEP_MS) {
    // Or the contract would end the flight.
    vehicle.battery.percent = BATTERY_PERCENT;
    loop.advanceTo(flownMs / 1e3);
    loop.give({ type: 'frame', link: 'survey', bytes: circlingSetpoint(flownMs / 1e3) });
    loop.tick();
  }
}

async function keptMb(): Promise<number> {
  const { snapshot, nodes } = (await json(getHeapSnapshot())) as {
    snapshot: { meta: { node_fields: string[]; node_types: [string[]] } };
    nodes: number[];
  };
  const { node_fields: fields, node_types: types } = snapshot.meta;
  const [typeAt, sizeAt] = [fields.indexOf('type'), fields.indexOf('self_size')];
  let bytes = 0;
  for (let node = 0; node < nodes.length; node += fields.length) {
    if (!ABOUT_CODE.includes(types[0][nodes[node + typeAt] ?? 0] ?? '')) bytes += nodes[node + sizeAt] ?? 0;
  }
  return bytes / 1e6;
}

try {
  const standing = { mission_context_hash: '', tokens: null, suspension: null, revision: 0 };
  const agents = (await readContractFile('config/contracts/survey.yaml')).map((entry) => ({
    ...entry,
    ...standing,
  }));
  loop.give({ type: 'registry', run_id: 'bench', agents });
  const readings: [hours: number, mb: number][] = [];
  for (let reading = 0; reading <= READINGS; reading++) {
    const minute = SETTLED_MIN + ((minutes - SETTLED_MIN) * reading) / READINGS;
    flyUntil(minute);
    const mb = await keptMb();
    readings.push([minute / 60, mb]);
    const { guard, flying_agent: flying } = loop.kernel.status(flownMs * 1e6);
    if (!vehicle.armed || flying === null) throw new Error('the agent no longer flies');
    console.log(`${minute.toFixed(0)} min: ${mb.toFixed(2)} MB; ${guard.decision}`);
  }
  judge('growth, MB an hour', Math.max(0, slopeOf(readings)), 'at most', MAX_MB_PER_HOUR);
} finally {
  await log.close();
  rmSync(directory, { recursive: true });
}
