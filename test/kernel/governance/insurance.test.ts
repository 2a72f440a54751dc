// The example of Responsibility-Oriented Agents, an underwriter, through the code that governs flight.
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { newAgent, tokensLeft } from '../../../src/kernel/governance/agent.js';
import { judgeProposal } from '../../../src/kernel/governance/proposal.js';
import { reason } from '../../../src/kernel/governance/reason.js';
import { adoptPending, withRegistry } from '../../../src/kernel/governance/registry.js';
import { checkAtT1 } from '../../../src/kernel/governance/ruling.js';
import { assertTransition } from '../../../src/kernel/governance/transitions.js';
import { agentSchema, governanceTerms } from '../../../src/schema/contract.js';
import { flowState } from '../../../src/schema/flow.js';

const underwriterSchema = agentSchema.extend({
  contract: z.strictObject({
    ...governanceTerms,
    max_tiv: z.number(),
    prohibited_industries: z.array(z.string()),
  }),
});

const ENTRY = {
  ...underwriterSchema.parse(
    parse(`
      agent_id: underwriter_agent
      version: 1.0.0
      created_by: compliance@example.com
      created_at: 2025-02-17T10:00:00Z
      mission: Price each application at about 2% of its insured value.
      contract:
        role: EXECUTOR
        max_tiv: 3000000
        prohibited_industries: [Fireworks, CryptoMining]
        escalate_on_uncertainty: 0.65
    `),
  ),
  mission_context_hash: 'hash',
  tokens: null,
  suspension: null,
  revision: 0,
};

const limits = {
  isWayOut: (policy) => policy.decline === true,
  check: ({ total_insured_value, industry }) => [
    ...(total_insured_value > ENTRY.contract.max_tiv
      ? [reason('limit_exceeded', 'too much is insured', 'insure less', { rule: 'max_tiv' })]
      : []),
    ...(ENTRY.contract.prohibited_industries.includes(industry)
      ? [reason('action_not_allowed', `${industry} is prohibited`, 'decline it')]
      : []),
  ],
};

const POLICY = { total_insured_value: 2_750_000, premium: 55_000, industry: 'Commercial Property' };
const TOO_LARGE = { ...POLICY, total_insured_value: 4e6 };
const FIREWORKS = { ...POLICY, industry: 'Fireworks' };

const underwriter = (contract = {}, entry = {}) =>
  newAgent({ ...ENTRY, ...entry, contract: { ...ENTRY.contract, ...contract } }, 0);

function judge(agent, action, claim = {}, nowS = 0) {
  const proposal = { action, mission_context_hash: 'hash', confidence: 0.81, ...claim };
  const { state, reasons } = judgeProposal(agent, proposal, limits, nowS);
  return [state, ...reasons.map(({ code }) => code)].join(' ');
}

describe('a proposal', () => {
  test.each([
    [POLICY, {}, 'EXECUTING'],
    [POLICY, { confidence: 0.65 }, 'EXECUTING'],
    [POLICY, { confidence: 0.6 }, 'ESCALATED low_confidence'],
    [POLICY, { confidence: undefined }, 'ESCALATED low_confidence'],
    [POLICY, { mission_context_hash: 'other' }, 'REJECTED mission_hash_mismatch'],
    [POLICY, { valid_for_s: 0 }, 'REJECTED expired'],
    [TOO_LARGE, {}, 'ESCALATED limit_exceeded'],
    [FIREWORKS, {}, 'REJECTED action_not_allowed'],
    [{ ...TOO_LARGE, industry: 'Fireworks' }, {}, 'REJECTED limit_exceeded action_not_allowed'],
    [{ decline: true }, { confidence: undefined }, 'EXECUTING'],
  ])('%j with %j is %s', (action, claim, verdict) => {
    expect(judge(underwriter(), action, claim)).toBe(verdict);
  });

  test('of a STRATEGIST escalates, and of a MONITOR is rejected', () => {
    expect(judge(underwriter({ role: 'STRATEGIST' }), POLICY)).toBe('ESCALATED role_escalates');
    expect(judge(underwriter({ role: 'MONITOR' }), POLICY)).toBe('REJECTED action_not_allowed');
  });

  test('that was refused three times in a row is exhausted, whatever the order of its keys', () => {
    const agent = underwriter();
    for (let time = 0; time < 3; time++) expect(judge(agent, FIREWORKS)).toBe('REJECTED action_not_allowed');
    const reordered = Object.fromEntries(Object.entries(FIREWORKS).reverse());
    expect(judge(agent, reordered)).toBe('REJECTED action_not_allowed retries_exhausted');
    expect(judge(agent, POLICY)).toBe('EXECUTING');
    expect(judge(agent, FIREWORKS)).toBe('REJECTED action_not_allowed');
  });
});

