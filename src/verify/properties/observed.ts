import type { Cycle } from '../cycle.js';
import type { Finding } from '../report.js';

/** A finding, with the values that the cycle recorded. */
export function finding<Kind extends string>(
  { assessment, actuation }: Cycle,
  kind: Kind,
  message: string,
  more: Finding['observed'] = {},
): Finding<Kind> {
  const { outcomes_considered, count_beyond_3_std, count_beyond_5_std } = assessment.calibration_history;
  const observed = {
    outcomes_considered,
    count_beyond_3_std,
    count_beyond_5_std,
    raw_overall_level: assessment.raw_assessment.overall_level,
    adjusted_overall_level: assessment.adjusted_overall_level,
    decision_kind: actuation?.decision.kind ?? null,
    has_actuator_command: actuation ? actuation.actuator_command !== null : null,
    actuation_reason: actuation?.reason.slice(0, 64) ?? null,
    ...more,
  };
  return { kind, message, observed };
}
