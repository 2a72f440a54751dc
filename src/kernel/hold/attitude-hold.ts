// The hold itself: at the heading that the vehicle had, level or steady, at a thrust that keeps its height.
import { headingOf, levelAt, type Quaternion, rotate, tiltOf } from '../../geometry/quaternion.js';
import { cos, radians } from '../../geometry/trigonometry.js';
import { clamp, GRAVITY_MPS2, length, subtract } from '../../geometry/vector.js';
import { hoverThrustOr, learnHoverThrust } from '../vehicle/hover-thrust.js';
import { climbMps, fresh, freshTiltRad, isOnGround } from '../vehicle/state.js';
import { holdUnderWay } from '../supervisor/view.js';
import type { OutgoingCommand } from '../vehicle/autopilot.js';
import type { AttitudeHold } from './state.js';
import { markPlace } from '../reckoning/reckoning.js';
import { aloftShare, sinkRateMps } from './landings.js';
import { believedClimbMps, leaningFilter, trueHeightM } from './response.js';
import { steadyAttitude } from './steady-hold.js';
import type { Flight } from '../step.js';

/** What a descent asks of the hold. */
export interface HoldGoal {
  sinks: boolean;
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
/** The least that BAUD allows, which is for a landing alone, and the bounds of any other steady hold. */
const [LANDING_THRUST, SINKING_THRUST, CLIMBING_THRUST] = [0.02, 0.1, 0.9];
/** Downward acceleration for each m/s of climb and each metre risen. Stable with 0.25 s of delay. */
const CLIMB_GAIN_PER_S = 2.8;
const HEIGHT_GAIN_PER_S2 = 1.8;
const MAX_RISEN_M = 4;
/** By GPS's height, which is late and wanders. Together they allow 1 m/s. */
const [SLIP_GAIN_PER_S, MAX_SLIP_M] = [0.4, 2.5];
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

function beginAttitudeHold({ state, vehicle, nowS }: Flight): AttitudeHold {
  markPlace(state.reckoning);
  const headingRad = vehicle.attitude ? headingOf(vehicle.attitude.attitude) : 0;
  return { headingRad, risenM: 0, sinks: false, lastS: nowS };
}

/** What to ask of an autopilot whose height is false, for the vehicle to sink at `sinkMps` in truth. */
function trueSinkMps(flight: Flight, hold: AttitudeHold, sinkMps: number, stepS: number): number {
  const heightM = trueHeightM(flight);
  hold.keptHeightM =
    heightM &&
    clamp((hold.keptHeightM ?? heightM) - sinkMps * stepS, heightM - MAX_SLIP_M, heightM + MAX_SLIP_M);
  return sinkMps + SLIP_GAIN_PER_S * ((heightM ?? 0) - (hold.keptHeightM ?? 0));
}

/** This cycle's hold, or none if a change of parameters has left the meaning of thrust unknown. */
export function holdSetpoint(flight: Flight, goal: HoldGoal): HoldSetpoint | undefined {
  const { state, vehicle, autopilot, nowS } = flight;
  const model = autopilot.thrustModel(vehicle.parameters);
  if (!model) return undefined;
  const hold = (state.attitudeHold ??= beginAttitudeHold(flight));
  const stepS = Math.min(nowS - hold.lastS, MAX_STEP_S);
  hold.lastS = nowS;
  hold.sinks = goal.sinks;
  const wantedMps = goal.sinks ? sinkRateMps(flight) : 0;
  const sinkMps = goal.level ? wantedMps : trueSinkMps(flight, hold, wantedMps, stepS);
  const filter = goal.level ? undefined : leaningFilter(flight);
  const leaning = filter && steadyAttitude(filter, hold.headingRad, goal.sinks ? aloftShare(flight) : 1);
  const attitude = leaning ?? levelAt(hold.headingRad);
  const isSteady = leaning !== undefined || sinkMps !== 0;

  const climb = believedClimbMps(flight);
  if (model.kind === 'climb_rate') {
    const sinkShare = sinkMps / (sinkMps > 0 ? model.fullSinkMps : model.fullClimbMps) || 0;
    const thrust = clamp(
      NO_CLIMB_THRUST * (1 - sinkShare),
      goal.sinks ? LANDING_THRUST : SINKING_THRUST,
      CLIMBING_THRUST,
    );
    return {
      hold,
      isSteady,
      attitude,
      thrust,
      arrest: model.arrest(climb + Math.min(sinkMps, Math.max(0, -climb))),
    };
  }

  const errorMps = climb + sinkMps;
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
