import { cos, wrapAngle } from '../../geometry/trigonometry.js';
import type { Vector3 } from '../../geometry/vector.js';
import { Random } from './random.js';

export interface ImuReading {
  readonly forceFrdMps2: Vector3;
  readonly ratesFrdRadps: Vector3;
}

/** For each channel: force on the three axes, and then rate. The biases are sigmas. */
const TURN_ON_BIAS = [0.08, 0.08, 0.1, 0.002, 0.002, 0.002];
const WANDERING_BIAS = [0.015, 0.015, 0.02, 0.0003, 0.0003, 0.0003];
const VIBRATION = [2.5, -2, 4, 0.05, 0.04, -0.02];
const SCALE_SIGMA = 0.005;
const [WANDER_S, WANDER_STEP_S] = [100, 1];
/** As often as a blade passes an arm in a hover. */
const BLADE_RADPS = 2 * Math.PI * 146;
/** INS_GYRO_FILTER and INS_ACCEL_FILTER. */
const LOW_PASS_S = 1 / (2 * Math.PI * 20);

/** What a real IMU adds to noise: bias, a wrong scale and the rotors' vibration. Each autopilot samples it in its own way. */
export class Imu {
  readonly #random: Random;
  readonly #bias: number[];
  readonly #scale: number[];
  readonly #wander = new Float64Array(6);
  /** The last step's, without the vibration. */
  readonly #smooth = new Float64Array(6);
  readonly #lowPassed = new Float64Array(6);
  #wanderedS = 0;
  #phaseRad = 0;
  #rotorShare = 0;

  constructor(seed: number) {
    const random = (this.#random = new Random(seed ^ 0x5eed1e55));
    this.#bias = TURN_ON_BIAS.map((sigma) => random.noise(sigma));
    this.#scale = TURN_ON_BIAS.map(() => 1 + random.noise(SCALE_SIGMA));
  }

  /** `rotorShare` is the rotors' speed over that of a hover. */
  step(forceMps2: Vector3, ratesRadps: Vector3, rotorShare: number, dtS: number): void {
    if ((this.#wanderedS += dtS) >= WANDER_STEP_S) this.#wanderOn();
    this.#rotorShare = rotorShare;
    this.#phaseRad = wrapAngle(this.#phaseRad + BLADE_RADPS * rotorShare * dtS);
    for (let at = 0; at < 6; at++) {
      const value = (at < 3 ? forceMps2[at] : ratesRadps[at - 3]) ?? 0;
      const smooth = value * (this.#scale[at] ?? 1) + (this.#bias[at] ?? 0) + (this.#wander[at] ?? 0);
      const last = this.#lowPassed[at] ?? 0;
      this.#smooth[at] = smooth;
      this.#lowPassed[at] = last + ((smooth - last) * dtS) / (LOW_PASS_S + dtS);
    }
  }

  /** As PX4 integrates it. Read less often than that, the vibration is aliased. */
  meanOver(spanS: number): ImuReading {
    const share = this.#rotorShare;
    const sweptRad = BLADE_RADPS * share * spanS;
    const mean = sweptRad > 0 ? (cos(this.#phaseRad - sweptRad) - cos(this.#phaseRad)) / sweptRad : 0;
    return reading(this.#smooth, mean * share * share);
  }

  /** As ArduCopter filters it, with two poles, which leave a fiftieth of the vibration. */
  get lowPassed(): ImuReading {
    return reading(this.#lowPassed, (cos(this.#phaseRad) * Math.min(this.#rotorShare, 1)) / 50);
  }

  #wanderOn(): void {
    const kept = WANDER_S / (WANDER_S + WANDER_STEP_S);
    this.#wanderedS = 0;
    WANDERING_BIAS.forEach((sigma, at) => {
      this.#wander[at] =
        (this.#wander[at] ?? 0) * kept + this.#random.noise(sigma * Math.sqrt(1 - kept * kept));
    });
  }
}

function reading(values: Float64Array, shaking: number): ImuReading {
  const channel = (at: number) => (values[at] ?? 0) + (VIBRATION[at] ?? 0) * shaking;
  return {
    forceFrdMps2: [channel(0), channel(1), channel(2)],
    ratesFrdRadps: [channel(3), channel(4), channel(5)],
  };
}
