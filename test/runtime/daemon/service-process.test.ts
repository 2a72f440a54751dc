import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { setSuspension } from '../../../src/service/ledger/registry.js';
import { goto, request, simulatedVehicle, stateFolder } from '../../service/api/rig.js';
import { eventually, udpEnd } from '../links/far-ends.js';
import { clientHeartbeat, GROUND_STATION } from '../links/frames.js';
import { onFinished, session, shared } from '../links/session.js';
import { startGuard } from './guard-process.js';

/** The processes that have not ended, with their parents and groups. */
const processes = () =>
  readdirSync('/proc').flatMap((pid) => {
    try {
      const [state, parent, group] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ');
      return state === 'Z' ? [] : [{ pid: Number(pid), parent: Number(parent), group: Number(group) }];
    } catch {
      return [];
    }
  });

const childrenOf = (guardPid: number) =>
  processes().flatMap(({ pid, parent }) => (parent === guardPid ? pid : []));
const serviceOf = (guardPid: number) =>
  childrenOf(guardPid).find((pid) =>
    readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('service/main.js'),
  )!;

session("a guard whose service's process fails in flight", (anyStep) => {
  const step = (name: string, body: () => Promise<void>) => anyStep(name, body, process.platform === 'linux');
  const flight = shared(async () => {
    const state = stateFolder();
    const vehicle = await simulatedVehicle();
    onFinished(() => vehicle.close().then(state.remove));
    const config = join(state.path, 'config.yaml');
    // This guard keeps real time, and a loaded machine stalls the simulator.
    writeFileSync(config, 'level: { max_attitude_age_s: 2, max_position_age_s: 5, max_estimator_age_s: 10 }');
    const survey = state.agent('survey');
    state.agent('suspect');
    const links = ['--autopilot', vehicle.url, '--operator', 'udpin://127.0.0.1:0', '--http', '0'];
    const guard = await startGuard([...links, '--state-dir', state.path, '--config', config]);
    const { url } = await guard.logged('http_listening');
    const call = async (path: string, token: string, body?: object) =>
      (await request(`${url}${path}`, token, body)).body;
    const order = (body: object) => call('/v1/orders', state.operator, body);
    const children = () => childrenOf(guard.pid);
    let outages = 0;
    async function fail(signal: NodeJS.Signals) {
      process.kill(serviceOf(guard.pid), signal);
      await guard.logged('api_recovered', undefined, ++outages);
    }
    await eventually(async () => expect((await call('/v1/context', survey)).guard.decision).toBe('proceed'));
    return { state, guard, survey, call, order, children, fail };
  });

  step('comes back at the same address, with its run, its orders and what waits for a ruling', async () => {
    const { state, guard, survey, call, order, fail } = await flight();
    const station = await udpEnd(guard.port('operator-1'));
    await station.send(clientHeartbeat(0, GROUND_STATION));
    await eventually(() => expect(station.inbox.packets).not.toEqual([]));
    const proposal = goto(50, { idempotency_key: 'once' });
    const { dfid } = await call('/v1/proposals', survey, proposal);
    const resumed = await order({ command: 'resume' });
    const { run_id } = await call('/v1/status', state.operator);

    await fail('SIGKILL');
    expect(station.inbox.bytes.includes('the console and the API are restarting')).toBe(true);
    expect(await call('/v1/status', state.operator)).toMatchObject({ run_id, orders: [resumed] });
    expect(await call(`/v1/orders/${resumed.id}`, state.operator)).toEqual(resumed);
    expect(await call('/v1/proposals', survey, proposal)).toMatchObject({ dfid, state: 'ESCALATED' });
    const stored = () => state.database.all('SELECT dfid, is_open FROM flows');
    expect(stored()).toMatchObject([{ dfid, is_open: 1 }]);
    expect((await call(`/v1/escalations/${dfid}`, state.operator, { ruling: 'ABORT' })).state).toBe(
      'ABORTED',
    );
    expect(stored()).toMatchObject([{ dfid, is_open: 0 }]);
    expect((await call('/v1/health', survey)).problems.map(({ code }) => code)).not.toContain('api_problem');
  });

  step(
    'replaces one that hangs, takes orders before the ledger opens, and saves what that lacks',
    async () => {
      const { state, survey, call, order, fail } = await flight();
      const { dfid } = await call('/v1/proposals', survey, goto(50));
      state.database.run('BEGIN IMMEDIATE');
      // Its answer waits for the ledger, and is lost.
      order({ command: 'suspend', agent_id: 'survey' }).catch(() => undefined);
      await eventually(async () =>
        expect((await call('/v1/orders/2', state.operator)).state).toBe('confirmed'),
      );
      await fail('SIGSTOP');
      expect((await order({ command: 'stop' })).accepted).toBe(true);
      state.database.run('COMMIT');
      await eventually(() => {
        const [flow] = state.database.all('SELECT flow FROM flows WHERE dfid = ? AND is_open = 0', dfid);
        expect(JSON.parse(flow.flow).reasons[0].code).toContain('suspended');
        expect(state.database.all('SELECT agent_id FROM agents WHERE suspension IS NOT NULL')).toHaveLength(
          1,
        );
      });
    },
  );

  step('keeps its contracts and tokens if the ledger has gone meanwhile, and follows it again', async () => {
    const { state, guard, call, order, fail } = await flight();
    const path = join(state.path, 'ledger.db');
    renameSync(path, `${path}.away`);
    await fail('SIGKILL');
    await eventually(() => expect(JSON.stringify(guard.lines)).toContain('the ledger is missing'));
    expect((await order({ command: 'resume' })).accepted).toBe(true);
    renameSync(`${path}.away`, path);
    setSuspension(state.database, 'suspect', 'by hand');
    await eventually(async () =>
      expect((await call('/v1/agents', state.operator)).map(({ suspension }) => suspension).sort()).toEqual([
        'by hand',
        'by safety-pilot',
      ]),
    );
  });

  step('leaves no process behind when it is killed, not even one that is stopped', async () => {
    const { guard, children } = await flight();
    const pids = children();
    expect(pids).toHaveLength(2);
    for (const pid of pids) process.kill(pid, 'SIGSTOP');
    await guard.stop('SIGKILL');
    await eventually(() => expect(processes().filter(({ group }) => pids.includes(group))).toEqual([]));
  });
});

