import { add, scale, ZERO, type Vector3 } from '../../geometry/vector.js';
import { Random, Wander } from './random.js';

export interface Wind {
  /** The way the air moves 30 m up, not where it comes from. */
  readonly meanNedMps: Vector3;
  readonly gustSigmaMps: number;
}

export const CALM: Wind = { meanNedMps: ZERO, gustSigmaMps: 0 };

const GUST_CORRELATION_S = 3;
const [REFERENCE_HEIGHT_M, LEAST_HEIGHT_M] = [30, 0.5];

/** The height to the power 5/32, which is that of open country. Square roots are the same on every CPU. */
function shear(heightM: number): number {
  const eighth = Math.sqrt(Math.sqrt(Math.sqrt(Math.max(heightM, LEAST_HEIGHT_M) / REFERENCE_HEIGHT_M)));
  return eighth * Math.sqrt(Math.sqrt(eighth));
}

/** A wind that weakens toward the ground, and gusts that don't. */
export class Air {
  readonly #gusts: Wander;

  constructor(seed: number) {
    this.#gusts = new Wander(new Random(seed), GUST_CORRELATION_S);
  }

  step({ meanNedMps, gustSigmaMps: sigma }: Wind, heightM: number, dtS: number): Vector3 {
    const steadyNedMps = scale(meanNedMps, shear(heightM));
    return sigma === 0 ? steadyNedMps : add(steadyNedMps, this.#gusts.step(dtS, [sigma, sigma, sigma / 4]));
  }
}
