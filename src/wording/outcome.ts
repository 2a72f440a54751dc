// What became of a flow. Each has one outcome, wherever it is shown or counted.
import type { FlowState, Point, Receipt } from '../schema/flow.js';

export const OUTCOME_WORDS = {
  completed: 'Completed',
  cut_short: 'Cut short',
  replaced: 'Replaced',
  unmoved: 'Did not move',
  never_flown: 'Never flown',
  refused: 'Refused',
  turned_down: 'Turned down',
  expired: 'Expired',
  restarted: 'Ended by a restart',
  flying: 'Accepted',
  waiting: 'Waiting',
  checking: 'Checking',
};
export type Outcome = keyof typeof OUTCOME_WORDS;

interface Told {
  state: FlowState;
  reasons: readonly { code: string }[];
  path: readonly Point[];
  escalation: object | null;
  ruling: { ruling: string } | null;
  receipt: Receipt | null;
}

/** A hover in gusts stays within these. */
const [STILL_M, STILL_MPS] = [1, 0.5];

function hasStayed([start]: Told['path'], { end, max_speed_mps: speedMps }: Receipt): boolean {
  if (!start || !end || speedMps > STILL_MPS) return false;
  const axes = ['north_of_home_m', 'east_of_home_m', 'altitude_above_home_m'] as const;
  return Math.hypot(...axes.map((axis) => end[axis] - start[axis])) < STILL_M;
}

export function outcomeOf({ state, reasons, path, escalation, ruling, receipt }: Told): Outcome {
  const has = (code: string) => reasons.some((reason) => reason.code === code);
  switch (state) {
    case 'VALIDATING':
      return 'checking';
    case 'ESCALATED':
      return 'waiting';
    case 'EXECUTING':
      return 'flying';
    case 'CLOSED':
      return 'completed';
    case 'REJECTED':
      return escalation && !ruling && has('expired') ? 'expired' : 'refused';
    case 'ABORTED':
      if (ruling?.ruling === 'ABORT') return 'turned_down';
      if (has('escalation_expired')) return 'expired';
      if (has('superseded')) return 'replaced';
      if (has('guard_restarted')) return 'restarted';
      if (!receipt) return 'never_flown';
      return hasStayed(path, receipt) ? 'unmoved' : 'cut_short';
  }
}
