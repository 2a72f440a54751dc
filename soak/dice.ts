import { Random } from '../src/sim/physics/random.js';

/** Seeded choices: the same seed makes the same ones. */
export class Dice {
  readonly #random: Random;

  constructor(seed: number) {
    // Scrambled first, or the streams of neighbouring seeds would start alike.
    this.#random = new Random(new Random(seed).uniform() * 2 ** 32);
  }

  between(min: number, max: number): number {
    return min + (max - min) * this.#random.uniform();
  }

  /** From 0 to `count - 1`. */
  below(count: number): number {
    return Math.floor(this.between(0, count));
  }

  chance(probability: number): boolean {
    return this.#random.uniform() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  weighted<T>(choices: readonly (readonly [weight: number, choice: T])[]): T {
    const total = choices.reduce((sum, [weight]) => sum + weight, 0);
    let left = this.between(0, total);
    return (choices.find(([weight]) => (left -= weight) < 0) ?? this.pick(choices))[1];
  }

  /** Dice of their own, so that how often one part rolls changes nothing for another. */
  fork(): Dice {
    return new Dice(this.below(2 ** 32));
  }
}
