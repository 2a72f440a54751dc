// The verdict on a proposal. It is given no free text, so no words can change it.
import type { Reason } from '../../schema/flow.js';
import { type Agent, spendToken } from './agent.js';
import { breaksContract, noteRefusal, noteViolation, retryFindings } from './conduct.js';
import { reason, stateFor } from './reason.js';

/** What a field of work plugs in. */
export interface Limits<Action> {
  /** Everything that its part of the contract, or the state of its world, has against the action now. */
  check(action: Action): Reason[];
  /** Whether the action only ends the work safely. Such a one needs no confidence and no budget. */
  isWayOut(action: Action): boolean;
}

export interface Claim<Action> {
  action: Action;
  mission_context_hash: string;
  confidence?: number;
  valid_for_s?: number;
}

export interface Verdict {
  state: 'EXECUTING' | 'ESCALATED' | 'REJECTED';
  reasons: Reason[];
}

/** What bars the agent from every action. */
export function standingFindings({ entry, suspension }: Agent): Reason[] {
  const findings: Reason[] = [];
  if (suspension !== null) {
    findings.push(
      reason('agent_suspended', `the agent is suspended: ${suspension}`, 'a human must restore it'),
    );
  }
  if (entry.contract.role === 'MONITOR') {
    const details = { rule: 'role', limit: 'MONITOR' };
    findings.push(reason('action_not_allowed', 'a MONITOR only reads', 'leave it to an EXECUTOR', details));
  }
  return findings;
}

export function expiryFindings(validForS: number | undefined, ageS: number): Reason[] {
  if (validForS === undefined || ageS < validForS) return [];
  const details = { rule: 'valid_for_s', limit: validForS, value: Math.round(ageS * 10) / 10 };
  return [reason('expired', `the proposal was valid for ${validForS} s`, 'propose it again', details)];
}

function missionFindings({ entry }: Agent, hash: string): Reason[] {
  if (hash === entry.mission_context_hash) return [];
  const problem = 'mission_context_hash is not that of the mission in force';
  const details = { rule: 'mission_context_hash', limit: entry.mission_context_hash };
  return [reason('mission_hash_mismatch', problem, 'read the context again, and use its hash', details)];
}

function confidenceFindings({ entry }: Agent, confidence: number | undefined): Reason[] {
  const limit = entry.contract.escalate_on_uncertainty;
  if ((confidence ?? NaN) >= limit) return [];
  const problem = `confidence is ${confidence ?? 'missing'}, and escalate_on_uncertainty is ${limit}`;
  const details = { rule: 'escalate_on_uncertainty', limit, value: confidence ?? null };
  return [reason('low_confidence', problem, 'an operator decides', details)];
}

function roleFindings({ entry }: Agent): Reason[] {
  if (entry.contract.role !== 'STRATEGIST') return [];
  const details = { rule: 'role', limit: 'STRATEGIST' };
  return [
    reason('role_escalates', 'every proposal of a STRATEGIST escalates', 'an operator decides', details),
  ];
}

/** Takes the token that an escalation costs, or says that there is none. */
export function payForEscalation(agent: Agent, nowS: number): Reason[] {
  if (spendToken(agent, nowS)) return [];
  const { capacity, refill_per_hour } = agent.entry.contract.escalation_budget;
  const problem = `this needs an operator, but the budget of ${capacity} escalations (${refill_per_hour} more an hour) is spent`;
  const details = { rule: 'escalation_budget', limit: capacity };
  return [reason('escalation_budget_spent', problem, 'stay within the contract, or wait', details)];
}

/** Lists every finding. Spends the agent's budget, and remembers a refusal. */
export function judgeProposal<Action>(
  agent: Agent,
  claim: Claim<Action>,
  limits: Limits<Action>,
  nowS: number,
): Verdict {
  const { action } = claim;
  const isWayOut = limits.isWayOut(action);
  const reasons = [
    ...standingFindings(agent),
    ...missionFindings(agent, claim.mission_context_hash),
    ...expiryFindings(claim.valid_for_s, 0),
    ...limits.check(action),
    ...roleFindings(agent),
    ...(isWayOut ? [] : confidenceFindings(agent, claim.confidence)),
  ];
  // Past refusals alone never bar a way out.
  if (!isWayOut || stateFor(reasons) === 'REJECTED') reasons.push(...retryFindings(agent, action, nowS));
  if (!isWayOut && stateFor(reasons) === 'ESCALATED') reasons.push(...payForEscalation(agent, nowS));

  const state = stateFor(reasons);
  if (state !== 'REJECTED') {
    agent.refused = undefined;
  } else if (breaksContract(reasons)) {
    noteRefusal(agent, action, nowS);
    noteViolation(agent, nowS);
  }
  return { state, reasons };
}
