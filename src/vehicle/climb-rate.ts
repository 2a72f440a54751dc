// Checks the estimator's climb rate against the barometer. The estimator's rate is integrated into
// a height, and a second-order filter finds the bias that keeps that height on the barometer's.
// A real climb moves both alike, so the corrected rate has none of a barometer's lag.
import { clamp } from '../geometry/vector.js';

/** Metres per unit of relative pressure, in the standard atmosphere at sea level. */
const SCALE_HEIGHT_M = 8434;
const BANDWIDTH_RAD_S = 1.2;
const DAMPING = 0.8;
/** Limits how fast a barometer glitch can pull the bias. */
const MAX_INNOVATION_M = 2;
const MAX_GAP_S = 1;
const DISAGREEMENT_MPS = 0.5;

export interface ClimbCheck {
  bootS: number;
  pressureHpa: number;
  /** The barometer's height less the integrated one. */
  innovationM: number;
  biasMps: number;
}

export function checkClimb(
  last: ClimbCheck | undefined,
  { bootS, pressureHpa }: { bootS: number; pressureHpa: number },
  estimatedClimbMps: number,
): ClimbCheck | undefined {
  if (!(pressureHpa > 100 && pressureHpa < 1200)) return undefined;
  const stepS = last ? bootS - last.bootS : NaN;
  if (!last || !(stepS >= 0 && stepS <= MAX_GAP_S)) return { bootS, pressureHpa, innovationM: 0, biasMps: 0 };

  const riseM = (SCALE_HEIGHT_M * (last.pressureHpa - pressureHpa)) / pressureHpa;
  const predictedRiseM = (estimatedClimbMps + last.biasMps) * stepS;
  const innovationM = clamp(last.innovationM + riseM - predictedRiseM, -MAX_INNOVATION_M, MAX_INNOVATION_M);
  return {
    bootS,
    pressureHpa,
    innovationM: innovationM * Math.max(0, 1 - 2 * DAMPING * BANDWIDTH_RAD_S * stepS),
    biasMps: last.biasMps + BANDWIDTH_RAD_S * BANDWIDTH_RAD_S * innovationM * stepS,
  };
}

export function disputes(check: ClimbCheck | undefined): boolean {
  return Math.abs(check?.biasMps ?? 0) > DISAGREEMENT_MPS;
}

/** The estimator's climb rate while the barometer agrees with it, and otherwise the barometer's. */
export function checkedClimbMps(check: ClimbCheck | undefined, estimatedClimbMps: number): number {
  if (!check) return estimatedClimbMps;
  // Fades in over the second half of the threshold, so that thrust doesn't step.
  const weight = clamp((2 * Math.abs(check.biasMps)) / DISAGREEMENT_MPS - 1, 0, 1);
  return estimatedClimbMps + weight * check.biasMps;
}
