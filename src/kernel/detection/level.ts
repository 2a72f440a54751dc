import type { Config } from '../../schema/config.js';
import type { CalibratedAssessment, Level, RawAssessment } from '../../schema/records.js';
import { type History, showsDrift, summarise } from './history.js';

type Inputs = RawAssessment['inputs'];
type Limits = Config['level'];
type Finding = [holds: boolean, level: Level, reason: string];

const stale = (ageS: number | null, maxS: number) => !(ageS !== null && ageS <= maxS);

/** What is wrong with the position, worst first. An autopilot that reports no sigma is not faulted for it. */
function positionFindings(inputs: Inputs, limits: Limits): Finding[] {
  const [positionStdM, velocityStdMps] = [inputs.position_std_m ?? 0, inputs.velocity_std_mps ?? 0];
  return [
    [stale(inputs.estimator_age_s, limits.max_estimator_age_s), 'unknown', 'estimator_stale'],
    [!inputs.estimate_valid, 'unknown', 'estimate_invalid'],
    [stale(inputs.position_age_s, limits.max_position_age_s), 'unknown', 'position_stale'],
    [!(positionStdM < limits.position_unknown_std_m), 'unknown', 'position_sigma'],
    [!(velocityStdMps < limits.velocity_unknown_std_mps), 'unknown', 'velocity_sigma'],
    [!(positionStdM <= limits.position_known_std_m), 'uncertain', 'position_sigma'],
    [!(velocityStdMps <= limits.velocity_known_std_mps), 'uncertain', 'velocity_sigma'],
  ];
}

export function positionIsKnown(inputs: Inputs, limits: Limits): boolean {
  return !positionFindings(inputs, limits).some(([holds]) => holds);
}

/** The level that the autopilot's own reports earn: validity, freshness and sigmas. */
export function assess(inputs: Inputs, limits: Limits, stampNs: number): RawAssessment {
  const findings: Finding[] = [
    [stale(inputs.attitude_age_s, limits.max_attitude_age_s), 'unknown', 'attitude_stale'],
    ...positionFindings(inputs, limits),
  ];
  const [, level, reason] = findings.find(([holds]) => holds) ?? [true, 'known', 'within_thresholds'];
  return { belief_stamp_sim_ns: stampNs, overall_level: level, reason, inputs };
}

const ONE_WORSE: Record<Level, Level> = { known: 'uncertain', uncertain: 'unknown', unknown: 'unknown' };

/** Takes the level one step down while the history shows drift. */
export function calibrate(raw: RawAssessment, history: History, baud: Config['baud']): CalibratedAssessment {
  const summary = summarise(history);
  const drifting = showsDrift(summary, baud);
  const otherwise = history.length === 0 ? 'no_outcomes_yet' : 'calibration_within_tolerance';
  return {
    raw_assessment: raw,
    calibration_history: summary,
    adjusted_overall_level: drifting ? ONE_WORSE[raw.overall_level] : raw.overall_level,
    adjustment_policy_id: `mahalanobis_downgrade_v1_min${baud.min_outcomes}_thr${baud.downgrade_threshold}`,
    adjustment_reason: drifting ? 'downgrade_from_calibration' : otherwise,
  };
}
