// A guarded vehicle with the examples' contract registered.
import { GuardClient } from '../../src/service/client/index.js';
import { readContractFile } from '../../src/runtime/daemon/contract-file.js';
import { register } from '../../src/service/ledger/registry.js';
import { issueToken } from '../../src/service/ledger/tokens.js';
import type { SimulatedVehicleOptions } from '../../src/sim/simulated-vehicle.js';
import { guardedVehicle, stateFolder } from '../service/api/rig.js';

export async function exampleGuard(vehicle: SimulatedVehicleOptions) {
  const state = stateFolder();
  for (const entry of await readContractFile('examples/contract.yaml')) register(state.database, entry);
  const token = issueToken(state.database, { role: 'agent', name: 'example' });
  const rig = await guardedVehicle(state, { vehicle, config: { agents: ['example=udpin://127.0.0.1:0'] } });
  return { ...rig, token, operatorToken: state.operator, guard: new GuardClient({ url: rig.url, token }) };
}
