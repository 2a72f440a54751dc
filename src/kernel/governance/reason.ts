import type { FlowState, Reason, ReasonCode } from '../../schema/flow.js';

type Details = Pick<Reason, 'rule' | 'limit' | 'value'>;

/** The findings that a human may lift. Every other one rejects. */
const ESCALATING = new Set<ReasonCode>([
  'limit_exceeded',
  'low_confidence',
  'role_escalates',
  'execution_failed',
]);

export const escalates = ({ code }: Reason): boolean => ESCALATING.has(code);

/** Of the same limit, whatever the value. */
export const isSameFinding = (a: Reason, b: Reason): boolean =>
  a.code === b.code && a.rule === b.rule && a.limit === b.limit;

/** A rejection beats an escalation. */
export function stateFor(
  findings: readonly Reason[],
): Extract<FlowState, 'EXECUTING' | 'ESCALATED' | 'REJECTED'> {
  if (findings.length === 0) return 'EXECUTING';
  return findings.every(escalates) ? 'ESCALATED' : 'REJECTED';
}

export function reason(code: ReasonCode, problem: string, remedy: string, details: Details = {}): Reason {
  return { code, message: `${problem}; ${remedy}`, ...details, remedy };
}
