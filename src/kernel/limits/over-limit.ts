import { reason } from '../governance/reason.js';
import type { Reason } from '../../schema/flow.js';

/** To a tenth, for people. JSON has no NaN. */
export const shown = (value: number): number | null =>
  Number.isFinite(value) ? Math.round(value * 10) / 10 : null;

/** `what` is followed by the value, as in "the path climbs to". */
export function overLimit(rule: string, limit: number, what: string, value: number, remedy: string): Reason {
  const found = `${what} ${shown(value) ?? 'an unknown value'}, and the limit is ${limit}`;
  return reason('limit_exceeded', `${rule}: ${found}`, remedy, { rule, limit, value: shown(value) });
}
