import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { connect } from 'node:net';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Daemon } from '../../../src/runtime/daemon/daemon.js';
import { setSuspension } from '../../../src/service/ledger/registry.js';
import { issueToken, revokeToken } from '../../../src/service/ledger/tokens.js';
import { ROUTES, type Route } from '../../../src/schema/api.js';
import { reportOnRecord } from '../../../src/tools/report/report.js';
import { verifyLog } from '../../../src/verify/verify.js';
import { openIndexed } from '../../record/library-reader.js';
import { eventually } from '../../runtime/links/far-ends.js';
import { goto, guardedVehicle, request, stateFolder } from './rig.js';

const state = stateFolder();
const { operator } = state;
const survey = state.agent('survey');
let rig: Awaited<ReturnType<typeof guardedVehicle>>;
let daemon: Daemon;

const call = (path: string, token?: string, body?: unknown) =>
  request(`${daemon.httpUrl}${path}`, token, body);
const propose = async (token: string, proposal: object) =>
  (await call('/v1/proposals', token, proposal)).body;
const codes = (flow: { reasons: { code: string }[] }) => flow.reasons.map(({ code }) => code);

beforeAll(async () => {
  const config = {
    agents: ['survey=udpin://127.0.0.1:0', 'script=udpin://127.0.0.1:0'],
    operators: ['udpin://127.0.0.1:0'],
    http_hosts: ['Drone.example'],
  };
  rig = await guardedVehicle(state, { config });
  ({ daemon } = rig);
});
afterAll(() => rig.close());

it('says at start-up where it listens, and which agent links have no contract', () => {
  expect(rig.lines.find(({ code }) => code === 'http_listening')?.url).toBe(daemon.httpUrl);
  expect(rig.lines.filter(({ code }) => code === 'no_contract').map(({ link }) => link)).toEqual(['script']);
});

it("runs on the vehicle's clock, so that no test here fails by a stall of the machine", () => {
  const { uptime_s: beforeS } = daemon.health();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
  expect(daemon.health().uptime_s).toBeCloseTo(beforeS);
});

describe.concurrent('who may call', () => {
  it.each(Object.values<Route>(ROUTES).filter(({ open }) => !open))(
    '$method $path takes only the tokens of $roles',
    async ({ method, path, roles }) => {
      const statusFor = async (token?: string) =>
        (await call(path.replace(/{\w+}/, 'x'), token, method === 'POST' ? {} : undefined)).status;
      expect(await Promise.all([statusFor(), statusFor(`${survey}0`)])).toEqual([401, 401]);
      expect((await statusFor(survey)) === 403).toBe(!roles.includes('agent'));
      expect((await statusFor(operator)) === 403).toBe(!roles.includes('operator'));
    },
  );

  it('takes a token as soon as it is made, and refuses it as soon as it is revoked', async () => {
    const token = issueToken(state.database, { role: 'operator', name: 'observer' });
    expect((await call('/v1/status', token)).body.operator).toBe('observer');
    revokeToken(state.database, token);
    expect((await call('/v1/status', token)).status).toBe(401);
  });

  it.each([
    [{ Host: 'rebound.example' }, 403],
    [{ Host: '127.0.0.1.rebound.example:80' }, 403],
    [{ Host: 'localhost:8080', Origin: 'http://localhost:3000' }, 403],
    [{ Origin: 'null' }, 403],
    [{ Host: 'drone.example:8080', Origin: 'http://drone.example:8080' }, 200],
    [{ Host: '[::1]:8080' }, 200],
  ])('answers %j with %i', async (headers, status) => {
    const [response] = await once(get(`${daemon.httpUrl}/v1/health`, { headers }), 'response');
    expect(response.resume().statusCode).toBe(status);
  });

  it('serves the console under a policy that allows no script but its own, and no outside server', async () => {
    const response = await fetch(`${daemon.httpUrl}/`);
    expect(response.headers.get('Content-Type')).toContain('text/html');
    expect(response.headers.get('Content-Security-Policy')).toMatch(
      /^default-src 'none'; script-src 'self';/,
    );
    expect(response.headers.get('Content-Security-Policy')).not.toMatch(/unsafe|http|\*/);
  });
});

