// A guard with its API, a simulated vehicle in the air, and a state folder with agents and tokens.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pino from 'pino';
import { expect } from 'vitest';
import { startDaemon } from '../../../src/runtime/daemon/daemon.js';
import { Database } from '../../../src/service/ledger/database.js';
import { register } from '../../../src/service/ledger/registry.js';
import { sha256 } from '../../../src/service/ledger/sha256.js';
import { issueToken, type Holder } from '../../../src/service/ledger/tokens.js';
import { openLink } from '../../../src/runtime/links/link.js';
import { configSchema } from '../../../src/schema/config.js';
import { agentSchema } from '../../../src/schema/contract.js';
import type { LogRecord } from '../../../src/schema/records.js';
import { SimulatedVehicle, type SimulatedVehicleOptions } from '../../../src/sim/simulated-vehicle.js';
import { eventually } from '../../runtime/links/far-ends.js';

const STEP_MS = 20;
/** Under 32 frames, which is all that Node reads from a socket in a turn. */
const MAX_STEP_MS = 50;
const MISSION = 'Photograph the north field.';

export function entry(agentId: string, contract: object = {}, rest: object = {}) {
  return agentSchema.parse({
    agent_id: agentId,
    version: '1',
    created_by: 'safety',
    created_at: '2026-01-10',
    mission: MISSION,
    contract: {
      role: 'EXECUTOR',
      allowed_actions: ['goto', 'stop', 'land'],
      max_altitude_above_home_m: 40,
      ...contract,
    },
    ...rest,
  });
}

export const goto = (altitudeM: number, rest: object = {}) => ({
  mission_context_hash: sha256(MISSION),
  action: { type: 'goto', north_of_home_m: 0, east_of_home_m: 0, altitude_above_home_m: altitudeM },
  justification: 'a test',
  confidence: 1,
  ...rest,
});

/** The ledger as another process has it. */
export function stateFolder() {
  const path = mkdtempSync(join(tmpdir(), 'baudguard-'));
  const database = Database.open(path);
  const token = (holder: Holder) => issueToken(database, holder);
  return {
    path,
    database,
    operator: token({ role: 'operator', name: 'safety-pilot' }),
    /** Registers an agent, and gives its token. */
    agent(name: string, contract?: object): string {
      register(database, entry(name, contract));
      return token({ role: 'agent', name });
    },
    remove() {
      database.close();
      rmSync(path, { recursive: true });
    },
  };
}

/** It flies in real time, but loses the time for which the machine stalls. */
export async function simulatedVehicle(
  options: SimulatedVehicleOptions = { autopilot: 'ardupilot', airborne: true },
) {
  const vehicle = new SimulatedVehicle(options);
  const cut = { uplink: false, downlink: false };
  const link = await openLink('udpin://127.0.0.1:0', {
    onFrame: (bytes) => cut.uplink || vehicle.receive(bytes),
  });
  let [flownMs, lastMs] = [0, performance.now()];
  const timer = setInterval(() => {
    flownMs += Math.min(performance.now() - lastMs, MAX_STEP_MS);
    lastMs = performance.now();
    for (const frame of vehicle.advanceTo(flownMs / 1e3)) if (!cut.downlink) link.send(frame);
  }, STEP_MS);
  return {
    vehicle,
    /** Set either to lose every frame that goes that way. */
    cut,
    url: `udpout://127.0.0.1:${link.address?.port}`,
    flownMs: () => flownMs,
    close() {
      clearInterval(timer);
      return link.close();
    },
  };
}

/** The daemon, once it proceeds. It runs on the vehicle's clock, so no stall makes telemetry look stale. */
export async function guardedVehicle(
  state: ReturnType<typeof stateFolder>,
  options: { vehicle?: SimulatedVehicleOptions; config?: object } = {},
) {
  const simulator = await simulatedVehicle(options.vehicle);
  const logDir = join(state.path, 'logs');
  const lines: { code: string; link?: string; url?: string }[] = [];
  const records: LogRecord[] = [];
  const daemon = await startDaemon({
    config: configSchema.parse({
      autopilot: simulator.url,
      http: '127.0.0.1:0',
      log_dir: logDir,
      state_dir: state.path,
      ...options.config,
    }),
    logger: pino({}, { write: (line) => lines.push(JSON.parse(line)) }),
    onRecord: (record) => record.topic === '/orders' && records.push(record),
    clockMs: simulator.flownMs,
  });
  const url = daemon.httpUrl!;
  await eventually(async () => {
    const ready = { guard: { decision: 'proceed' }, vehicle: { north_of_home_m: expect.any(Number) } };
    expect((await request(`${url}/v1/status`, state.operator)).body).toMatchObject(ready);
  });
  return {
    ...{ vehicle: simulator.vehicle, cut: simulator.cut, daemon, url, logDir, lines },
    orders: () => records.map(({ message }) => message),
    async close() {
      await daemon.stop();
      await simulator.close();
      state.remove();
    },
  };
}

/** GETs, or POSTs if there is a body. */
export async function request(url: string, token?: string, body?: unknown) {
  const response = await fetch(url, {
    method: body === undefined ? 'GET' : 'POST',
    headers: token === undefined ? {} : { Authorization: `Bearer ${token}` },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  return { status: response.status, headers: response.headers, body: JSON.parse(await response.text()) };
}