test.skipIf(process.platform !== 'linux')(
  'saves a suspension that waits for the ledger, though a signal goes to every process',
  async () => {
    const state = stateFolder();
    onTestFinished(state.remove);
    state.agent('survey');
    const links = ['--autopilot', 'udpin://127.0.0.1:0', '--http', '0'];
    const guard = await startGuard([...links, '--state-dir', state.path]);
    const { url } = await guard.logged('http_listening');
    state.database.run('BEGIN IMMEDIATE');
    const order = { command: 'suspend', agent_id: 'survey' };
    request(`${url}/v1/orders`, state.operator, order).catch(() => undefined);
    await eventually(async () =>
      expect((await request(`${url}/v1/orders/1`, state.operator)).body.state).toBe('confirmed'),
    );
    for (const pid of childrenOf(guard.pid)) process.kill(pid, 'SIGTERM');
    const stopped = guard.stop('SIGTERM');
    await sleep(2500);
    state.database.run('COMMIT');
    await stopped;
    expect(state.database.all('SELECT agent_id FROM agents WHERE suspension IS NOT NULL')).toHaveLength(1);
  },
);

test.skipIf(process.platform !== 'linux')('does not miss a ledger that could never be made', async () => {
  const state = stateFolder();
  onTestFinished(state.remove);
  // SQLite takes no path so long.
  const stateDir = join(state.path, ...Array(3).fill('x'.repeat(200)));
  const guard = await startGuard(['--autopilot', 'udpin://127.0.0.1:0', '--state-dir', stateDir]);
  const saysSoAfter = (line: number) =>
    eventually(() => expect(JSON.stringify(guard.lines.slice(line))).toContain('has no contracts'));
  await saysSoAfter(0);
  process.kill(serviceOf(guard.pid), 'SIGKILL');
  await saysSoAfter(guard.lines.indexOf(await guard.logged('service_lost')));
  expect(JSON.stringify(guard.lines)).not.toContain('the ledger is missing');
  await guard.stop('SIGTERM');
});
