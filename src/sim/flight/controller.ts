import { capped, leaningInto } from '../../geometry/lean.js';
import { headingOf, rotate, type Quaternion } from '../../geometry/quaternion.js';
import { wrapAngle } from '../../geometry/trigonometry.js';
import {
  add,
  clamp,
  cross,
  GRAVITY_MPS2,
  scale,
  subtract,
  ZERO,
  type Vector3,
} from '../../geometry/vector.js';
import type { Motors, Quadrotor } from '../physics/quadrotor.js';
import { intoBody } from '../physics/rotation.js';
import { finiteOr, type AttitudeDemand, type Demand, type Trajectory } from './demand.js';
import type { Estimator } from './estimator.js';
import { PositionControl, wantedSinkMps } from './position-control.js';
import { STEP_S } from './step.js';

export type Airframe = Pick<Quadrotor, 'hoverThrust' | 'mix'>;

const DOWN: Vector3 = [0, 0, 1];
/** 35° of tilt. */
const MAX_LEAN_MPS2 = 0.7 * GRAVITY_MPS2;
const MIN_THRUST = 0.06;
const TILT_GAIN_PER_S = 6.5;
const YAW_GAIN_PER_S = 2.5;
const MAX_YAW_RATE_RADPS = 1.5;
const MAX_RATE_RADPS = 3.8;
const RATE_GAIN_PER_S = 20;
/** Yaw comes from the motors' drag alone. Asking for more would saturate them and cost height. */
const MAX_YAW_ACCELERATION_RADPS2 = 3;

/** From a demand to motor commands: position, attitude and rate loops. */
export class Controller {
  readonly #airframe: Airframe;
  readonly #estimate: Estimator;
  readonly #position = new PositionControl();
  #yawRad: number;
  #attitudeTarget: Quaternion;
  #thrust = 0;

  constructor(airframe: Airframe, estimate: Estimator) {
    this.#airframe = airframe;
    this.#estimate = estimate;
    this.#yawRad = estimate.headingRad;
    this.#attitudeTarget = estimate.attitude;
  }

  get attitudeTarget(): Quaternion {
    return this.#attitudeTarget;
  }

  get thrust(): number {
    return this.#thrust;
  }

  step(demand: Demand): Motors {
    switch (demand.kind) {
      case 'trajectory':
        return this.#flyTrajectory(demand);
      case 'attitude':
        return this.#flyAttitude(demand);
      case 'idle':
        this.#position.releaseHorizontal(this.#estimate);
        this.#position.releaseVertical(this.#estimate);
        this.#yawRad = this.#estimate.headingRad;
        this.#attitudeTarget = this.#estimate.attitude;
        this.#thrust = 0;
        return this.#airframe.mix(0, ZERO);
    }
  }

  #flyTrajectory(demand: Trajectory): Motors {
    const estimate = this.#estimate;
    const yawRateRadps = clamp(finiteOr(demand.yawRateRadps, 0), -MAX_YAW_RATE_RADPS, MAX_YAW_RATE_RADPS);
    this.#yawRad = wrapAngle(finiteOr(demand.yawRad, this.#yawRad + yawRateRadps * STEP_S));
    this.#attitudeTarget = leaningInto(
      capped(this.#position.horizontalNedMps2(demand, estimate), MAX_LEAN_MPS2),
      this.#yawRad,
    );

    const sinkMps = wantedSinkMps(demand, estimate);
    if (Number.isNaN(sinkMps)) this.#position.releaseVertical(estimate);
    const feedbackMps2 = Number.isNaN(sinkMps)
      ? 0
      : this.#position.downwardMps2(sinkMps, demand.limits, estimate);
    this.#thrust = this.#thrustFor(feedbackMps2 + finiteOr(demand.accelerationNedMps2[2], 0));
    return this.#flyRates(add(this.#correctionRadps(), intoBody(estimate.attitude, [0, 0, yawRateRadps])));
  }

  #flyAttitude({ attitude, ratesFrdRadps, lift }: AttitudeDemand): Motors {
    const estimate = this.#estimate;
    this.#position.releaseHorizontal(estimate);
    this.#yawRad = estimate.headingRad;
    this.#attitudeTarget = attitude ?? estimate.attitude;
    if ('thrust' in lift) {
      this.#position.releaseVertical(estimate);
      this.#thrust = lift.thrust;
    } else {
      this.#thrust = this.#thrustFor(this.#position.downwardMps2(-lift.climbMps, lift.limits, estimate));
    }
    return this.#flyRates(add(this.#correctionRadps(), ratesFrdRadps));
  }

  #thrustFor(downwardMps2: number): number {
    const upright = Math.max(rotate(this.#estimate.attitude, DOWN)[2], 0.5);
    return clamp((this.#airframe.hoverThrust * (1 - downwardMps2 / GRAVITY_MPS2)) / upright, MIN_THRUST, 1);
  }

  /** The body rates that turn the vehicle toward its attitude target. Tilt and heading are independent. */
  #correctionRadps(): Vector3 {
    const { attitude, headingRad } = this.#estimate;
    const tiltError = cross(DOWN, intoBody(attitude, rotate(this.#attitudeTarget, DOWN)));
    const yawErrorRad = wrapAngle(headingOf(this.#attitudeTarget) - headingRad);
    const yawRateRadps = clamp(yawErrorRad * YAW_GAIN_PER_S, -MAX_YAW_RATE_RADPS, MAX_YAW_RATE_RADPS);
    return add(scale(tiltError, TILT_GAIN_PER_S), intoBody(attitude, [0, 0, yawRateRadps]));
  }

  #flyRates([roll, pitch, yaw]: Vector3): Motors {
    const limited = (rateRadps: number) => clamp(finiteOr(rateRadps, 0), -MAX_RATE_RADPS, MAX_RATE_RADPS);
    const error = subtract([limited(roll), limited(pitch), limited(yaw)], this.#estimate.ratesFrdRadps);
    const [x, y, z] = scale(error, RATE_GAIN_PER_S);
    const yawRadps2 = clamp(z, -MAX_YAW_ACCELERATION_RADPS2, MAX_YAW_ACCELERATION_RADPS2);
    return this.#airframe.mix(this.#thrust, [x, y, yawRadps2]);
  }
}
