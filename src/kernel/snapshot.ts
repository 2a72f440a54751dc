// The kernel's state as JSON. The numbers that JSON lacks are spelt `{ "number": "NaN" }`.
import type { GuardState } from './state.js';

export function writeSnapshot(state: GuardState): string {
  return JSON.stringify(state, (_key, value: unknown) => {
    if (Object.is(value, -0)) return { number: '-0' };
    return typeof value === 'number' && !Number.isFinite(value) ? { number: String(value) } : value;
  });
}

export function readSnapshot(snapshot: string): GuardState {
  return JSON.parse(snapshot, (_key, value: unknown) =>
    typeof value === 'object' && value !== null && 'number' in value ? Number(value.number) : value,
  ) as GuardState;
}
