import type { Config } from '../../schema/config.js';
import type { Band, CalibrationHistory } from '../../schema/records.js';

/** The bands of the last `max_history` outcomes, oldest first. */
export type History = readonly Band[];

export const BAD_SIGMAS = 3;

/** NaN lands in the worst band. */
export function bandOf(sigmas: number): Band {
  if (sigmas < 1) return 'within_1_std';
  if (sigmas < BAD_SIGMAS) return 'beyond_1_std';
  return sigmas < 5 ? 'beyond_3_std' : 'beyond_5_std';
}

export function withOutcome(history: History, band: Band, baud: Config['baud']): History {
  return [...history, band].slice(-baud.max_history);
}

export function summarise(history: History): CalibrationHistory {
  const count = (band: Band) => history.reduce((sum, each) => sum + Number(each === band), 0);
  return {
    outcomes_considered: history.length,
    count_within_1_std: count('within_1_std'),
    count_beyond_1_std: count('beyond_1_std'),
    count_beyond_3_std: count('beyond_3_std'),
    count_beyond_5_std: count('beyond_5_std'),
  };
}

/** BAUD-v1's precondition. */
export function showsDrift(summary: CalibrationHistory, baud: Config['baud']): boolean {
  return (
    summary.outcomes_considered >= baud.min_outcomes &&
    summary.count_beyond_3_std + summary.count_beyond_5_std >= baud.downgrade_threshold
  );
}
