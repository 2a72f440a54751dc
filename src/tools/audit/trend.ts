// The rule that flags drift. Its unit is the flight: one flight's flows share a task and the weather, and a
// test that took them as independent would flag healthy agents.

/** A flight's part in a mean, such as 2 rejections in 10 proposals. */
export interface Share {
  sum: number;
  count: number;
}

export interface Trend {
  /** The Mann-Kendall score: positive if later flights tend to be higher. */
  z: number;
  /** The means of the first and of the last third of the flights. */
  early: number;
  late: number;
  flagged: boolean;
}

/** With fewer, not even a rise from each flight to the next reaches `MIN_Z`. */
export const MIN_FLIGHTS = 8;
/** A two-sided 0.2%, so that five measures together flag at most 1% of steady agents. */
const MIN_Z = 3.09;
/** In a large fleet even a change that matters to nobody is significant. */
const MIN_CHANGE = 0.05;
/** The test compares every pair, so beyond this many, neighbouring flights are pooled. */
const MAX_PERIODS = 1000;

export function meanOf(shares: readonly Share[]): number {
  const total = (part: keyof Share) => shares.reduce((sum, share) => sum + share[part], 0);
  return total('sum') / total('count');
}

function periodMeans(flights: readonly Share[]): number[] {
  const size = Math.ceil(flights.length / MAX_PERIODS);
  return Array.from({ length: Math.ceil(flights.length / size) }, (_, period) =>
    meanOf(flights.slice(period * size, (period + 1) * size)),
  );
}

/** With the usual corrections for ties and for continuity. */
function mannKendallZ(values: readonly number[]): number {
  const earlier = new Map<number, number>();
  let score = 0;
  for (const value of values) {
    for (const [other, count] of earlier) score += count * Math.sign(value - other);
    earlier.set(value, (earlier.get(value) ?? 0) + 1);
  }
  const varianceOf = (count: number) => (count * (count - 1) * (2 * count + 5)) / 18;
  const variance = [...earlier.values()].reduce(
    (rest, ties) => rest - varianceOf(ties),
    varianceOf(values.length),
  );
  return score === 0 ? 0 : (score - Math.sign(score)) / Math.sqrt(variance);
}

/** The trend of a measure over flights in the order flown. Undefined if too few flights have that measure. */
export function trendOf(shares: readonly Share[]): Trend | undefined {
  const flights = shares.filter(({ count }) => count > 0);
  if (flights.length < MIN_FLIGHTS) return undefined;
  const third = Math.round(flights.length / 3);
  const [early, late] = [meanOf(flights.slice(0, third)), meanOf(flights.slice(-third))];
  const z = mannKendallZ(periodMeans(flights));
  return { z, early, late, flagged: Math.abs(z) >= MIN_Z && (late - early) * Math.sign(z) >= MIN_CHANGE };
}
