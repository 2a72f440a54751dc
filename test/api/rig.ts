// A guard with its API, a simulated vehicle in the air, and a state folder with agents and tokens.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { realTimeS } from '../../src/demo/real-time.js';
import { Database } from '../../src/ledger/database.js';
import { register } from '../../src/ledger/registry.js';
import { sha256 } from '../../src/ledger/sha256.js';
import { issueToken, type Holder } from '../../src/ledger/tokens.js';
import { openLink } from '../../src/links/link.js';
import { agentSchema } from '../../src/schema/contract.js';
import { SimulatedVehicle } from '../../src/sim/simulated-vehicle.js';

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
  };
}

export async function hoveringVehicle() {
  const vehicle = new SimulatedVehicle({ autopilot: 'ardupilot', airborne: true });
  const link = await openLink('udpin://127.0.0.1:0', { onFrame: (bytes) => vehicle.receive(bytes) });
  const stop = new AbortController();
  const flown = (async () => {
    for await (const timeS of realTimeS(stop.signal)) {
      for (const frame of vehicle.advanceTo(timeS)) link.send(frame);
    }
    await link.close();
  })();
  return {
    vehicle,
    url: `udpout://127.0.0.1:${link.address?.port}`,
    close() {
      stop.abort();
      return flown;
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
