// Learns the thrust that keeps height. A mean taken during a take-off or a change of climb rate is
// wrong enough to crash the vehicle, so only stretches at one climb rate count.

const STEADY_BAND_MPS = 0.4;
const SETTLE_S = 1;
const MEMORY_S = 3;
/** The mean replaces the autopilot's parameter once it rests on this much flight. */
const ENOUGH_S = 0.5;
const MAX_STEP_S = 0.5;

export interface HoverThrust {
  mean: number;
  weightS: number;
  lastS: number;
  steady: { sinceS: number; climbMps: number } | undefined;
}

export function unlearntHoverThrust(): HoverThrust {
  return { mean: 0, weightS: 0, lastS: -Infinity, steady: undefined };
}

/** `verticalThrust` is NaN when this moment should not be learnt from. */
export function learnHoverThrust(
  hover: HoverThrust,
  verticalThrust: number,
  climbMps: number,
  nowS: number,
): void {
  const stepS = Math.min(nowS - hover.lastS, MAX_STEP_S);
  hover.lastS = nowS;
  if (!(verticalThrust > 0.05 && verticalThrust < 0.9)) {
    hover.steady = undefined;
  } else if (!hover.steady || !(Math.abs(climbMps - hover.steady.climbMps) < STEADY_BAND_MPS)) {
    hover.steady = { sinceS: nowS, climbMps };
  } else if (nowS - hover.steady.sinceS >= SETTLE_S && stepS > 0) {
    // Drag adds to the thrust of a steady climb, so once there is a mean, level flight counts for more.
    const creditS = Math.abs(climbMps) < STEADY_BAND_MPS || hover.weightS < ENOUGH_S ? stepS : stepS / 10;
    hover.weightS = Math.min(hover.weightS + creditS, MEMORY_S);
    hover.mean += ((verticalThrust - hover.mean) * creditS) / hover.weightS;
  }
}

export function hoverThrustOr(hover: HoverThrust, parameter: number): number {
  return hover.weightS >= ENOUGH_S ? hover.mean : parameter;
}