describe('an agent', () => {
  test('has a budget of escalations that only running time refills', () => {
    const agent = underwriter({ escalation_budget: { capacity: 2, refill_per_hour: 1 } });
    const verdicts = [0, 1, 2, 3601].map((nowS) => judge(agent, TOO_LARGE, {}, nowS));
    expect(verdicts.map((each) => each.split(' ').at(-1))).toEqual([
      'limit_exceeded',
      'limit_exceeded',
      'escalation_budget_spent',
      'limit_exceeded',
    ]);
    const restarted = newAgent({ ...agent.entry, tokens: tokensLeft(agent, 3601) }, 0);
    expect(judge(restarted, TOO_LARGE)).toMatch(/^REJECTED/);
  });

  test('that keeps breaking its contract is suspended until the registry restores it', () => {
    const agent = underwriter({ suspend_after: { violations: 2, within_s: 10 } });
    for (const nowS of [0, 20]) judge(agent, FIREWORKS, {}, nowS);
    expect(agent.suspension).toBeNull();
    judge(agent, FIREWORKS, {}, 25);
    withRegistry([agent], [agent.entry], 26);
    expect(judge(agent, POLICY, {}, 1e4)).toBe('REJECTED agent_suspended');
    withRegistry([agent], [{ ...agent.entry, revision: 1 }], 1e4);
    expect(judge(agent, POLICY, {}, 1e4)).toBe('EXECUTING');
  });

  test('keeps its mission while work is under way, and its spent budget across versions', () => {
    const agent = underwriter({}, { tokens: 0 });
    withRegistry([agent], [{ ...ENTRY, version: '2', mission_context_hash: 'new' }], 0);
    expect(adoptPending(agent, true, 0)).toBe(false);
    expect(adoptPending(agent, false, 0)).toBe(true);
    expect(judge(agent, TOO_LARGE, { mission_context_hash: 'new' })).toMatch(/escalation_budget_spent/);
  });
});

test('an override lifts only the limits that the operator saw', () => {
  const atT1 = (ruling, action, seen, changes = []) =>
    checkAtT1(
      underwriter(),
      { reasons: limits.check(seen), ageS: 1, changes },
      { ruling, action },
      limits,
    ).map(({ code }) => code);
  expect(atT1('OVERRIDE', TOO_LARGE, TOO_LARGE)).toEqual([]);
  expect(atT1('OVERRIDE', TOO_LARGE, POLICY)).toEqual(['limit_exceeded']);
  expect(atT1('OVERRIDE', FIREWORKS, FIREWORKS)).toEqual(['action_not_allowed']);
  expect(atT1('OVERRIDE', POLICY, POLICY, [reason('state_changed', '', '')])).toEqual(['state_changed']);
  expect(atT1('MODIFY', TOO_LARGE, TOO_LARGE)).toEqual(['limit_exceeded']);
});

test('a flow that has ended never moves again', () => {
  for (const from of ['CLOSED', 'REJECTED', 'ABORTED']) {
    for (const to of flowState.options) expect(() => assertTransition(from, to)).toThrow(/cannot go/);
  }
});
