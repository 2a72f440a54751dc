// The fields that an audit reads. Codes are plain text here, since a fleet runs several versions at once.
import { z } from 'zod';
import { flowState } from '../../schema/flow.js';

const reasons = z.array(
  z.object({
    code: z.string(),
    rule: z.string().optional(),
    limit: z.unknown().optional(),
    value: z.unknown().optional(),
  }),
);
const codesOf = (all: z.infer<typeof reasons>) => all.map(({ code }) => code);
const action = z.looseObject({ type: z.string() });

const recordedFlow = z.object({
  dfid: z.string(),
  state: flowState,
  reasons,
  agent_id: z.string(),
  contract_version: z.string(),
  source: z.string(),
  proposal: z.object({ action, justification: z.string(), confidence: z.number().optional() }).nullable(),
  usage: z.record(z.string(), z.number()),
  escalation: z.object({ reasons: reasons.transform(codesOf) }).nullable(),
  ruling: z.object({ ruling: z.string(), operator: z.string() }).nullable(),
  receipt: z
    .object({
      duration_s: z.number(),
      frames_sent: z.int32(),
      frames_refused: z.int32(),
      miss_m: z.number().nullable(),
    })
    .nullable(),
  opened_ns: z.number(),
  changed_ns: z.number(),
});

/** Refused raw MAVLink has no `usage`, but its reasons say how far over each maximum it went. */
function usageIn(all: z.infer<typeof reasons>): Record<string, number> {
  return Object.fromEntries(
    all.flatMap(({ rule, limit, value }) =>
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

export const loggedFlowSchema = recordedFlow.transform((flow) => ({
  ...flow,
  reasons: codesOf(flow.reasons),
  usage: { ...usageIn(flow.reasons), ...flow.usage },
}));
export type LoggedFlow = z.infer<typeof loggedFlowSchema>;

export const loggedDecisionSchema = z.object({
  cycle: z.number(),
  decision: z.object({ kind: z.string(), reason: z.string() }),
  holder: z.string(),
  latch: z.string().nullable(),
  vehicle: z.object({
    armed: z.boolean(),
    mode: z.string().nullable(),
    landed_state: z.string().nullable(),
    height_m: z.number().nullable(),
  }),
});
export type LoggedDecision = z.infer<typeof loggedDecisionSchema>;

export const loggedOutcomeSchema = z.object({ channel: z.string(), score: z.number() });
export type LoggedOutcome = z.infer<typeof loggedOutcomeSchema>;

export const loggedOpeningSchema = z.object({
  format_version: z.number(),
  package_version: z.string(),
  public_key: z.string().nullable(),
  enforced: z.boolean(),
  analysis: z.boolean(),
});
export type LoggedOpening = z.infer<typeof loggedOpeningSchema>;
