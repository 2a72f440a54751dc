// The client against a scripted server. test/examples and test/service/mcp run it against the daemon.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, it, type TestContext } from 'vitest';
import { GuardClient } from '../../../src/service/client/index.js';

type Reply = (response: ServerResponse) => void;

const LAND = { mission_context_hash: 'h', action: { type: 'land' } } as const;
const reply =
  (status: number, body: unknown, headers = {}): Reply =>
  (response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
const refuse = (status: number, code: string, headers = {}) =>
  reply(status, { error: { code, message: code } }, headers);
const flowIn = (state: string) => reply(200, { dfid: 'a', state });
const hangUp: Reply = (response) => response.destroy();

/** Gives each request the next reply, and the last one from then on. */
async function serve({ onTestFinished }: TestContext, ...replies: Reply[]) {
  const requests: { url?: string; authorization?: string; body: string }[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    requests.push({ url: request.url, authorization: request.headers.authorization, body });
    (replies[requests.length - 1] ?? replies.at(-1)!)(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  const url = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { requests, url, close, guard: new GuardClient({ url, token: 'secret' }) };
}

describe.concurrent('GuardClient', () => {
  it('resends a proposal under one key until it is judged, and gives the next one another', async (test) => {
    const { guard, requests } = await serve(test, hangUp, refuse(503, 'busy'), flowIn('EXECUTING'));
    test.expect(await guard.propose(LAND)).toMatchObject({ state: 'EXECUTING' });
    await guard.propose(LAND);
    const keys = requests.map(({ body }) => JSON.parse(body).idempotency_key);
    test.expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 0, 3]);
  });

  it('says that a proposal may be flying if the guard died with it, and gives the key', async (test) => {
    const server = await serve(test, () => server.close());
    await test.expect(server.guard.propose({ ...LAND, idempotency_key: 'mine' })).rejects.toMatchObject({
      code: 'no_answer',
      idempotencyKey: 'mine',
      message: test.expect.stringMatching(/may be flying.*"mine"/),
    });
  });

  it('says where it looked for a guard that is down, and raises no doubt', async (test) => {
    const { guard, url, close } = await serve(test, hangUp);
    close();
    await test.expect(guard.propose(LAND)).rejects.toMatchObject({
      code: 'unreachable',
      idempotencyKey: undefined,
      message: test.expect.stringMatching(
        `^Cannot reach the guard at http://${url} .*baudguard run.*try again.$`,
      ),
    });
  });

  it.for([
    ['unauthorized', refuse(401, 'unauthorized')],
    ['malformed_request', refuse(400, 'malformed_request')],
    ['rate_limited', refuse(429, 'rate_limited', { 'retry-after': '60' })],
    ['not_a_guard', reply(200, '<html>')],
    ['not_a_guard', reply(200, { hello: 'world' })],
    ['not_a_guard', reply(307, '', { location: '/elsewhere' })],
  ] as const)('gives up at once on %s', async ([code, answer], test) => {
    const { guard, requests } = await serve(test, answer);
    await test.expect(guard.propose(LAND)).rejects.toMatchObject({ name: 'GuardError', code });
    test.expect(requests).toHaveLength(1);
  });

  it('waits through an escalation to the end of a flow, but not past its timeout', async (test) => {
    const { guard, requests } = await serve(test, flowIn('ESCALATED'), flowIn('ESCALATED'), flowIn('CLOSED'));
    test.expect(await guard.waitForFlow('a', { timeoutS: 0 })).toMatchObject({ state: 'ESCALATED' });
    test.expect(await guard.waitForFlow('../a?b')).toMatchObject({ state: 'CLOSED' });
    test.expect(requests[2]?.url).toMatch(/^\/v1\/flows\/\.\.%2Fa%3Fb\?wait_s=[\d.]+$/);
  });

  it('stops waiting when it is told to', async (test) => {
    const stop = new AbortController();
    const { guard } = await serve(test, () => stop.abort(new Error('enough')));
    await test.expect(guard.waitForFlow('a', { signal: stop.signal })).rejects.toThrow(/^enough$/);
  });

  it('takes an address and a token as they are pasted, and never repeats a token', async (test) => {
    const { url, requests } = await serve(test, reply(200, { flows: [] }));
    await new GuardClient({ url: ` http://${url}/v1/ `, token: 'secret\r\n' }).flows({ limit: 3 });
    test.expect(requests).toMatchObject([{ url: '/v1/flows?limit=3', authorization: 'Bearer secret' }]);
    test
      .expect(() => new GuardClient({ url, token: 'top\nsecret' }))
      .toThrow(/^(?!.*secret).*BAUDGUARD_TOKEN/s);
    test.expect(() => new GuardClient({ url: `udpin://${url}`, token: 't' })).toThrow('not an HTTP address');
  });
});
