import { add, scale, ZERO, type Vector3 } from '../../geometry/vector.js';

/** A seeded source of noise: the same seed gives the same flight. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed >>> 0;
  }

  /** Between 0 and 1, and never either. A Weyl sequence, scrambled by multiplying and shifting. */
  uniform(): number {
    this.#state = (this.#state + 0x9e3779b9) >>> 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  }

  /** Nearly normal, within 3.5 sigma. A sum of uniforms needs no logarithm, so it is the same on every CPU. */
  noise(sigma: number): number {
    return (this.uniform() + this.uniform() + this.uniform() + this.uniform() - 2) * Math.sqrt(3) * sigma;
  }

  noiseVector([x, y, z]: Vector3): Vector3 {
    return [this.noise(x), this.noise(y), this.noise(z)];
  }
}

/** Noise that drifts slowly (first-order Gauss-Markov), starting from zero. */
export class Wander {
  readonly #random: Random;
  readonly #correlationS: number;
  #value = ZERO;

  constructor(random: Random, correlationS: number) {
    this.#random = random;
    this.#correlationS = correlationS;
  }

  step(dtS: number, sigma: Vector3): Vector3 {
    const kept = this.#correlationS / (this.#correlationS + dtS);
    const fresh = scale(this.#random.noiseVector(sigma), Math.sqrt(1 - kept * kept));
    this.#value = add(scale(this.#value, kept), fresh);
    return this.#value;
  }
}
