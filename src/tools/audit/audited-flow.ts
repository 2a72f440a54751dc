import type { LoggedFlow } from '../../record/entries.js';

type Reasons = LoggedFlow['reasons'];

/** A flow with its reasons as their codes. Those are plain text, since a fleet runs several versions at once. */
export interface AuditedFlow extends Pick<
  LoggedFlow,
  | 'dfid'
  | 'state'
  | 'agent_id'
  | 'contract_version'
  | 'source'
  | 'usage'
  | 'receipt'
  | 'opened_ns'
  | 'changed_ns'
> {
  reasons: string[];
  proposal: { action: { type: string }; justification: string; confidence?: number } | null;
  escalation: { reasons: string[] } | null;
  ruling: { ruling: string; operator: string } | null;
}

const codesOf = (reasons: Reasons) => reasons.map(({ code }) => code);

/** Refused raw MAVLink has no `usage`, but its reasons say how far over each maximum it went. */
function usageIn(reasons: Reasons): Record<string, number> {
  return Object.fromEntries(
    reasons.flatMap(({ rule, limit, value }) =>
      rule?.startsWith('max_') &&
      typeof value === 'number' &&
      typeof limit === 'number' &&
      value > limit &&
      limit > 0
        ? [[rule, value / limit]]
        : [],
    ),
  );
}

export const auditedFlow = (flow: LoggedFlow): AuditedFlow => ({
  ...flow,
  reasons: codesOf(flow.reasons),
  escalation: flow.escalation && { reasons: codesOf(flow.escalation.reasons) },
  usage: { ...usageIn(flow.reasons), ...flow.usage },
});
