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
import { Air, CALM, type Wind } from './air.js';
import { intoBody, turn } from './rotation.js';

export { CALM, type Wind };

/** Thrust from 0 to 1, in PX4's quad-X order: front right, rear left, front left, rear right. */
export type Motors = readonly [number, number, number, number];

export const MOTORS_OFF: Motors = [0, 0, 0, 0];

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
  /** The rotors' speed over that of a hover. */
  readonly rotorShare: number;
  readonly onGround: boolean;
  readonly lastTouchdown?: Touchdown;
}

export interface QuadrotorOptions {
  readonly seed?: number;
  /** The motor command that carries the weight. Default 0.5. */
  readonly hoverThrust?: number;
  /** For each m/s of airspeed, at about 5 m/s. Default 0.3. */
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
/** Forward, right and down. Rotor drag grows with airspeed and the rotors' speed, and the body's with airspeed squared. */
const ROTOR_DRAG_PER_S: Vector3 = [0.22, 0.26, 0.2];
const BODY_DRAG_PER_M: Vector3 = [0.011, 0.014, 0.025];
const USUAL_DRAG_PER_S = 0.3;
/** The share of a hover's thrust that grows with the square of the command. */
const THRUST_CURVE = 0.2;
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
  readonly #dragShare: number;
  readonly #air: Air;
  #truth: Truth;

  constructor(options: QuadrotorOptions = {}) {
    const {
      seed = 1,
      hoverThrust = 0.5,
      dragPerS = USUAL_DRAG_PER_S,
      positionNedM = ZERO,
      headingRad = 0,
    } = options;
    this.wind = options.wind ?? CALM;
    this.hoverThrust = hoverThrust;
    this.#dragShare = dragPerS / USUAL_DRAG_PER_S;
    this.#air = new Air(seed);
    const onGround = positionNedM[2] >= 0;
    this.#truth = {
      timeS: 0,
      positionNedM,
      velocityNedMps: ZERO,
      attitude: levelAt(headingRad),
      ratesFrdRadps: ZERO,
      specificForceFrdMps2: [0, 0, -GRAVITY_MPS2],
      motors: onGround ? MOTORS_OFF : [hoverThrust, hoverThrust, hoverThrust, hoverThrust],
      rotorShare: onGround ? 0 : 1,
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

  /** The commands with this mean that give this angular acceleration near a hover, before clipping. */
  mix(thrust: number, angularAccelerationRadps2: Vector3): Motors {
    const perMps2 = this.hoverThrust / GRAVITY_MPS2 / (1 + THRUST_CURVE);
    const [x, y, z] = scale(times(angularAccelerationRadps2, INERTIA_M2), perMps2);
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
    const lifts = this.#liftsMps2(motors);
    const liftMps2 = lifts[0] + lifts[1] + lifts[2] + lifts[3];
    const rotorShare = Math.sqrt(liftMps2 / GRAVITY_MPS2);
    const free = add(
      rotate(before.attitude, this.#forceFrdMps2(liftMps2, rotorShare, dtS)),
      GRAVITY_NED_MPS2,
    );
    const onGround = before.positionNedM[2] >= 0 && (free[2] >= 0 || before.velocityNedMps[2] > 0);
    const acceleration = onGround ? stopOnGround(before.velocityNedMps, dtS) : free;
    const velocityNedMps = add(before.velocityNedMps, scale(acceleration, dtS));
    const [northM, eastM, downM] = add(before.positionNedM, scale(velocityNedMps, dtS));
    const ratesFrdRadps = onGround
      ? settlingRates(before.attitude)
      : add(before.ratesFrdRadps, scale(this.#angularAccelerationRadps2(lifts), dtS));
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
      rotorShare,
      onGround: onGround || touched,
      lastTouchdown: touched
        ? { timeS, sinkMps: velocityNedMps[2], sidewaysMps: horizontalLength(velocityNedMps) }
        : before.lastTouchdown,
    };
  }

  #liftsMps2([a, b, c, d]: Motors): Motors {
    const { hoverThrust: hover } = this;
    return [liftOf(a / hover), liftOf(b / hover), liftOf(c / hover), liftOf(d / hover)];
  }

  #forceFrdMps2(liftMps2: number, rotorShare: number, dtS: number): Vector3 {
    const { attitude, positionNedM, velocityNedMps } = this.#truth;
    const windNedMps = this.#air.step(this.wind, -positionNedM[2], dtS);
    const [x, y, z] = intoBody(attitude, subtract(windNedMps, velocityNedMps));
    const [rotor, body] = [rotorShare * this.#dragShare, Math.sqrt(x * x + y * y + z * z) * this.#dragShare];
    return [
      x * (ROTOR_DRAG_PER_S[0] * rotor + BODY_DRAG_PER_M[0] * body),
      y * (ROTOR_DRAG_PER_S[1] * rotor + BODY_DRAG_PER_M[1] * body),
      z * (ROTOR_DRAG_PER_S[2] * rotor + BODY_DRAG_PER_M[2] * body) - liftMps2,
    ];
  }

  #angularAccelerationRadps2([frontRight, rearLeft, frontLeft, rearRight]: Motors): Vector3 {
    const rates = this.#truth.ratesFrdRadps;
    const leverage: Vector3 = [
      (frontLeft + rearLeft - frontRight - rearRight) * ARM_M,
      (frontLeft + frontRight - rearLeft - rearRight) * ARM_M,
      (frontRight + rearLeft - frontLeft - rearRight) * YAW_TORQUE_PER_THRUST_M,
    ];
    const [x, y, z] = subtract(leverage, cross(rates, times(rates, INERTIA_M2)));
    return subtract([x / INERTIA_M2[0], y / INERTIA_M2[1], z / INERTIA_M2[2]], scale(rates, SPIN_DRAG_PER_S));
  }
}

const times = (a: Vector3, b: Vector3): Vector3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];

/** Of one motor, by its command over that of a hover. */
const liftOf = (share: number): number => (GRAVITY_MPS2 / 4) * share * (1 + THRUST_CURVE * (share - 1));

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
