import { capped } from '../../geometry/lean.js';
import { add, clamp, horizontalLength, scale, subtract, ZERO, type Vector3 } from '../../geometry/vector.js';
import { finiteOr, isHorizontal, type Limits, type Trajectory } from './demand.js';
import type { Estimator } from './estimator.js';
import { STEP_S } from './step.js';

const HORIZONTAL = { gainPerS: 2.5, integralPerS2: 1.2, maxIntegralMps2: 5 };
const VERTICAL = { gainPerS: 4, integralPerS2: 2, maxIntegralMps2: 3 };
const OVERSPEED_GAIN = 2;
const MAX_VERTICAL_MPS2 = 7.5;
/** An approach plans to brake with this share of the acceleration, which leaves some for errors. */
const BRAKING_SHARE = 0.6;

const flat = ([north, east]: Vector3): Vector3 => [north, east, 0];

/** The speed from which the vehicle can still stop: one metre a second for each metre when close. */
function approachMps(distanceM: number, accelerationMps2: number): number {
  const braking = BRAKING_SHARE * accelerationMps2;
  return distanceM < braking ? distanceM : Math.sqrt(braking * (2 * distanceM - braking));
}

/** The downward speed that a trajectory calls for. NaN if it gives only an acceleration. */
export function wantedSinkMps(demand: Trajectory, estimate: Estimator): number {
  const errorM = demand.positionNedM[2] - estimate.positionNedM[2];
  const givenMps = demand.velocityNedMps[2];
  if (!Number.isFinite(errorM) && !Number.isFinite(givenMps)) {
    return Number.isFinite(demand.accelerationNedMps2[2]) ? NaN : 0;
  }
  const { climbMps, descentMps, verticalAccelerationMps2 } = demand.limits;
  const closingMps = Math.sign(errorM) * approachMps(Math.abs(errorM), verticalAccelerationMps2);
  return clamp(finiteOr(closingMps, 0) + finiteOr(givenMps, 0), -climbMps, descentMps);
}

/** Turns position and velocity targets into accelerations. Velocity targets are ramped, not stepped. */
export class PositionControl {
  #rampNedMps: Vector3 = ZERO;
  #integralNedMps2: Vector3 = ZERO;
  #sinkRampMps = 0;
  #sinkIntegralMps2 = 0;

  /** Call it while something else steers, so that control resumes without a jolt. */
  releaseHorizontal(estimate: Estimator): void {
    this.#rampNedMps = flat(estimate.velocityNedMps);
    this.#integralNedMps2 = ZERO;
  }

  releaseVertical(estimate: Estimator): void {
    this.#sinkRampMps = estimate.velocityNedMps[2];
    this.#sinkIntegralMps2 = 0;
  }

  horizontalNedMps2(demand: Trajectory, estimate: Estimator): Vector3 {
    const { positionNedM, velocityNedMps, accelerationNedMps2, limits } = demand;
    const given = isHorizontal(accelerationNedMps2) ? flat(accelerationNedMps2) : undefined;
    if (!isHorizontal(positionNedM) && !isHorizontal(velocityNedMps)) {
      this.releaseHorizontal(estimate);
      return given ?? ZERO;
    }

    let wanted = isHorizontal(velocityNedMps) ? flat(velocityNedMps) : ZERO;
    if (isHorizontal(positionNedM)) {
      const offset = flat(subtract(positionNedM, estimate.positionNedM));
      wanted = add(wanted, capped(offset, approachMps(horizontalLength(offset), limits.accelerationMps2)));
    }
    const gap = subtract(capped(wanted, limits.speedMps), this.#rampNedMps);
    const change = capped(gap, limits.accelerationMps2 * STEP_S);
    this.#rampNedMps = add(this.#rampNedMps, change);

    const error = subtract(this.#rampNedMps, flat(estimate.velocityNedMps));
    const integral = add(this.#integralNedMps2, scale(error, HORIZONTAL.integralPerS2 * STEP_S));
    this.#integralNedMps2 = capped(integral, HORIZONTAL.maxIntegralMps2);
    const feedback = add(scale(error, HORIZONTAL.gainPerS), this.#integralNedMps2);
    return add(feedback, given ?? scale(change, 1 / STEP_S));
  }

  downwardMps2(sinkMps: number, limits: Limits, estimate: Estimator): number {
    // Over its speed limit it brakes harder, as in ArduPilot's calculate_overspeed_gain.
    const overspeed =
      Math.abs(this.#sinkRampMps) / (this.#sinkRampMps > 0 ? limits.descentMps : limits.climbMps);
    const gain = overspeed > 1 ? OVERSPEED_GAIN * overspeed : 1;
    const maxChangeMps = Math.min(limits.verticalAccelerationMps2 * gain, MAX_VERTICAL_MPS2) * STEP_S;
    const changeMps = clamp(sinkMps - this.#sinkRampMps, -maxChangeMps, maxChangeMps);
    this.#sinkRampMps += changeMps;
    const errorMps = this.#sinkRampMps - estimate.velocityNedMps[2];
    const integral = this.#sinkIntegralMps2 + errorMps * VERTICAL.integralPerS2 * STEP_S;
    this.#sinkIntegralMps2 = clamp(integral, -VERTICAL.maxIntegralMps2, VERTICAL.maxIntegralMps2);
    return changeMps / STEP_S + errorMps * VERTICAL.gainPerS + this.#sinkIntegralMps2;
  }
}
