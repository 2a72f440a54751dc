import { levelAt, rotate, type Quaternion } from '../../geometry/quaternion.js';
import {
  add,
  clamp,
  cross,
  GRAVITY_MPS2,
  horizontalLength,
  scale,
  subtract,
  ZERO,
  type Vector3,
} from '../../geometry/vector.js';
import { Random, Wander } from './random.js';
import { intoBody, turn } from './rotation.js';

/** Thrust from 0 to 1, in PX4's quad-X order: front right, rear left, front left, rear right. */
export type Motors = readonly [number, number, number, number];

export const MOTORS_OFF: Motors = [0, 0, 0, 0];

export interface Wind {
  /** The way the air moves, not where it comes from. */
  readonly meanNedMps: Vector3;
  readonly gustSigmaMps: number;
}

export const CALM: Wind = { meanNedMps: ZERO, gustSigmaMps: 0 };

export interface Touchdown {
  readonly timeS: number;
  readonly sinkMps: number;
  readonly sidewaysMps: number;
}

/** What really happens, as opposed to what an autopilot believes. The ground is flat, at down = 0. */
export interface Truth {
  readonly timeS: number;
  readonly positionNedM: Vector3;
  readonly velocityNedMps: Vector3;
  readonly attitude: Quaternion;
  readonly ratesFrdRadps: Vector3;
  /** What a perfect accelerometer reads: 1 g upward at rest. */
  readonly specificForceFrdMps2: Vector3;
  /** What the motors deliver, which lags the command. */
  readonly motors: Motors;
  readonly onGround: boolean;
  readonly lastTouchdown?: Touchdown;
}

export interface QuadrotorOptions {
  readonly seed?: number;
  /** The motor command that carries the weight. Default 0.5. */
  readonly hoverThrust?: number;
  readonly dragPerS?: number;
  readonly wind?: Wind;
  /** A start above the ground is a hover. */
  readonly positionNedM?: Vector3;
  readonly headingRad?: number;
}

// A 1.5 kg airframe of the 450 mm class. Forces and inertia are per kilogram, so the mass drops out.
const ARM_M = 0.16;
const YAW_TORQUE_PER_THRUST_M = 0.05;
const INERTIA_M2: Vector3 = [0.02, 0.02, 0.037];
const MOTOR_LAG_S = 0.025;
const SPIN_DRAG_PER_S = 0.5;
const GUST_CORRELATION_S = 3;
const GRAVITY_NED_MPS2: Vector3 = [0, 0, GRAVITY_MPS2];
/** Legs give, so that an accelerometer can follow a landing instead of clipping on it. */
const GROUND_BRAKING_MPS2 = 8 * GRAVITY_MPS2;
const MAX_STEP_S = 0.005;

/**
 * A rigid body with four motors.
 *
 * @example
 * const quadrotor = new Quadrotor({ hoverThrust: 0.4 });
 * const { positionNedM } = quadrotor.step([0.5, 0.5, 0.5, 0.5], 0.004);
 */
export class Quadrotor {
  wind: Wind;
  readonly hoverThrust: number;
  readonly #dragPerS: number;
  readonly #gusts: Wander;
  #truth: Truth;

