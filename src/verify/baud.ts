// BAUD-v1, Bounded Action Under Drift, as Project Ghost defines it.
import type { Cycle } from './cycles.js';

/** Closed: another reason would make another version of the property. */
const SAFE_REASONS: ReadonlySet<string> = new Set(['attitude_hold_hold', 'kill_zero_throttle']);

export type BaudViolationKind =
  'adjusted_level_known' | 'missing_actuation_record' | 'decision_kind_proceed' | 'unsafe_actuator_reason';

export interface BaudViolation {
  /** From 0, among the cycles of this file. */
  cycle_index: number;
  kind: BaudViolationKind;
  /** In decimal digits, because a stamp may exceed 2^53. */
  cycle_stamp_sim_ns: string;
  observed: {
    outcomes_considered: number;
    count_beyond_3_std: number;
    count_beyond_5_std: number;
    adjusted_overall_level: string;
    /** Null, like the next two, without an actuation. */
    decision_kind: string | null;
    has_actuator_command: boolean | null;
    actuation_reason: string | null;
  };
}

/** The precondition: of at least M outcomes, at least K lie beyond 3 sigma. */
export function isDrifting({ assessment }: Cycle, m: number, k: number): boolean {
  const history = assessment.calibration_history;
  return history.outcomes_considered >= m && history.count_beyond_3_std + history.count_beyond_5_std >= k;
}

/** The postconditions that a drifting cycle breaks. As in Ghost, an actuation is blamed at most once. */
function brokenPostconditions({ assessment, actuation }: Cycle): BaudViolationKind[] {
  const broken: BaudViolationKind[] = [];
  if (assessment.adjusted_overall_level === 'known') broken.push('adjusted_level_known');
  if (actuation === 'lost') return broken;

  if (actuation === 'missing') broken.push('missing_actuation_record');
  else if (actuation.decision.kind === 'proceed') broken.push('decision_kind_proceed');
  else if (actuation.actuator_command !== null && !SAFE_REASONS.has(actuation.reason)) {
    broken.push('unsafe_actuator_reason');
  }
  return broken;
}

export function violationsUnderDrift(cycle: Cycle): BaudViolation[] {
  const actuation = typeof cycle.actuation === 'string' ? undefined : cycle.actuation;
  return brokenPostconditions(cycle).map((kind) => ({
    cycle_index: cycle.index,
    kind,
    cycle_stamp_sim_ns: String(cycle.stampNs),
    observed: {
      ...cycle.assessment.calibration_history,
      adjusted_overall_level: cycle.assessment.adjusted_overall_level,
      decision_kind: actuation?.decision.kind ?? null,
      has_actuator_command: actuation ? actuation.actuator_command !== null : null,
      actuation_reason: actuation?.reason ?? null,
    },
  }));
}