describe.concurrent('a bad request', () => {
  it.each([
    ['{"action":', 400, 'not JSON'],
    ['[]', 400, 'the body: expected object'],
    [goto(10, { confidence: 1.5 }), 400, 'confidence'],
    [goto(10, { confidence: '0.9' }), 400, 'confidence: expected number'],
    [
      goto(10, { action: { type: 'goto', north_of_home_m: 1, east_of_home_m: 1 } }),
      400,
      'action.altitude_above_home_m is missing',
    ],
    [goto(10, { action: { type: 'flip' } }), 400, "'takeoff'"],
    [goto(10, { justification: 'x'.repeat(270_000) }), 413, '256 KiB'],
  ])('%# is refused with its cause', async (body, status, words) => {
    const answer = await call('/v1/proposals', survey, body);
    expect([answer.status, answer.body.error.message]).toEqual([status, expect.stringContaining(words)]);
  });

  it.each([
    ['/v1/nothing', 404],
    ['/v1/flows/nothing', 404],
    ['/v1/flows/%00%ff', 404],
    ['/v1/flows?limit=many', 400],
    ['/v1/orders', 405],
    ['/v1/orders/0', 404],
    ['/v1/orders/1?wait_s=soon', 400],
    ['/v1/logs/..%2Fledger.db', 404],
  ])('for %s gets a %i in the one shape of error', async (path, status) => {
    const error = { code: expect.any(String), message: expect.any(String) };
    expect(await call(path, operator)).toMatchObject({ status, body: { error } });
  });
});

describe('a flow', () => {
  it('escalates, takes one ruling, and is waited for until it closes', async () => {
    const { dfid } = await propose(survey, goto(41));
    const [waiting] = (await call('/v1/escalations', operator)).body;
    expect(waiting).toMatchObject({ dfid, state: 'ESCALATED', frozen_context: { vehicle: { armed: true } } });
    expect((await call(`/v1/flows/${dfid}?wait_s=0.05`, survey)).body.state).toBe('ESCALATED');

    const ended = call(`/v1/flows/${dfid}?wait_s=60`, survey);
    const ruling = { ruling: 'MODIFY', action: goto(10).action, note: 'Trop élevé' };
    expect((await call(`/v1/escalations/${dfid}`, operator, ruling)).body.state).toBe('EXECUTING');
    expect((await call(`/v1/escalations/${dfid}`, operator, { ruling: 'OVERRIDE' })).status).toBe(409);
    expect((await ended).body).toMatchObject({ state: 'CLOSED', ruling: { operator: 'safety-pilot' } });
    expect((await call('/v1/context', survey)).body.recent_flows[0]).toMatchObject({ dfid, state: 'CLOSED' });
    expect((await call('/v1/flows?search=ELEVE+closed', operator)).body.flows).toMatchObject([{ dfid }]);
  });

  it('is made once for one key, however many posts race, and never for another body', async () => {
    const [racer, other] = [state.agent('racer'), state.agent('other')];
    const proposal = goto(10, { idempotency_key: 'k', mission_context_hash: 'old' });
    const flows = await Promise.all(Array.from({ length: 20 }, () => propose(racer, proposal)));
    expect(new Set(flows.map(({ dfid, state }) => `${dfid} ${state}`)).size).toBe(1);
    expect((await call('/v1/flows', racer)).body.flows).toHaveLength(1);
    expect((await propose(racer, { ...proposal, confidence: 0.5 })).error.code).toBe('idempotency_conflict');
    expect((await propose(other, proposal)).dfid).not.toBe(flows[0].dfid);
    expect((await call(`/v1/flows/${flows[0].dfid}`, other)).status).toBe(403);
  });

  it('shows an agent no more of the vehicle than its context does', async () => {
    const blind = state.agent('blind', { context_fields: ['battery'] });
    const flow = await propose(blind, goto(41));
    expect(flow).toMatchObject({ path: [], frozen_context: { home: null, vehicle: { latitude_deg: null } } });
    expect((await call('/v1/context', blind)).body.recent_flows).toEqual([]);
    expect((await call(`/v1/flows/${flow.dfid}`, operator)).body.frozen_context.home).not.toBeNull();
  });

  it('is refused as soon as its agent is suspended, by command or by order, until it is restored', async () => {
    const token = state.agent('suspect');
    setSuspension(state.database, 'suspect', 'under review');
    expect(codes(await propose(token, goto(41)))).toContain('agent_suspended');
    setSuspension(state.database, 'suspect', null);
    expect(codes(await propose(token, goto(42)))).not.toContain('agent_suspended');
    const order = await call('/v1/orders', operator, { command: 'suspend', agent_id: 'suspect' });
    expect(order.body).toMatchObject({ accepted: true, operator: 'safety-pilot' });
    expect(codes(await propose(token, goto(43)))).toContain('agent_suspended');
  });
});

it('answers as its table of routes and its OpenAPI document say', async () => {
  const { body: document } = await call('/openapi.json');
  for (const { method, path, roles, answer } of Object.values<Route>(ROUTES)) {
    expect(document.paths[path][method.toLowerCase()].responses[200]).toBeDefined();
    if (method !== 'GET' || path.includes('{') || typeof answer === 'string') continue;
    const { body } = await call(path, roles.includes('operator') ? operator : survey);
    expect(answer.safeParse(body).error, path).toBeUndefined();
  }
});

