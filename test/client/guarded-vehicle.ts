// The daemon and a simulated vehicle in real time, with the examples' contract registered.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import pino from 'pino';
import { expect } from 'vitest';
import { GuardClient } from '../../src/client/index.js';
import { readContractFile } from '../../src/daemon/contract-file.js';
import { startDaemon } from '../../src/daemon/daemon.js';
import { realTimeS } from '../../src/demo/real-time.js';
import { register } from '../../src/ledger/registry.js';
import { issueToken } from '../../src/ledger/tokens.js';
import { openLink } from '../../src/links/link.js';
import { configSchema } from '../../src/schema/config.js';
import { SimulatedVehicle, type SimulatedVehicleOptions } from '../../src/sim/simulated-vehicle.js';
import { stateFolder } from '../api/rig.js';
import { eventually } from '../links/far-ends.js';

export async function guardedVehicle(options: SimulatedVehicleOptions) {
  const state = stateFolder();
  for (const entry of await readContractFile('examples/contract.yaml')) register(state.database, entry);
  const token = issueToken(state.database, { role: 'agent', name: 'example' });
  const logDir = join(state.path, 'logs');
  const daemon = await startDaemon({
    config: configSchema.parse({
      autopilot: 'udpin://127.0.0.1:0',
      agents: ['example=udpin://127.0.0.1:0'],
      http: '127.0.0.1:0',
      // A loaded machine stalls the simulator, which is no fault of the vehicle's.
      level: { max_attitude_age_s: 2, max_position_age_s: 5, max_estimator_age_s: 10 },
      log_dir: logDir,
      state_dir: state.path,
    }),
    logger: pino({ level: 'silent' }),
  });

  const vehicle = new SimulatedVehicle(options);
  const onFrame = (bytes: Uint8Array) => vehicle.receive(bytes);
  const link = await openLink(`udpout://127.0.0.1:${daemon.addresses.autopilot?.port}`, { onFrame });
  const stop = new AbortController();
  const flown = (async () => {
    for await (const timeS of realTimeS(stop.signal))
      for (const frame of vehicle.advanceTo(timeS)) link.send(frame);
  })();

  const url = daemon.httpUrl!;
  const guard = new GuardClient({ url, token });
  await eventually(async () => {
    const ready = { guard: { decision: 'proceed' }, vehicle: { north_of_home_m: expect.any(Number) } };
    expect(await guard.context()).toMatchObject(ready);
  });
  return {
    ...{ vehicle, daemon, guard, url, token, logDir, operatorToken: state.operator },
    async close() {
      stop.abort();
      await Promise.all([flown, daemon.stop(), link.close()]);
      rmSync(state.path, { recursive: true });
    },
  };
}
