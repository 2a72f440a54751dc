// Vehicles differ so much that a limit for all of them lets a quiet one get much worse unnoticed. So a few
// scores are also compared with what has been usual in this very flight. That can only advise.
import type { Prediction } from '../../schema/records.js';
import { follow } from './series.js';

const WATCHED: readonly Prediction[] = ['velocity_ratio_long', 'compass_ratio_long', 'vibration'];
const TIMES_USUAL = 2.5;
/** In default sigmas. Below this nothing matters, however quiet the flight was. */
const LEAST_SCORE = 1.2;
const LASTS_S = 4;
const [SETTLING_S, MEMORY_S] = [20, 90];
/** A score that stops for longer, as in a landing, begins again. */
const MAX_STEP_S = 2.5;

export type Growth = Partial<
  Record<Prediction, { usual: number; watchedS: number; grownS: number; atS: number }>
>;

/** Takes a score in default sigmas, and tells whether it has stayed far above the usual. */
export function hasGrown(growth: Growth, prediction: Prediction, score: number, nowS: number): boolean {
  if (!WATCHED.includes(prediction)) return false;
  const state = growth[prediction];
  if (!state || nowS - state.atS > MAX_STEP_S) {
    growth[prediction] = { usual: score, watchedS: 0, grownS: 0, atS: nowS };
    return false;
  }
  const stepS = nowS - state.atS;
  state.atS = nowS;
  state.watchedS += stepS;
  const isHigh = state.watchedS > SETTLING_S && score >= Math.max(LEAST_SCORE, TIMES_USUAL * state.usual);
  state.grownS = Math.min(Math.max(0, state.grownS + (isHigh ? stepS : -stepS)), LASTS_S);
  if (!isHigh && stepS > 0)
    state.usual = follow(state.usual, score, stepS, Math.min(state.watchedS, MEMORY_S));
  return isHigh && state.grownS >= LASTS_S;
}
