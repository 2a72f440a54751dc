// Geometry runs between two cycles, so it counts its steps, and long work gives up. A count, unlike a clock,
// is the same in a replay: only differences of it are read, and no memo changes it within an allowance.

/** An allowance of steps. One step is about a distance from a point to a leg. */
export interface Effort {
  readonly until: number;
}

const count = { steps: 0 };

export function spend(steps: number): void {
  count.steps += steps;
}

export const allow = (steps: number): Effort => ({ until: count.steps + steps });
export const isSpent = ({ until }: Effort): boolean => count.steps >= until;
