// One straight leg. The guard moves a position target along it and the autopilot follows, so that speed and
// climb rate are bounded alike on both autopilots, and a guard that dies leaves a target on the checked path.
import { cos, radians, sin } from '../../geometry/trigonometry.js';
import {
  add,
  distanceToPath,
  dot,
  GRAVITY_MPS2,
  horizontal,
  horizontalLength,
  length,
  scale,
  subtract,
  type Vector3,
} from '../../geometry/vector.js';
import type { Action } from '../../schema/action.js';
import type { Contract } from '../../schema/contract.js';
import type { Autopilot } from '../vehicle/autopilot.js';

export interface Pace {
  speedMps: number;
  climbMps: number;
  sinkMps: number;
  accelerationMps2: number;
  /** How far the target may be ahead of the vehicle, over the ground. */
  leadM: number;
}

export interface Leg {
  fromNedM: Vector3;
  toNedM: Vector3;
  /** Of the moving target. */
  alongM: number;
  speedMps: number;
  lastS: number;
  /** The nearest that the vehicle has come to the end, and when. */
  best: { leftM: number; atS: number };
}

const DEFAULT_SPEED_MPS = 5;
/** Under both autopilots' default limits. */
const [CLIMB_MPS, SINK_MPS, ACCELERATION_MPS2] = [2, 1.3, 1.5];
/** A vehicle that closes on its target flies a little faster than it. */
const MARGIN = 0.93;
/** The target eases into its speed over this time, so that the vehicle does not overshoot it. */
const EASING_S = 1.5;
/** PX4 flies at MPC_XY_P (0.95 a second) times its distance from a target, however fast that is. */
const PX4_LEAD_S = 1;
const MAX_STEP_S = 0.3;
const PROGRESS_M = 0.3;

/** The action's speed has been judged already, and may be over the contract's by an override. */
export function paceFor(contract: Contract, action: Action, autopilot: Autopilot): Pace {
  const askedMps = 'speed_mps' in action ? action.speed_mps : undefined;
  const topMps = askedMps ?? Math.min(DEFAULT_SPEED_MPS, contract.max_speed_mps ?? Infinity);
  const climbLimitMps =
    (action.type === 'takeoff' ? askedMps : undefined) ?? contract.max_climb_rate_mps ?? Infinity;
  const tiltRad = radians(Math.min(contract.max_tilt_deg ?? 45, 45));
  return {
    speedMps: MARGIN * topMps,
    leadM: autopilot.quirks.rushesToTargets ? PX4_LEAD_S * topMps : Infinity,
    climbMps: Math.min(CLIMB_MPS, MARGIN * climbLimitMps),
    sinkMps: Math.min(SINK_MPS, MARGIN * climbLimitMps),
    // Half of the tilt is left for drag and wind.
    accelerationMps2: Math.min(ACCELERATION_MPS2, (GRAVITY_MPS2 * sin(tiltRad)) / cos(tiltRad) / 2),
  };
}

export function newLeg(fromNedM: Vector3, toNedM: Vector3, nowS: number): Leg {
  return { fromNedM, toNedM, alongM: 0, speedMps: 0, lastS: nowS, best: { leftM: Infinity, atS: nowS } };
}

export function targetOn({ fromNedM, toNedM, alongM }: Leg): Vector3 {
  const course = subtract(toNedM, fromNedM);
  return add(fromNedM, scale(course, alongM / (length(course) || 1)));
}

/** Further behind than either autopilot follows at this speed, so something holds the vehicle back. */
const leashM = (speedMps: number) => 3 + 1.5 * speedMps + (speedMps * speedMps) / 4;

/** How far along the leg the target may be, to be no more than `leadM` ahead. */
function furthestM({ fromNedM, toNedM }: Leg, positionNedM: Vector3, leadM: number): number {
  const course = subtract(toNedM, fromNedM);
  const acrossM = horizontalLength(course);
  if (acrossM <= leadM) return Infinity;
  const flownM = dot(subtract(positionNedM, fromNedM), horizontal(course)) / acrossM;
  return ((flownM + leadM) / acrossM) * length(course);
}

export function advance(leg: Leg, pace: Pace, positionNedM: Vector3, nowS: number): void {
  const stepS = Math.min(nowS - leg.lastS, MAX_STEP_S);
  const course = subtract(leg.toNedM, leg.fromNedM);
  const lengthM = length(course);
  const verticalMps = course[2] < 0 ? pace.climbMps : pace.sinkMps;
  const cruiseMps = Math.min(
    pace.speedMps,
    course[2] ? (verticalMps * lengthM) / Math.abs(course[2]) : Infinity,
  );
  const isLeftBehind = length(subtract(targetOn(leg), positionNedM)) > leashM(cruiseMps);
  const gainMps2 = Math.min(pace.accelerationMps2, (cruiseMps - leg.speedMps) / EASING_S);
  const changeMps2 = isLeftBehind ? -pace.accelerationMps2 : gainMps2;
  const stoppableMps = Math.sqrt(2 * pace.accelerationMps2 * (lengthM - leg.alongM));
  leg.speedMps = Math.max(0, Math.min(leg.speedMps + changeMps2 * stepS, cruiseMps, stoppableMps));
  const leashedM = Math.max(leg.alongM, furthestM(leg, positionNedM, pace.leadM));
  leg.alongM = Math.min(lengthM, leg.alongM + leg.speedMps * stepS, leashedM);
  leg.lastS = nowS;

  const leftM = length(subtract(leg.toNedM, positionNedM));
  if (leftM < leg.best.leftM - PROGRESS_M) leg.best = { leftM, atS: nowS };
}

export const targetHasArrived = (leg: Leg): boolean =>
  leg.alongM >= length(subtract(leg.toNedM, leg.fromNedM));

/** Over the ground only: an autopilot may lag by more in height than along its track. */
export function strayM({ fromNedM, toNedM }: Leg, positionNedM: Vector3): number {
  return distanceToPath(horizontal(positionNedM), [fromNedM, toNedM].map(horizontal));
}
