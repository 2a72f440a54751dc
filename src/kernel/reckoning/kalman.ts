// The arithmetic of a Kalman filter, in place and on plain arrays, so that it is part of the kernel's snapshot.

export interface Gaussian {
  mean: number[];
  /** Square, row by row. */
  covariance: number[];
}

const MAX_STATES = 32;
/** Real sensors have more outliers than a bell curve, so a miss beyond this counts for less the larger it is. */
const USUAL_SIGMAS = 2.5;

/** Of the measurement that is being built: its covariance with each state, and its slopes. Nothing here yields. */
const linked = new Float64Array(MAX_STATES);
const slopes = new Float64Array(MAX_STATES);

export function newGaussian(priors: readonly (readonly [mean: number, sigma: number])[]): Gaussian {
  // Pushed one by one, the numbers are stored unboxed, which makes the filter twice as fast.
  const covariance: number[] = [];
  priors.forEach(([, sigma], row) =>
    priors.forEach((_, at) => covariance.push(at === row ? sigma * sigma : 0)),
  );
  return { mean: priors.map(([mean]) => mean), covariance };
}

export function shift({ mean }: Gaussian, state: number, by: number): void {
  mean[state] = (mean[state] ?? 0) + by;
}

export const varianceOf = ({ mean, covariance }: Gaussian, state: number): number =>
  covariance[state * (mean.length + 1)] ?? NaN;

export function addVariance(gaussian: Gaussian, state: number, variance: number): void {
  gaussian.covariance[state * (gaussian.mean.length + 1)] = varianceOf(gaussian, state) + variance;
}

/** The error of state `to` grows by `gain` times that of `from`, which may be itself. */
export function couple({ mean, covariance }: Gaussian, to: number, from: number, gain: number): void {
  const size = mean.length;
  for (let at = 0; at < size; at++)
    covariance[to * size + at] =
      (covariance[to * size + at] ?? 0) + gain * (covariance[from * size + at] ?? 0);
  for (let row = 0; row < size * size; row += size)
    covariance[row + to] = (covariance[row + to] ?? 0) + gain * (covariance[row + from] ?? 0);
}

/** The state is from now on known exactly, to be 0. */
export function zero({ mean, covariance }: Gaussian, state: number): void {
  const size = mean.length;
  mean[state] = 0;
  for (let at = 0; at < size; at++) covariance[state * size + at] = covariance[at * size + state] = 0;
}

/** The next measurement changes by `slope` for each unit of this state. */
export function dependsOn(state: number, slope: number): void {
  slopes[state] = (slopes[state] ?? 0) + slope;
}

/**
 * Takes the measurement that `dependsOn` has described, and returns its miss in sigmas, squared. One that misses
 * by more than `gateSigmas`, or is not a number, changes nothing.
 */
export function fuse(
  { mean, covariance }: Gaussian,
  miss: number,
  variance: number,
  gateSigmas = 1e6,
): number {
  const size = mean.length;
  linked.fill(0);
  for (let state = 0; state < size; state++) {
    const slope = slopes[state] ?? 0;
    if (slope === 0) continue;
    for (let at = 0; at < size; at++)
      linked[at] = (linked[at] ?? 0) + slope * (covariance[state * size + at] ?? 0);
  }
  let expected = variance;
  for (let state = 0; state < size; state++) expected += (slopes[state] ?? 0) * (linked[state] ?? 0);
  slopes.fill(0);
  const surprise = (miss * miss) / expected;
  if (!(surprise >= 0 && surprise <= gateSigmas * gateSigmas)) return Infinity;

  const weight = 1 / (expected * Math.max(1, surprise / (USUAL_SIGMAS * USUAL_SIGMAS)));
  for (let row = 0; row < size; row++) {
    const gain = (linked[row] ?? 0) * weight;
    mean[row] = (mean[row] ?? 0) + gain * miss;
    for (let at = row; at < size; at++) {
      const less = (covariance[row * size + at] ?? 0) - gain * (linked[at] ?? 0);
      covariance[row * size + at] = covariance[at * size + row] = less;
    }
  }
  return surprise;
}
