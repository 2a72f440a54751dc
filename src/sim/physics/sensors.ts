import { add, scale, ZERO, type Vector3 } from '../../geometry/vector.js';
import { HOME } from './geodesy.js';
import { Gps, type GpsFault, type GpsFix } from './gps.js';
import { Imu } from './imu.js';
import type { Truth } from './quadrotor.js';
import { Random, Wander } from './random.js';
import { intoBody } from './rotation.js';

export interface SensorFaults {
  readonly gps?: GpsFault;
  readonly accelerometerBiasMps2?: Vector3;
  readonly gyroBiasRadps?: Vector3;
  readonly compassBiasGauss?: Vector3;
  /** Positive reads too high. */
  readonly barometerBiasM?: number;
}

export interface Readings {
  /** The two after it have its noise and faults, and none of the errors that an estimator learns or filters out. */
  readonly imu: Pick<Imu, 'meanOver' | 'lowPassed'>;
  readonly accelerometerFrdMps2: Vector3;
  readonly gyroFrdRadps: Vector3;
  readonly compassFrdGauss: Vector3;
  /** What is wrong with them, for an estimator that only imitates what that does to a real one. */
  readonly faults: SensorFaults;
  readonly pressureHpa: number;
  readonly pressureAltitudeMslM: number;
  /** Only on the step in which a fix arrives. */
  readonly gps: GpsFix | undefined;
}

/** The Earth's field at `HOME`: 0.48 gauss, 3° east of north, dipping 63°. */
const FIELD_NED_GAUSS: Vector3 = [0.2153, 0.0115, 0.4294];
const ACCELEROMETER_SIGMA_MPS2: Vector3 = [0.3, 0.3, 0.4];
const GYRO_SIGMA_RADPS: Vector3 = [0.015, 0.015, 0.008];
const COMPASS_SIGMA_GAUSS: Vector3 = [0.003, 0.003, 0.003];
/** The share of the IMU's noise that is left when the motors stand still. */
const QUIET_SHARE = 0.1;
const BAROMETER_SIGMA_M = 0.08;
const BAROMETER_WANDER_SIGMA_M: Vector3 = [0, 0, 0.15];
const BAROMETER_CORRELATION_S = 60;

/**
 * An IMU, a compass, a barometer and a GPS receiver. Assign `faults` to break them, and `{}` to mend them.
 *
 * @example
 * sensors.faults = { gps: { kind: 'loss' } };
 * const readings = sensors.read(quadrotor.step(motors, 0.004));
 */
export class Sensors {
  faults: SensorFaults = {};
  readonly #random: Random;
  readonly #imu: Imu;
  readonly #gps: Gps;
  readonly #barometerWander: Wander;
  #lastReadS = 0;

  constructor(seed = 1) {
    // Inverted, so that sensors and gusts given the same seed don't share their noise.
    this.#random = new Random(~seed);
    this.#imu = new Imu(seed);
    this.#gps = new Gps(this.#random);
    this.#barometerWander = new Wander(this.#random, BAROMETER_CORRELATION_S);
  }

  /** Call it after every step of the quadrotor. */
  read(truth: Truth): Readings {
    const { faults } = this;
    const vibration = truth.motors.some((thrust) => thrust > 0.05) ? 1 : QUIET_SHARE;
    const dtS = truth.timeS - this.#lastReadS;
    this.#lastReadS = truth.timeS;
    const pressureAltitudeMslM = this.#pressureAltitudeMslM(truth, dtS);
    const accelerometerFrdMps2 = this.#measure(
      truth.specificForceFrdMps2,
      scale(ACCELEROMETER_SIGMA_MPS2, vibration),
      faults.accelerometerBiasMps2,
    );
    const gyroFrdRadps = this.#measure(
      truth.ratesFrdRadps,
      scale(GYRO_SIGMA_RADPS, vibration),
      faults.gyroBiasRadps,
    );
    this.#imu.step(accelerometerFrdMps2, gyroFrdRadps, truth.rotorShare, dtS);
    return {
      imu: this.#imu,
      accelerometerFrdMps2,
      gyroFrdRadps,
      compassFrdGauss: this.#measure(
        intoBody(truth.attitude, FIELD_NED_GAUSS),
        COMPASS_SIGMA_GAUSS,
        faults.compassBiasGauss,
      ),
      faults,
      pressureHpa: standardPressureHpa(pressureAltitudeMslM),
      pressureAltitudeMslM,
      gps: this.#gps.read(truth, faults.gps),
    };
  }

  #measure(value: Vector3, sigma: Vector3, bias: Vector3 = ZERO): Vector3 {
    return add(add(value, bias), this.#random.noiseVector(sigma));
  }

  #pressureAltitudeMslM(truth: Truth, dtS: number): number {
    const [, , wanderM] = this.#barometerWander.step(dtS, BAROMETER_WANDER_SIGMA_M);
    const errorM = wanderM + this.#random.noise(BAROMETER_SIGMA_M) + (this.faults.barometerBiasM ?? 0);
    return HOME.altitudeMslM - truth.positionNedM[2] + errorM;
  }
}

/** The International Standard Atmosphere. */
function standardPressureHpa(altitudeMslM: number): number {
  return 1013.25 * (1 - altitudeMslM / 44_330.8) ** 5.25588;
}