  constructor(options: QuadrotorOptions = {}) {
    const { seed = 1, hoverThrust = 0.5, dragPerS = 0.3, positionNedM = ZERO, headingRad = 0 } = options;
    this.wind = options.wind ?? CALM;
    this.hoverThrust = hoverThrust;
    this.#dragPerS = dragPerS;
    this.#gusts = new Wander(new Random(seed), GUST_CORRELATION_S);
    const onGround = positionNedM[2] >= 0;
    this.#truth = {
      timeS: 0,
      positionNedM,
      velocityNedMps: ZERO,
      attitude: levelAt(headingRad),
      ratesFrdRadps: ZERO,
      specificForceFrdMps2: [0, 0, -GRAVITY_MPS2],
      motors: onGround ? MOTORS_OFF : [hoverThrust, hoverThrust, hoverThrust, hoverThrust],
      onGround,
    };
  }

  get truth(): Truth {
    return this.#truth;
  }

  /** Holds the commands for `dtS`. A command that is NaN stops its motor, as it does on PX4. */
  step(commands: Motors, dtS: number): Truth {
    const steps = Math.ceil(dtS / MAX_STEP_S);
    for (let done = 0; done < steps; done++) this.#truth = this.#advance(commands, dtS / steps);
    return this.#truth;
  }

  /** The commands that give this mean thrust and angular acceleration, before clipping. */
  mix(thrust: number, angularAccelerationRadps2: Vector3): Motors {
    const [x, y, z] = scale(times(angularAccelerationRadps2, INERTIA_M2), this.hoverThrust / GRAVITY_MPS2);
    const [roll, pitch, yaw] = [x / ARM_M, y / ARM_M, z / YAW_TORQUE_PER_THRUST_M];
    return [
      thrust - roll + pitch + yaw,
      thrust + roll - pitch + yaw,
      thrust + roll + pitch - yaw,
      thrust - roll - pitch - yaw,
    ];
  }

  #advance(commands: Motors, dtS: number): Truth {
    const before = this.#truth;
    const motors = spinUp(before.motors, commands, dtS);
    const free = add(add(this.#thrustNedMps2(motors), this.#dragNedMps2(dtS)), GRAVITY_NED_MPS2);
    const onGround = before.positionNedM[2] >= 0 && (free[2] >= 0 || before.velocityNedMps[2] > 0);
    const acceleration = onGround ? stopOnGround(before.velocityNedMps, dtS) : free;
    const velocityNedMps = add(before.velocityNedMps, scale(acceleration, dtS));
    const [northM, eastM, downM] = add(before.positionNedM, scale(velocityNedMps, dtS));
    const ratesFrdRadps = onGround
      ? settlingRates(before.attitude)
      : add(before.ratesFrdRadps, scale(this.#angularAccelerationRadps2(motors), dtS));
    const attitude = turn(before.attitude, ratesFrdRadps, dtS);
    const timeS = before.timeS + dtS;
    const touched = before.positionNedM[2] < 0 && downM >= 0;
    return {
      timeS,
      positionNedM: [northM, eastM, onGround ? 0 : Math.min(downM, 0)],
      velocityNedMps,
      attitude,
      ratesFrdRadps,
      specificForceFrdMps2: intoBody(attitude, subtract(acceleration, GRAVITY_NED_MPS2)),
      motors,
      onGround: onGround || touched,
      lastTouchdown: touched
        ? { timeS, sinkMps: velocityNedMps[2], sidewaysMps: horizontalLength(velocityNedMps) }
        : before.lastTouchdown,
    };
  }

  get #fullMotorMps2(): number {
    return GRAVITY_MPS2 / (4 * this.hoverThrust);
  }

  #thrustNedMps2([a, b, c, d]: Motors): Vector3 {
    return rotate(this.#truth.attitude, [0, 0, -(a + b + c + d) * this.#fullMotorMps2]);
  }

  #dragNedMps2(dtS: number): Vector3 {
    const { meanNedMps, gustSigmaMps } = this.wind;
    const air = add(meanNedMps, this.#gusts.step(dtS, scale([1, 1, 0.25], gustSigmaMps)));
    return scale(subtract(air, this.#truth.velocityNedMps), this.#dragPerS);
  }

  #angularAccelerationRadps2([frontRight, rearLeft, frontLeft, rearRight]: Motors): Vector3 {
    const rates = this.#truth.ratesFrdRadps;
    const leverage: Vector3 = [
      (frontLeft + rearLeft - frontRight - rearRight) * ARM_M,
      (frontLeft + frontRight - rearLeft - rearRight) * ARM_M,
      (frontRight + rearLeft - frontLeft - rearRight) * YAW_TORQUE_PER_THRUST_M,
    ];
    const [x, y, z] = subtract(scale(leverage, this.#fullMotorMps2), cross(rates, times(rates, INERTIA_M2)));
    return subtract([x / INERTIA_M2[0], y / INERTIA_M2[1], z / INERTIA_M2[2]], scale(rates, SPIN_DRAG_PER_S));
  }
}

const times = (a: Vector3, b: Vector3): Vector3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];

function spinUp(motors: Motors, commands: Motors, dtS: number): Motors {
  const follow = (index: 0 | 1 | 2 | 3): number =>
    motors[index] + ((clamp(commands[index] || 0, 0, 1) - motors[index]) * dtS) / (MOTOR_LAG_S + dtS);
  return [follow(0), follow(1), follow(2), follow(3)];
}

function stopOnGround([north, east, down]: Vector3, dtS: number): Vector3 {
  const brake = (speedMps: number): number =>
    clamp(-speedMps / dtS, -GROUND_BRAKING_MPS2, GROUND_BRAKING_MPS2);
  return [brake(north), brake(east), brake(down)];
}

/** The legs bring the body level in a fraction of a second, by a turn that a gyro can see. */
function settlingRates(attitude: Quaternion): Vector3 {
  return scale(cross([0, 0, 1], intoBody(attitude, [0, 0, 1])), 10);
}
