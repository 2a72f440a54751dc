// Checks the estimator's climb rate against the barometer. The estimator's rate is integrated into
// a height, and a third-order filter finds the bias that keeps that height on the barometer's.
// A real climb moves both alike, so the corrected rate has none of a barometer's lag.
import { SCALE_HEIGHT_M } from '../../geometry/atmosphere.js';
import { clamp } from '../../geometry/vector.js';

/** Three poles near 1 rad/s. The third follows the ramp that a biased accelerometer puts into the rate. */
const [HEIGHT_GAIN_PER_S, BIAS_GAIN_PER_S2, RAMP_GAIN_PER_S3] = [2.4, 2.2, 0.75];
/** Limits how fast a barometer glitch can pull the bias. */
const MAX_INNOVATION_M = 2;
const MAX_GAP_S = 1;
const DISAGREEMENT_MPS = 0.5;
const DISPUTE_LASTS_S = 5;
/** No multicopter changes its climb rate faster, so an estimator that does has reset it. */
const MAX_ACCELERATION_MPS2 = 20;
const LEAST_STEP_S = 0.1;

export interface ClimbCheck {
  bootS: number;
  stepS: number;
  pressureHpa: number;
  estimatedClimbMps: number;
  /** The barometer's height less the integrated one. */
  innovationM: number;
  biasMps: number;
  rampMps2: number;
  /** How long the bias has been small. */
  agreedS: number;
}

/** A reset changes the estimate and not the vehicle, so the bias takes it up at once. */
function biasAfterReset(check: ClimbCheck, estimatedClimbMps: number, stepS: number): number {
  const changeMps = estimatedClimbMps - check.estimatedClimbMps;
  const isReset = Math.abs(changeMps) > MAX_ACCELERATION_MPS2 * Math.max(stepS, LEAST_STEP_S);
  return isReset ? check.biasMps - changeMps : check.biasMps;
}

export function checkClimb(
  last: ClimbCheck | undefined,
  { bootS, pressureHpa }: { bootS: number; pressureHpa: number },
  estimatedClimbMps: number,
): ClimbCheck | undefined {
  if (!(pressureHpa > 100 && pressureHpa < 1200)) return undefined;
  const stepS = last ? bootS - last.bootS : NaN;
  if (!last || !(stepS >= 0 && stepS <= MAX_GAP_S)) {
    const agreed = { innovationM: 0, biasMps: 0, rampMps2: 0, agreedS: Infinity };
    return { bootS, stepS: 0, pressureHpa, estimatedClimbMps, ...agreed };
  }

  const biasMps = biasAfterReset(last, estimatedClimbMps, stepS);
  const riseM = (SCALE_HEIGHT_M * (last.pressureHpa - pressureHpa)) / pressureHpa;
  const predictedRiseM = (estimatedClimbMps + biasMps) * stepS;
  const innovationM = clamp(last.innovationM + riseM - predictedRiseM, -MAX_INNOVATION_M, MAX_INNOVATION_M);
  // Gains made for a fast stream would ring on a slow one.
  const gainStepS = Math.min(stepS, 1 / HEIGHT_GAIN_PER_S);
  return {
    bootS,
    stepS,
    pressureHpa,
    estimatedClimbMps,
    innovationM: innovationM * (1 - HEIGHT_GAIN_PER_S * gainStepS),
    biasMps: biasMps + (BIAS_GAIN_PER_S2 * innovationM + last.rampMps2) * gainStepS,
    rampMps2: last.rampMps2 + RAMP_GAIN_PER_S3 * innovationM * gainStepS,
    agreedS: Math.abs(biasMps) > DISAGREEMENT_MPS ? 0 : last.agreedS + stepS,
  };
}

export function disputes(check: ClimbCheck | undefined): boolean {
  return (check?.agreedS ?? Infinity) < DISPUTE_LASTS_S;
}

/** The estimator's climb rate while the barometer agrees with it, and otherwise the barometer's. */
export function checkedClimbMps(check: ClimbCheck | undefined, estimatedClimbMps: number): number {
  if (!check) return estimatedClimbMps;
  const biasMps = biasAfterReset(check, estimatedClimbMps, check.stepS);
  // Fades in over the second half of the threshold, so that thrust doesn't step.
  const weight = clamp((2 * Math.abs(biasMps)) / DISAGREEMENT_MPS - 1, 0, 1);
  return estimatedClimbMps + weight * biasMps;
}
