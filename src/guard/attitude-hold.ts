// The hold itself: level, at the heading that the vehicle had, at a thrust that keeps its height.
import { headingOf } from '../geometry/quaternion.js';
import { cos, radians } from '../geometry/trigonometry.js';
import { clamp, GRAVITY_MPS2 } from '../geometry/vector.js';
import { hoverThrustOr, learnHoverThrust } from '../vehicle/hover-thrust.js';
import { climbMps, fresh, freshTiltRad, isOnGround } from '../vehicle/state.js';
import type { Command } from './order.js';
import type { Flight } from './step.js';

export interface AttitudeHold {
  headingRad: number;
  /** The integral of the climb rate since the hold began. */
  risenM: number;
  lastS: number;
}

/** Where thrust means a climb rate, this is none. */
const NO_CLIMB_THRUST = 0.5;
/** Downward acceleration for each m/s of climb and each metre risen. Stable with 0.25 s of delay. */
const CLIMB_GAIN_PER_S = 2.8;
const HEIGHT_GAIN_PER_S2 = 1.8;
const MAX_RISEN_M = 4;
/** As multiples of hover thrust. The floor leaves the motors enough to keep the vehicle level. */
const [MIN_LIFT, MAX_LIFT] = [0.4, 1.7];
const MAX_THRUST = 0.95;
const MAX_STEP_S = 0.3;
const MIN_LEARNING_HEIGHT_M = 0.7;
const MAX_LEARNING_TILT_RAD = radians(30);

export function newAttitudeHold({ vehicle, nowS }: Flight): AttitudeHold {
  return { headingRad: vehicle.attitude ? headingOf(vehicle.attitude.attitude) : 0, risenM: 0, lastS: nowS };
}

/** This cycle's hold, or none if a change of parameters has left the meaning of thrust unknown. */
export function holdCommand({ vehicle, autopilot, nowS }: Flight, hold: AttitudeHold): Command | undefined {
  const model = autopilot.thrustModel(vehicle.parameters);
  if (!model) return undefined;
  const climb = climbMps(vehicle, nowS);
  if (model.kind === 'climb_rate') {
    return {
      type: 'hold',
      headingRad: hold.headingRad,
      thrust: NO_CLIMB_THRUST,
      arrest: model.arrest(climb),
    };
  }

  hold.risenM = clamp(
    hold.risenM + climb * Math.min(nowS - hold.lastS, MAX_STEP_S),
    -MAX_RISEN_M,
    MAX_RISEN_M,
  );
  hold.lastS = nowS;
  const lift = 1 - (CLIMB_GAIN_PER_S * climb + HEIGHT_GAIN_PER_S2 * hold.risenM) / GRAVITY_MPS2;
  const thrust = hoverThrustOr(vehicle.hoverThrust, model.hoverThrust) * clamp(lift, MIN_LIFT, MAX_LIFT);
  return { type: 'hold', headingRad: hold.headingRad, thrust: Math.min(thrust, MAX_THRUST) };
}

/** Call each cycle. It learns only from flight that is trusted, and that the guard is not steering. */
export function watchHoverThrust({ state, vehicle, autopilot, nowS }: Flight): void {
  const tiltRad = freshTiltRad(vehicle.attitude, nowS) ?? NaN;
  const usable =
    state.level === 'known' &&
    state.intervention?.phase !== 'holding' &&
    !isOnGround(vehicle) &&
    (vehicle.heightM ?? NaN) > MIN_LEARNING_HEIGHT_M &&
    tiltRad < MAX_LEARNING_TILT_RAD;
  const thrust = usable ? (fresh(vehicle.attitudeTarget, nowS)?.thrust ?? NaN) : NaN;
  const verticalThrust = autopilot.thrustIncludesTilt ? thrust * cos(tiltRad) : thrust;
  learnHoverThrust(vehicle.hoverThrust, verticalThrust, climbMps(vehicle, nowS), nowS);
}