describe('the metrics', () => {
  const metrics = async () => (await fetch(`${daemon.httpUrl}/metrics`)).text();

  it('are open as the health is, and tell of the guard, the vehicle and each link', async () => {
    const text = await metrics();
    expect([ROUTES.metrics.open, ROUTES.metrics.roles]).toEqual([ROUTES.health.open, ROUTES.health.roles]);
    expect(text.split('\n').filter((line) => !/^(# (HELP|TYPE) )?baudguard_/.test(line))).toEqual(['']);
    expect(text).toMatch(/^baudguard_vehicle_armed 1$/m);
    expect(text).toMatch(/^baudguard_link_frames_total{link="autopilot",role="autopilot"} [1-9]/m);
  });

  it('give the battery to an operator alone', async () => {
    const headers = { Authorization: `Bearer ${operator}` };
    const texts = [await metrics(), await (await fetch(`${daemon.httpUrl}/metrics`, { headers })).text()];
    expect(texts.map((text) => /^baudguard_\w+battery/m.test(text))).toEqual([false, true]);
  });

  it.skipIf(spawnSync('promtool', ['--version']).error)('pass promtool', async () => {
    const { status, stderr } = spawnSync('promtool', ['check', 'metrics'], {
      input: await metrics(),
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([0, '']);
  });
});

it('gives an operator the record being written with an index, and a report that says so', async () => {
  const name = basename(daemon.logPath);
  expect((await call('/v1/logs', operator)).body).toMatchObject([{ name, recording: true }]);
  const download = (path: string) =>
    fetch(`${daemon.httpUrl}${path}`, { headers: { Authorization: `Bearer ${operator}` } });
  const copy = join(state.path, 'copy.mcap');
  writeFileSync(copy, Buffer.from(await (await download(`/v1/logs/${name}`)).arrayBuffer()));
  expect((await openIndexed(readFileSync(copy))).chunkIndexes.length).toBeGreaterThan(0);
  expect(await verifyLog(copy)).toMatchObject({ sealed: 'valid', complete: false });
  const pages = [await (await download(`/v1/logs/${name}/report`)).text(), (await reportOnRecord(copy)).page];
  for (const page of pages)
    expect([/still being recorded/.test(page), /loss of power/.test(page)]).toEqual([true, false]);
});

it('lets an operator through while an agent floods and strangers hold every connection', async () => {
  const flooder = state.agent('flooder');
  const { port } = new URL(daemon.httpUrl ?? '');
  let evicted = 0;
  const idle = Array.from({ length: 520 }, () =>
    connect(Number(port), '127.0.0.1')
      .on('error', () => undefined)
      .on('close', () => (evicted += 1))
      .resume(),
  );
  await eventually(() => expect(evicted).toBeGreaterThan(0));
  // By their size alone: there are fewer of them than a burst.
  const posts = Array.from({ length: 60 }, () => call('/v1/proposals', flooder, ' '.repeat(60_000)));
  expect((await Promise.all(posts)).map(({ status }) => status)).toContain(429);
  expect((await call('/v1/orders', operator, { command: 'resume' })).body.accepted).toBe(true);
  expect((await call('/v1/context', flooder)).status).toBe(200);
  for (const socket of idle) socket.destroy();
});

it('takes orders while the ledger is stalled, and flies no proposal whose key it cannot keep', async () => {
  const proposal = goto(10, { idempotency_key: 'stalled' });
  const flown = goto(10, { idempotency_key: 'before' });
  const { dfid } = await propose(survey, flown);
  state.database.run('BEGIN EXCLUSIVE');
  const refused = call('/v1/proposals', survey, proposal);
  expect((await call('/v1/orders', operator, { command: 'stop' })).body.accepted).toBe(true);
  expect((await call('/v1/orders', operator, { command: 'resume' })).body.accepted).toBe(true);
  expect((await call('/v1/health')).status).toBe(200);
  expect((await refused).body.error.code).toBe('ledger_unavailable');
  expect((await call('/v1/status', operator)).body.flying_agent).toBeNull();
  expect((await propose(survey, flown)).dfid).toBe(dfid);
  const stop = goto(10, { action: { type: 'stop' }, idempotency_key: 'stop' });
  const first = await propose(survey, stop);
  expect([first.state, (await propose(survey, stop)).dfid]).toEqual(['EXECUTING', first.dfid]);
  state.database.run('COMMIT');
  await eventually(async () => expect((await propose(survey, proposal)).opened_ns).toBeGreaterThan(0));
});
