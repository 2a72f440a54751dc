// An agent's memory of its refusals, and what follows when they pile up.
import type { Reason, ReasonCode } from '../../schema/flow.js';
import type { Agent } from './agent.js';
import { reason } from './reason.js';

const MAX_REFUSALS = 3;
const FORGET_AFTER_S = 60;

/** The refusals that are the agent's own doing. The others may pass, and a later try is then right. */
const VIOLATIONS = new Set<ReasonCode>([
  'action_not_allowed',
  'prohibited_zone',
  'mission_hash_mismatch',
  'escalation_budget_spent',
  'retries_exhausted',
]);

export const breaksContract = (reasons: readonly Reason[]): boolean =>
  reasons.some(({ code }) => VIOLATIONS.has(code));

/** The same for equal actions, whatever the order of their keys. */
export function fingerprint(action: unknown): string {
  return JSON.stringify(action, (_key, value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

function timesRefused({ refused }: Agent, action: unknown, nowS: number): number {
  return refused && nowS - refused.atS < FORGET_AFTER_S && refused.action === fingerprint(action)
    ? refused.times
    : 0;
}

export function retryFindings(agent: Agent, action: unknown, nowS: number): Reason[] {
  if (timesRefused(agent, action, nowS) < MAX_REFUSALS) return [];
  const problem = `this action was refused ${MAX_REFUSALS} times in a row`;
  return [reason('retries_exhausted', problem, 'read why, and propose something else')];
}

export function noteRefusal(agent: Agent, action: unknown, nowS: number): void {
  const times = timesRefused(agent, action, nowS);
  if (times < MAX_REFUSALS) agent.refused = { action: fingerprint(action), times: times + 1, atS: nowS };
}

/** Suspends the agent if this violation is one too many. */
export function noteViolation(agent: Agent, nowS: number): void {
  if (agent.suspension !== null) return;
  const { violations, within_s } = agent.entry.contract.suspend_after;
  agent.violationsS = [...agent.violationsS.filter((atS) => nowS - atS < within_s), nowS];
  if (agent.violationsS.length >= violations) {
    agent.suspension = `it broke its contract ${violations} times in ${within_s} s`;
  }
}
