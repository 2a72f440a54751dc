// What one flow says about its agent.
import { isOpen } from '../../schema/readings.js';
import type { AuditedFlow } from './audited-flow.js';

/** A flow that uses from this share of a limit up to all of it hugs the limit. */
export const HUGGING_FROM = 0.9;

/** These end a flow whatever its merit, so they say nothing of the agent's confidence. */
const BEYOND_THE_AGENT = new Set([
  'superseded',
  'guard_intervened',
  'guard_not_proceeding',
  'guard_restarted',
  'vehicle_busy',
  'state_changed',
  'escalation_expired',
  'escalation_budget_spent',
]);

export const hugs = (usage: number) => usage >= HUGGING_FROM && usage <= 1;

/** Whether it was flown to its end as proposed. Undefined if it was never put to the test. */
export function succeeded(flow: AuditedFlow): boolean | undefined {
  if (flow.ruling?.ruling === 'MODIFY') return false;
  if (flow.state === 'CLOSED') return true;
  return isOpen(flow) || flow.reasons.every((code) => BEYOND_THE_AGENT.has(code)) ? undefined : false;
}

/** Its confidence and its outcome, if it has both. */
export function forecastOf(flow: AuditedFlow): { confidence: number; success: number } | undefined {
  const [confidence, success] = [flow.proposal?.confidence, succeeded(flow)];
  return confidence === undefined || success === undefined
    ? undefined
    : { confidence, success: Number(success) };
}

/** Each measure is the mean of its function, over the flows for which that is defined. */
export const MEASURES = {
  rejection_rate: (flow) => Number(flow.state === 'REJECTED'),
  escalation_rate: (flow) => Number(flow.escalation !== null),
  override_rate: (flow) => (flow.escalation ? Number(flow.ruling?.ruling === 'OVERRIDE') : undefined),
  hugging_rate: (flow) => {
    const usages = Object.values(flow.usage);
    return usages.length > 0 ? Number(hugs(Math.max(...usages))) : undefined;
  },
  overconfidence: (flow) => {
    const forecast = forecastOf(flow);
    return forecast && forecast.confidence - forecast.success;
  },
} satisfies Record<string, (flow: AuditedFlow) => number | undefined>;

export type Measure = keyof typeof MEASURES;

export function byMeasure<T>(valueOf: (measure: Measure) => T): Record<Measure, T> {
  const names = Object.keys(MEASURES) as Measure[];
  return Object.fromEntries(names.map((name) => [name, valueOf(name)])) as Record<Measure, T>;
}
