// Fast flight shakes the sensors, lowers the pressure around the airframe and magnifies every delay.
// Real vehicles then miss by more, about as the square of their speed.
const DOUBLING_SPEED_MPS = 10;
/** A runaway estimate must not excuse itself without limit. */
const MAX_SPEED_MPS = 20;
/** The estimator takes this long to settle after a dash. */
const SETTLING_S = 4;

/** The highest recent speed, fading. An unknown speed excuses nothing. */
export function recentSpeedMps(lastMps: number, speedMps: number, stepS: number): number {
  const fadedMps = (lastMps * SETTLING_S) / (SETTLING_S + stepS);
  return Math.max(fadedMps, Number.isFinite(speedMps) ? Math.min(speedMps, MAX_SPEED_MPS) : 0);
}

/** By how much sigmas widen: 1 in a hover. */
export function wideningAt(speedMps: number): number {
  const share = speedMps / DOUBLING_SPEED_MPS;
  return 1 + share * share;
}
