import { crc32 } from 'node:zlib';
import { Random } from '../../src/sim/physics/random.js';

/** The choices of one recording. They depend on its seed and its name alone, not on what else is recorded. */
export class Draw {
  readonly seed: number;
  readonly #random: Random;

  constructor(seed: number, name: string) {
    this.seed = crc32(`${seed} ${name}`);
    this.#random = new Random(this.seed);
  }

  /** To two decimals, so that a description can give it in full. */
  between(low: number, high: number): number {
    return Math.round((low + (high - low) * this.#random.uniform()) * 100) / 100;
  }

  bearingRad(): number {
    return this.between(-Math.PI, Math.PI);
  }

  oneOf<T>(choices: readonly [T, ...T[]]): T {
    return choices[Math.floor(this.#random.uniform() * choices.length)] ?? choices[0];
  }
}
