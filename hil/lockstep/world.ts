import { tiltOf } from '../../src/geometry/quaternion.js';
import type { GpsFix } from '../../src/sim/physics/gps.js';
import { add } from '../../src/geometry/vector.js';
import type { ImuReading } from '../../src/sim/physics/imu.js';
import { Quadrotor, type Motors, type Truth } from '../../src/sim/physics/quadrotor.js';
import { Random } from '../../src/sim/physics/random.js';
import { Sensors, type Readings } from '../../src/sim/physics/sensors.js';
import type { Conditions, Faults } from './aircraft.js';

export interface Sensed {
  readonly readings: Readings;
  /** The mean over the step. */
  readonly imu: ImuReading;
}

const HEALTHY_MOTORS: Motors = [1, 1, 1, 1];
const LEGS_M = 0.25;

/** The physics that both firmwares fly: motor commands in, sensor readings out. */
export class World {
  faults: Faults = {};
  readonly #quadrotor: Quadrotor;
  readonly #sensors: Sensors;
  readonly #vibration: Random;

  constructor({ seed, wind, hoverThrust, dragPerS }: Conditions) {
    this.#quadrotor = new Quadrotor({ seed, wind, hoverThrust, dragPerS });
    this.#sensors = new Sensors(seed);
    this.#vibration = new Random(seed + 1);
  }

  get truth(): Truth {
    return this.#quadrotor.truth;
  }

  get hoverThrust(): number {
    return this.#quadrotor.hoverThrust;
  }

  /** Along the body's down axis. */
  get rangeM(): number | undefined {
    const { groundHeightM } = this.faults;
    if (groundHeightM === undefined) return undefined;
    const heightM = Math.max(LEGS_M, LEGS_M - this.truth.positionNedM[2] - groundHeightM);
    return heightM / Math.max(0.1, Math.cos(tiltOf(this.truth.attitude)));
  }

  /** One for each receiver, on the step in which a fix arrives. */
  fixesIn({ gps }: Readings): GpsFix[] {
    return gps ? (this.faults.receivers?.(gps) ?? [gps]) : [];
  }

  step([a, b, c, d]: Motors, dtS: number): Sensed {
    const { motorShares: share = HEALTHY_MOTORS, vibrationMps2: sigma } = this.faults;
    this.#sensors.faults = this.faults;
    this.#quadrotor.wind = this.faults.wind ?? this.#quadrotor.wind;
    const truth = this.#quadrotor.step([a * share[0], b * share[1], c * share[2], d * share[3]], dtS);
    const readings = this.#sensors.read(truth);
    const imu = readings.imu.meanOver(dtS);
    if (sigma === undefined) return { readings, imu };
    const shaking = this.#vibration.noiseVector([sigma, sigma, sigma]);
    return { readings, imu: { ...imu, forceFrdMps2: add(imu.forceFrdMps2, shaking) } };
  }
}
