import { reason } from '../governance/reason.js';
import type { Reason } from '../../schema/flow.js';

/** To a tenth, for people. JSON has no NaN. */
export const shown = (value: number): number | null =>
  Number.isFinite(value) ? Math.round(value * 10) / 10 : null;

/** A figure that somebody typed is kept whole, and no figure is rounded until it reads as the limit. */
export function shownBeside(value: number, limit: number): number | null {
  const to = (scale: number) => Math.round(value * scale) / scale;
  if (Math.abs(to(1e3) - value) < 1e-9) return to(1e3);
  return Number.isFinite(value) ? ([10, 100, 1e3].map(to).find((each) => each !== limit) ?? value) : null;
}

/** `what` is followed by the value, as in "the path climbs to". */
export function overLimit(rule: string, limit: number, what: string, value: number, remedy: string): Reason {
  const figure = shownBeside(value, limit);
  const found = `${what} ${figure ?? 'an unknown value'}, and the limit is ${limit}`;
  return reason('limit_exceeded', `${rule}: ${found}`, remedy, { rule, limit, value: figure });
}
