// How fast the battery drains, from the times at which its percentage has fallen.

export interface Drain {
  /** The least reading of this flight, and when it first came. */
  lowest: { percent: number; atS: number } | undefined;
  drops: { points: number; seconds: number }[];
}

/** Until it has been measured: a battery that lasts twenty minutes. */
const USUAL_PERCENT_PER_S = 100 / 1200;
/** A gauge that would be empty in under five minutes is more likely settling under load than right. */
const PLAUSIBLE_PERCENT_PER_S = 100 / 300;
const [LEAST_DROPS, KEPT_DROPS] = [4, 10];

export const newDrain = (): Drain => ({ lowest: undefined, drops: [] });

export function noteReading(drain: Drain, percent: number, atS: number): void {
  const { lowest } = drain;
  if (lowest && percent >= lowest.percent) return;
  drain.lowest = { percent, atS };
  if (lowest)
    drain.drops = [...drain.drops, { points: lowest.percent - percent, seconds: atS - lowest.atS }].slice(
      -KEPT_DROPS,
    );
}

/** In points a second. The largest drop is left out, so that one jump of the gauge is no rate. */
export function drainRates({ lowest, drops }: Drain, nowS: number): { measured: number; plausible: number } {
  const [, ...steady] = drops.toSorted((a, b) => b.points - a.points);
  if (!lowest || drops.length < LEAST_DROPS)
    return { measured: USUAL_PERCENT_PER_S, plausible: USUAL_PERCENT_PER_S };
  const points = steady.reduce((sum, drop) => sum + drop.points, 0);
  const seconds = steady.reduce((sum, drop) => sum + drop.seconds, 0);
  // A gauge that has stopped falling drains more slowly than it did.
  const measured = Math.min(points / seconds, (points + 1) / (seconds + nowS - lowest.atS));
  return { measured, plausible: Math.min(measured, PLAUSIBLE_PERCENT_PER_S) };
}
