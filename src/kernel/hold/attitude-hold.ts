// The hold itself: at the heading that the vehicle had, level or steady, at a thrust that keeps its height.
import { leaningInto } from '../../geometry/lean.js';
import { headingOf, levelAt, type Quaternion, rotate, tiltOf } from '../../geometry/quaternion.js';
import { cos, radians } from '../../geometry/trigonometry.js';
import { add, clamp, GRAVITY_MPS2, length, scale, subtract, ZERO } from '../../geometry/vector.js';
import { hoverThrustOr, learnHoverThrust } from '../vehicle/hover-thrust.js';
import { climbMps, estimatedClimbMps, fresh, freshTiltRad, isOnGround } from '../vehicle/state.js';
import { holdUnderWay } from '../supervisor/view.js';
import type { OutgoingCommand } from '../vehicle/autopilot.js';
import type { AttitudeHold } from './state.js';
import { responseTo } from './response.js';
import { steadyPushNedMps2, steadyVelocityNedMps } from './steady-hold.js';
import type { Flight } from '../step.js';

/** What a descent asks of the hold. */
export interface HoldGoal {
  sinkMps: number;
  /** Whatever the wind. */
  level: boolean;
}

export interface HoldSetpoint {
  hold: AttitudeHold;
  /** It leans or sinks, which only BAUD-v2 allows. */
  isSteady: boolean;
  attitude: Quaternion;
  thrust: number;
  arrest?: OutgoingCommand;
}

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

/** More than a height estimate drifts in a flight. */
const WELL_BELOW_HOME_M = 10;
const MAX_TARGET_MISS_RAD = radians(4);
const MAX_ATTITUDE_MISS_RAD = radians(20);
/** The autopilot's target lags a lean that is changing. */
const LAG_SHARE = 0.5;

/** Well below home, as after a launch from a hilltop, the ground is evidently not at home's height. */
export function isTooLowToHold({ vehicle, config }: Flight): boolean {
  const heightM = vehicle.heightM ?? NaN;
  return !(heightM < -WELL_BELOW_HOME_M || heightM >= config.min_hold_height_m);
}

/** The chord between two attitudes' verticals, which is nearly their angle. */
function missRad(reading: { attitude: Quaternion } | undefined, commanded: Quaternion): number {
  return reading ? length(subtract(rotate(reading.attitude, [0, 0, 1]), rotate(commanded, [0, 0, 1]))) : 0;
}

/** Neither autopilot acknowledges a setpoint, so look for its effect. */
export function isObeyed({ state, vehicle, nowS }: Flight): boolean {
  const commanded = state.attitudeHold?.commanded;
  if (!commanded || commanded === 'withheld') return commanded === 'withheld';
  return (
    missRad(fresh(vehicle.attitudeTarget, nowS), commanded) <
      MAX_TARGET_MISS_RAD + LAG_SHARE * tiltOf(commanded) &&
    missRad(fresh(vehicle.attitude, nowS), commanded) < MAX_ATTITUDE_MISS_RAD
  );
}

function newAttitudeHold({ vehicle, nowS }: Flight): AttitudeHold {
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
export function holdSetpoint(flight: Flight, goal: HoldGoal): HoldSetpoint | undefined {
  const { state, vehicle, autopilot, nowS } = flight;
  const model = autopilot.thrustModel(vehicle.parameters);
  if (!model) return undefined;
  const hold = (state.attitudeHold ??= newAttitudeHold(flight));
  const stepS = Math.min(nowS - hold.lastS, MAX_STEP_S);
  hold.lastS = nowS;
  const leaning = goal.level ? undefined : steadyAttitude(flight, hold, stepS);
  const attitude = leaning ?? levelAt(hold.headingRad);
  const isSteady = leaning !== undefined || goal.sinkMps > 0;

  const climb = believedClimbMps(flight);
  if (model.kind === 'climb_rate') {
    const sinkShare = goal.sinkMps / model.fullSinkMps || 0;
    const thrust = Math.max(NO_CLIMB_THRUST * (1 - sinkShare), FASTEST_SINK_THRUST);
    return { hold, isSteady, attitude, thrust, arrest: model.arrest(climb) };
  }

  const errorMps = climb + goal.sinkMps;
  hold.risenM = clamp(hold.risenM + errorMps * stepS, -MAX_RISEN_M, MAX_RISEN_M);
  const lift = 1 - (CLIMB_GAIN_PER_S * errorMps + HEIGHT_GAIN_PER_S2 * hold.risenM) / GRAVITY_MPS2;
  const upright = leaning && autopilot.thrustIncludesTilt ? cos(tiltOf(leaning)) : 1;
  const thrust =
    hoverThrustOr(vehicle.hoverThrust, model.hoverThrust) * clamp(lift / upright, MIN_LIFT, MAX_LIFT);
  return { hold, isSteady, attitude, thrust: Math.min(thrust, MAX_THRUST) };
}

/** Call each cycle. It learns only from flight that is trusted, and that the guard is not steering. */
export function watchHoverThrust({ state, vehicle, autopilot, nowS }: Flight): void {
  const tiltRad = freshTiltRad(vehicle.attitude, nowS) ?? NaN;
  const usable =
    state.level === 'known' &&
    !holdUnderWay(state.supervisor) &&
    !isOnGround(vehicle) &&
    (vehicle.heightM ?? NaN) > MIN_LEARNING_HEIGHT_M &&
    tiltRad < MAX_LEARNING_TILT_RAD;
  const thrust = usable ? (fresh(vehicle.attitudeTarget, nowS)?.thrust ?? NaN) : NaN;
  const verticalThrust = autopilot.thrustIncludesTilt ? thrust * cos(tiltRad) : thrust;
  learnHoverThrust(vehicle.hoverThrust, verticalThrust, climbMps(vehicle, nowS), nowS);
}
