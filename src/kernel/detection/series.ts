// Filters for samples that come at any rate, steadily or not.
import { add, scale, subtract, type Vector3 } from '../../geometry/vector.js';

/** After a longer wait than this between two samples, the first says nothing about the second. */
const MAX_STEP_S = 1.6;
/** Keeps a window small however fast its samples stream. */
const MIN_SPACING_S = 0.035;

export const isContinuous = (stepS: number): boolean => stepS > 0 && stepS <= MAX_STEP_S;

/** One step of a first-order low-pass filter. */
export function follow(value: number, target: number, stepS: number, timeConstantS: number): number {
  return value + ((target - value) * stepS) / (timeConstantS + stepS);
}

export function followVector(value: Vector3, target: Vector3, stepS: number, timeConstantS: number): Vector3 {
  return add(value, scale(subtract(target, value), follow(0, 1, stepS, timeConstantS)));
}

/** Adds to a window, oldest first, that reaches back `spanS` and by one sample more. */
export function remember<T extends { atS: number }>(window: T[], sample: T, spanS: number): void {
  const newest = window.at(-1);
  if (newest && sample.atS < newest.atS - spanS) window.length = 0;
  else if (newest && newest.atS - (window.at(-2)?.atS ?? -Infinity) < MIN_SPACING_S) window.pop();
  window.push(sample);
  while (sample.atS - (window[1]?.atS ?? sample.atS) >= spanS) window.shift();
}
