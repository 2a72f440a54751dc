// The last W outcomes, counted again from their scores.
import type { Band, History, Outcome } from './reading/records.js';

/** Error over sigma, on the worst channel or axis. */
export function scoreOf(outcome: Outcome): number {
  if ('score' in outcome) {
    return Object.values(outcome.scores ?? {}).reduce((worst, each) => Math.max(worst, each), outcome.score);
  }
  const sigmas = outcome.prediction.predicted_pose_std;
  return Math.max(
    worstRatio(outcome.position_error_enu_m.__array, sigmas.position_std_enu_m.__array),
    worstRatio(outcome.orientation_error_rad.__array, sigmas.orientation_std_rad.__array),
  );
}

/** As in Ghost, 0/0 is 0 and any other x/0 is infinite. */
function worstRatio(errors: readonly number[], sigmas: readonly number[]): number {
  return errors.reduce(
    (worst, error, axis) => Math.max(worst, error && Math.abs(error / (sigmas[axis] ?? 0))),
    0,
  );
}

export function bandOf(score: number): Band {
  if (score < 1) return 'within_1_std';
  if (score < 3) return 'beyond_1_std';
  return score < 5 ? 'beyond_3_std' : 'beyond_5_std';
}

/** d: the outcomes at or beyond 3 sigma. */
export const badCount = (history: History): number => history.count_beyond_3_std + history.count_beyond_5_std;

export interface Recount extends History {
  /** False while the window reaches back past a gap or the file's start. Each count is then a lower bound. */
  isExact: boolean;
}

const COUNTERS = {
  within_1_std: 'count_within_1_std',
  beyond_1_std: 'count_beyond_1_std',
  beyond_3_std: 'count_beyond_3_std',
  beyond_5_std: 'count_beyond_5_std',
} as const;

export class OutcomeWindow {
  readonly #size: number;
  /** A ring, once it is full. */
  readonly #bands: Band[] = [];
  #added = 0;
  readonly #counts: Recount;

  /** `isFromStart`: no outcome came before the first that is added. */
  constructor(size: number, isFromStart: boolean) {
    this.#size = size;
    this.#counts = {
      outcomes_considered: 0,
      count_within_1_std: 0,
      count_beyond_1_std: 0,
      count_beyond_3_std: 0,
      count_beyond_5_std: 0,
      isExact: isFromStart || size === 0,
    };
  }

  /** Adds a cycle's outcomes, and gives the counts that the cycle should state. */
  advance(outcomes: readonly Outcome[]): Recount {
    if (this.#size > 0) for (const outcome of outcomes) this.#add(bandOf(scoreOf(outcome)));
    return { ...this.#counts };
  }

  #add(band: Band): void {
    const slot = this.#added++ % this.#size;
    const oldest = this.#bands[slot];
    if (oldest) this.#counts[COUNTERS[oldest]]--;
    this.#bands[slot] = band;
    this.#counts[COUNTERS[band]]++;
    this.#counts.outcomes_considered = this.#bands.length;
    this.#counts.isExact ||= this.#bands.length === this.#size;
  }
}
