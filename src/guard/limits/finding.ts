import type { Reason } from '../../schema/flow.js';

/** To a tenth, for people. JSON has no NaN. */
export const shown = (value: number): number | null =>
  Number.isFinite(value) ? Math.round(value * 10) / 10 : null;

/** A reason whose message stands alone: the rule, what was found, and what to do. */
export function finding(
  code: Reason['code'],
  found: string,
  terms: Required<Pick<Reason, 'rule' | 'limit' | 'value' | 'remedy'>>,
): Reason {
  return { code, message: `${terms.rule}: ${found}; ${terms.remedy}`, ...terms };
}

/** `what` is followed by the value, as in "the path climbs to". */
export function overLimit(rule: string, limit: number, what: string, value: number, remedy: string): Reason {
  const found = `${what} ${shown(value) ?? 'an unknown value'}, and the limit is ${limit}`;
  return finding('limit_exceeded', found, { rule, limit, value: shown(value), remedy });
}
