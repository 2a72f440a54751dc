// Our cycle records in the shapes that Project Ghost 0.2.5 decodes. Fields are added, and no level, decision
// or reason is changed. Ghost ignores the keys that it doesn't know, so ours stay.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { MessageOf } from '../../schema/records.js';
import { BLIND_STOP_REASON } from '../../verify/properties/safe-commands.js';

const VERSION = { schema_version: 1 };
/** Ghost's `ActuatorLevel`. */
const COMMAND_LEVELS = { motors: 0, attitude: 2 };
const BLOCK_UNITS = { position: 'm', velocity: 'mps', orientation: 'rad' };
const ORIENTATION_CHANNELS = /^(compass|attitude)_/;

export type Outcome = MessageOf<'/predictions/outcomes'>;
type Assessment = MessageOf<'/self_assessment/calibrated'>;
type Actuation = MessageOf<'/actuations'>;

export const sigmaLimitsSchema = z.object({
  position_known_std_m: z.number(),
  position_unknown_std_m: z.number(),
  velocity_known_std_mps: z.number(),
  velocity_unknown_std_mps: z.number(),
});

export function ghostThresholds(level: z.infer<typeof sigmaLimitsSchema>) {
  // In Ghost's order, which its hash depends on.
  const thresholds_used = {
    // We judge no orientation sigma, and Ghost demands thresholds: these are beyond any angle's error.
    orientation_known_std_rad: Math.PI,
    orientation_unknown_std_rad: 2 * Math.PI,
    position_known_std_m: level.position_known_std_m,
    position_unknown_std_m: level.position_unknown_std_m,
    ...VERSION,
    velocity_known_std_mps: level.velocity_known_std_mps,
    velocity_unknown_std_mps: level.velocity_unknown_std_mps,
  };
  const thresholds_sha256 = createHash('sha256').update(JSON.stringify(thresholds_used)).digest('hex');
  return { thresholds_used, thresholds_sha256 };
}

/** `recent` holds the file's latest outcomes, at least as many as the history counts if it has them. */
export function ghostAssessment(
  assessment: Assessment,
  thresholds: ReturnType<typeof ghostThresholds>,
  recent: readonly Outcome[],
): object {
  const raw = assessment.raw_assessment;
  // An autopilot reports no sigma by axis, and we have one level for the whole state.
  const axes: Record<string, string | null> = {};
  for (const [block, unit] of Object.entries(BLOCK_UNITS)) {
    axes[`${block}_overall_level`] = raw.overall_level;
    for (const axis of ['x', 'y', 'z']) {
      axes[`${block}_axis_${axis}_level`] = raw.overall_level;
      axes[`${block}_axis_${axis}_std_${unit}`] = null;
    }
  }
  return {
    ...assessment,
    raw_assessment: { ...raw, ...axes, ...thresholds, covariance_available: false, ...VERSION },
    calibration_history: ghostHistory(assessment, recent),
    ...VERSION,
  };
}

function ghostHistory(
  { calibration_history: history, raw_assessment }: Assessment,
  recent: readonly Outcome[],
) {
  const window = recent.slice(Math.max(0, recent.length - history.outcomes_considered));
  const worst = { position: 0, orientation: 0 };
  for (const { channel, score, scores } of window) {
    for (const [name, sigmas] of Object.entries({ ...scores, [channel]: score })) {
      const block = ORIENTATION_CHANNELS.test(name) ? 'orientation' : 'position';
      worst[block] = Math.max(worst[block], sigmas);
    }
  }
  // A rotated file's first cycles count outcomes that are in the file before it.
  const latestNs = window.at(-1)?.actual_belief_stamp_sim_ns ?? raw_assessment.belief_stamp_sim_ns;
  return {
    ...history,
    worst_position_mahalanobis: worst.position,
    worst_orientation_mahalanobis: worst.orientation,
    most_recent_observed_stamp_sim_ns: history.outcomes_considered === 0 ? null : latestNs,
    ...VERSION,
  };
}

export function ghostDecision(rationale: MessageOf<'/decisions'>): object {
  const decision = { ...rationale.decision, ...VERSION };
  return { ...rationale, decision, self_assessment_sha256: null, ...VERSION };
}

/**
 * Undefined if leaving out a command that Ghost has no shape for could hide a violation from it. In a log
 * that `keptBaud`, no stop was sent under drift.
 */
export function ghostActuation(actuation: Actuation, keptBaud: boolean): object | undefined {
  const { actuator_command: command, decision, directive_stamp_sim_ns: stamp_ns } = actuation;
  const directive = { ...actuation, decision: { ...decision, ...VERSION }, ...VERSION };
  if (command === null) return directive;
  if ('velocity_ned_mps' in command) {
    const isBlindStop = keptBaud && actuation.reason === BLIND_STOP_REASON;
    if (decision.kind !== 'proceed' && !isBlindStop) return undefined;
    return { ...directive, actuator_command: null, velocity_command: command };
  }
  const fields =
    'throttle' in command
      ? { level: COMMAND_LEVELS.motors, throttle: array(command.throttle) }
      : { ...command, level: COMMAND_LEVELS.attitude, q_target: array(command.q_target), yaw_rate_rps: null };
  return { ...directive, actuator_command: { ...fields, stamp_ns, ...VERSION } };
}

function array(values: readonly number[]): object {
  return { __array: values, __dtype: 'float64' };
}
