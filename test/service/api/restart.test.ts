import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { register } from '../../../src/service/ledger/registry.js';
import { startGuard } from '../../runtime/daemon/guard-process.js';
import { eventually } from '../../runtime/links/far-ends.js';
import { entry, goto, request, simulatedVehicle, stateFolder } from './rig.js';

it('keeps flows, keys, budgets, suspensions and the mission through a kill -9 in flight', async () => {
  const state = stateFolder();
  const vehicle = await simulatedVehicle();
  onTestFinished(() => vehicle.close().then(state.remove));
  // This guard keeps real time, and a loaded machine stalls the simulator.
  const config = join(state.path, 'config.yaml');
  writeFileSync(
    config,
    'http: 0\nlevel: { max_attitude_age_s: 2, max_position_age_s: 5, max_estimator_age_s: 10 }',
  );
  const contract = { escalation_budget: { capacity: 1, refill_per_hour: 0 } };
  const [survey, suspect] = [state.agent('survey', contract), state.agent('suspect')];

  async function start() {
    const guard = await startGuard([
      '--autopilot',
      vehicle.url,
      '--state-dir',
      state.path,
      '--config',
      config,
    ]);
    const { url } = (await guard.logged('http_listening')) as { url?: string };
    const call = async (path: string, token: string, body?: object) =>
      (await request(`${url}${path}`, token, body)).body;
    return { guard, call };
  }

  const first = await start();
  await eventually(async () => {
    await first.call('/v1/orders', state.operator, { command: 'resume' });
    expect((await first.call('/v1/context', survey)).guard.decision).toBe('proceed');
  });
  register(state.database, entry('survey', contract, { version: '2', mission: 'Another field.' }));
  const proposal = goto(50, { idempotency_key: 'once' });
  const { dfid, state: verdict } = await first.call('/v1/proposals', survey, proposal);
  expect(verdict).toBe('ESCALATED');
  await first.call('/v1/orders', state.operator, { command: 'suspend', agent_id: 'suspect' });
  await first.guard.stop('SIGKILL');

  const { guard, call } = await start();
  await guard.logged('ready');
  const aborted = { dfid, state: 'ABORTED', reasons: [{ code: 'guard_restarted' }] };
  expect(await call(`/v1/flows/${dfid}`, survey)).toMatchObject(aborted);
  expect(await call('/v1/proposals', survey, proposal)).toMatchObject(aborted);
  expect(await call('/v1/context', survey)).toMatchObject({ contract_version: '1', escalations_left: 0 });
  expect((await call('/v1/context', suspect)).suspension).toBe('by safety-pilot');
  expect(await guard.stop()).toBe(0);
});
