// The hold itself: at the heading that the vehicle had, level or steady, at a thrust that keeps its height.
import { leaningInto } from '../../geometry/lean.js';
import { headingOf, levelAt, type Quaternion, tiltOf } from '../../geometry/quaternion.js';
import { cos, radians } from '../../geometry/trigonometry.js';
import { add, clamp, GRAVITY_MPS2, scale, type Vector3, ZERO } from '../../geometry/vector.js';
import { hoverThrustOr, learnHoverThrust } from '../vehicle/hover-thrust.js';
import { climbMps, estimatedClimbMps, fresh, freshTiltRad, isOnGround } from '../vehicle/state.js';
import type { HoldCommand } from '../order.js';
import { responseTo } from './response.js';
import { steadyPushNedMps2, steadyVelocityNedMps } from './steady-hold.js';
import type { Flight } from '../step.js';

export interface AttitudeHold {
  headingRad: number;
  /** The integral of the climb rate's error since the hold began. */
  risenM: number;
  /** Dead-reckoned, from where the hold began. */
  offsetNedM: Vector3;
  lastS: number;
}

/** What a descent asks of the hold. */
export interface Aim {
  sinkMps: number;
  /** Whatever the wind. */
  level: boolean;
}

const STAY: Aim = { sinkMps: 0, level: false };

/** Where thrust means a climb rate, this is none. */
const NO_CLIMB_THRUST = 0.5;
const FASTEST_SINK_THRUST = 0.1;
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
  const headingRad = vehicle.attitude ? headingOf(vehicle.attitude.attitude) : 0;
  return { headingRad, risenM: 0, offsetNedM: ZERO, lastS: nowS };
}

export function believedClimbMps(flight: Flight): number {
  const source = responseTo(flight).height === 'estimator' ? estimatedClimbMps : climbMps;
  return source(flight.vehicle, flight.nowS);
}

/** Undefined where the hold must be level. */
function steadyAttitude(flight: Flight, hold: AttitudeHold, stepS: number): Quaternion | undefined {
  const velocityNedMps = steadyVelocityNedMps(flight);
  if (!velocityNedMps) return undefined;
  hold.offsetNedM = add(hold.offsetNedM, scale(velocityNedMps, stepS));
  return leaningInto(steadyPushNedMps2(flight, velocityNedMps, hold.offsetNedM), hold.headingRad);
}

/** This cycle's hold, or none if a change of parameters has left the meaning of thrust unknown. */
export function holdCommand(flight: Flight, hold: AttitudeHold, aim = STAY): HoldCommand | undefined {
  const { vehicle, autopilot, nowS } = flight;
  const model = autopilot.thrustModel(vehicle.parameters);
  if (!model) return undefined;
  const stepS = Math.min(nowS - hold.lastS, MAX_STEP_S);
  hold.lastS = nowS;
  const leaning = aim.level ? undefined : steadyAttitude(flight, hold, stepS);
  const attitude = leaning ?? levelAt(hold.headingRad);
  const type = leaning || aim.sinkMps > 0 ? 'steady' : 'hold';

  const climb = believedClimbMps(flight);
  if (model.kind === 'climb_rate') {
    const thrust = Math.max(NO_CLIMB_THRUST * (1 - aim.sinkMps / model.fullSinkMps), FASTEST_SINK_THRUST);
    return { type, attitude, thrust, arrest: model.arrest(climb) };
  }

  const errorMps = climb + aim.sinkMps;
  hold.risenM = clamp(hold.risenM + errorMps * stepS, -MAX_RISEN_M, MAX_RISEN_M);
  const lift = 1 - (CLIMB_GAIN_PER_S * errorMps + HEIGHT_GAIN_PER_S2 * hold.risenM) / GRAVITY_MPS2;
  const upright = leaning && autopilot.thrustIncludesTilt ? cos(tiltOf(leaning)) : 1;
  const thrust =
    hoverThrustOr(vehicle.hoverThrust, model.hoverThrust) * clamp(lift / upright, MIN_LIFT, MAX_LIFT);
  return { type, attitude, thrust: Math.min(thrust, MAX_THRUST) };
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
