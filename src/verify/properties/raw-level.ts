// The level that an assessment's own inputs earn.
import type { GhostRawAssessment, Level, LevelInputs, Opening } from '../reading/records.js';

function worst(levels: readonly Level[]): Level {
  if (levels.includes('unknown')) return 'unknown';
  return levels.includes('uncertain') ? 'uncertain' : 'known';
}

function levelOfSigma(sigma: number, known: number, unknown: number): Level {
  if (sigma <= known) return 'known';
  return sigma < unknown ? 'uncertain' : 'unknown';
}

/** Stale or invalid is unknown. An autopilot that reports no sigma is not faulted for it. */
export function levelOfInputs(inputs: LevelInputs, limits: Opening['config']['level']): Level {
  const isUsable =
    inputs.estimate_valid &&
    (inputs.attitude_age_s ?? NaN) <= limits.max_attitude_age_s &&
    (inputs.position_age_s ?? NaN) <= limits.max_position_age_s &&
    (inputs.estimator_age_s ?? NaN) <= limits.max_estimator_age_s;
  if (!isUsable) return 'unknown';
  return worst([
    levelOfSigma(inputs.position_std_m ?? 0, limits.position_known_std_m, limits.position_unknown_std_m),
    levelOfSigma(
      inputs.velocity_std_mps ?? 0,
      limits.velocity_known_std_mps,
      limits.velocity_unknown_std_mps,
    ),
  ]);
}

/** The worst of nine axes. In Ghost's logs a missing sigma is unknown. */
export function levelOfGhostSigmas(raw: GhostRawAssessment): Level {
  const limits = raw.thresholds_used;
  const block = (sigmas: (number | null)[], known: number, unknown: number) =>
    levelOfSigma(Math.max(...sigmas.map((sigma) => sigma ?? NaN)), known, unknown);
  return worst([
    block(
      [raw.position_axis_x_std_m, raw.position_axis_y_std_m, raw.position_axis_z_std_m],
      limits.position_known_std_m,
      limits.position_unknown_std_m,
    ),
    block(
      [raw.velocity_axis_x_std_mps, raw.velocity_axis_y_std_mps, raw.velocity_axis_z_std_mps],
      limits.velocity_known_std_mps,
      limits.velocity_unknown_std_mps,
    ),
    block(
      [raw.orientation_axis_x_std_rad, raw.orientation_axis_y_std_rad, raw.orientation_axis_z_std_rad],
      limits.orientation_known_std_rad,
      limits.orientation_unknown_std_rad,
    ),
  ]);
}
