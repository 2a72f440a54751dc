import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { McpAgent } from '../../../hil/flight/mcp-agent.js';
import { GuardClient } from '../../../src/service/client/index.js';
import { TOOLS } from '../../../src/service/client/tools.js';
import { actionSchema, proposalSchema } from '../../../src/schema/action.js';
import { exampleGuard } from '../../examples/example-guard.js';

const CLI = 'dist/cli/main.js';
let rig: Awaited<ReturnType<typeof exampleGuard>>;
let agent: McpAgent;

beforeAll(async () => {
  rig = await exampleGuard({ autopilot: 'px4' });
  agent = await McpAgent.connect(CLI, rig.url, rig.token);
});
afterAll(() => Promise.all([agent.client.close(), rig.close()]));

async function propose(action: object, more = {}) {
  const { mission_context_hash } = await agent.call('get_context');
  return agent.call('emit_policy_proposal', { mission_context_hash, action, confidence: 0.9, ...more });
}

describe('with the guard up', () => {
  it('the official client takes off, flies to a place and lands', async () => {
    const [closed, altitude_above_home_m] = [{ state: 'CLOSED', reasons: [] }, 1.5];
    expect(await agent.fly({ type: 'takeoff', altitude_above_home_m })).toMatchObject(closed);
    expect(-rig.vehicle.truth.positionNedM[2]).toBeGreaterThan(0.5);
    const place = { north_of_home_m: 0, east_of_home_m: 3, altitude_above_home_m };
    expect(await agent.fly({ type: 'goto', ...place })).toMatchObject(closed);
    expect(await agent.fly({ type: 'land' })).toMatchObject(closed);
    expect(Math.abs(rig.vehicle.truth.positionNedM[1] - 3)).toBeLessThan(1);
    expect(rig.vehicle.armed).toBe(false);
    const { flows } = await agent.call('list_flows', { limit: 2 });
    expect(flows).toMatchObject([{ action: { type: 'land' } }, { action: { type: 'goto' } }]);
  });

  it('a wait that runs out says what to do next', async () => {
    const { dfid } = await propose({ type: 'takeoff', altitude_above_home_m: 99 });
    expect(await agent.call('wait_for_flow', { dfid, timeout_s: 0.1 })).toMatchObject({
      state: 'ESCALATED',
      reasons: [{ rule: 'max_altitude_above_home_m', limit: 15 }],
      next: expect.stringContaining('Call wait_for_flow'),
    });
  });

  it('a wait returns as its flow escalates, and on an escalated one waits for the ruling', async () => {
    const { receive } = rig.vehicle;
    // The camera hears nothing, so the photo fails after it has begun.
    rig.vehicle.receive = (bytes) =>
      bytes[7] === 76 && bytes[38] === 203 ? undefined : receive.call(rig.vehicle, bytes);
    const { dfid } = await propose({ type: 'photo' });
    expect(await agent.call('wait_for_flow', { dfid })).toMatchObject({
      state: 'ESCALATED',
      next: expect.stringContaining('human operator was asked'),
    });
    rig.vehicle.receive = receive;
    const waiting = agent.call('wait_for_flow', { dfid, timeout_s: null });
    const headers = { authorization: `Bearer ${rig.operatorToken}` };
    await fetch(`${rig.url}/v1/escalations/${dfid}`, {
      method: 'POST',
      headers,
      body: '{"ruling":"OVERRIDE"}',
    });
    expect(await waiting).toMatchObject({ state: 'CLOSED', receipt: { photos_taken: 1 } });
  });

  it('a malformed proposal is told which field is wrong', async () => {
    await expect(propose({ type: 'rtl', speed: 1 })).rejects.toThrow('Unrecognized key: "speed"');
    await expect(propose({ type: 'rtl' }, { confidence: 90 })).rejects.toThrow(/<=1 at confidence/);
    await expect(propose({ type: 'takeoff' })).rejects.toThrow(/malformed_request.*altitude_above_home_m/);
    await expect(agent.call('wait_for_flow', { dfid: 'made-up' })).rejects.toThrow('not_found');
  });

  it("a wrong token, and an operator's, are told which token is needed", async () => {
    const contextFor = (token: string) => new GuardClient({ url: rig.url, token }).context();
    await expect(contextFor('wrong')).rejects.toThrow(/does not accept this token.*baudguard token --agent/);
    await expect(contextFor(rig.operatorToken)).rejects.toThrow(/agent/);
  });
});

describe('with the guard down', () => {
  beforeAll(async () => {
    await Promise.all([agent.client.close(), rig.daemon.stop()]);
    agent = await McpAgent.connect(CLI, rig.url, rig.token);
  });

  it('it lists four tools, of which only a proposal acts, in under 2,000 tokens', async () => {
    const list = await agent.client.listTools();
    expect(list.tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint])).toEqual([
      ['get_context', true],
      ['emit_policy_proposal', false],
      ['wait_for_flow', true],
      ['list_flows', true],
    ]);
    // The list has 4 characters to a token, in o200k_base.
    expect(JSON.stringify(list).length).toBeLessThan(2000 * 2.5);
  });

  it('a tool says where it looked, and what to check', async () => {
    await expect(agent.call('get_context')).rejects.toThrow(new RegExp(`${rig.url}.*baudguard run`));
  });
});

it("emit_policy_proposal has the API's fields, and explains each action", () => {
  const { shape } = TOOLS.find(({ name }) => name === 'emit_policy_proposal')!.input;
  expect(Object.keys(shape)).toEqual(Object.keys(proposalSchema.shape));
  for (const action of actionSchema.options)
    expect(shape.action.description).toContain(`${action.shape.type.value}: `);
});

it('without a token it says so in one line, and keeps standard output clean', () => {
  const run = spawnSync(process.execPath, [CLI, 'mcp', '--url', rig.url], { env: {}, encoding: 'utf8' });
  expect(run).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^.*BAUDGUARD_TOKEN.*\n$/),
  });
});
