// The just-in-time check: an operator ruled on the world at T0, and the action would begin at T1.
import type { Reason } from '../../schema/flow.js';
import type { Agent } from './agent.js';
import { expiryFindings, type Limits, standingFindings } from './proposal.js';
import { escalates, isSameFinding } from './reason.js';

export interface Escalation {
  /** What the operator was shown. */
  reasons: readonly Reason[];
  validForS: number | undefined;
  ageS: number;
  /** How the world has left the envelope of the frozen context. */
  changes: readonly Reason[];
}

/**
 * What stands against an approved action now; with nothing, it may begin. An override lifts only the
 * limits that the operator was shown, and a modified action has none lifted.
 */
export function checkAtT1<Action>(
  agent: Agent,
  escalation: Escalation,
  approval: { ruling: 'OVERRIDE' | 'MODIFY'; action: Action },
  limits: Limits<Action>,
): Reason[] {
  const isLifted = (finding: Reason) =>
    approval.ruling === 'OVERRIDE' &&
    escalates(finding) &&
    escalation.reasons.some((shown) => isSameFinding(shown, finding));
  return [
    ...standingFindings(agent),
    ...expiryFindings(escalation.validForS, escalation.ageS),
    ...(limits.isWayOut(approval.action) ? [] : escalation.changes),
    ...limits.check(approval.action).filter((finding) => !isLifted(finding)),
  ];
}
