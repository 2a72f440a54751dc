// One straight leg. The guard moves a position target along it and the autopilot follows, so that speed and
// climb rate are bounded alike on both autopilots, and a guard that dies leaves a target on the checked path.
import { cos, radians, sin } from '../../geometry/trigonometry.js';
import {
  add,
  distanceToPath,
  GRAVITY_MPS2,
  horizontal,
  length,
  scale,
  subtract,
  type Vector3,
} from '../../geometry/vector.js';
import type { Contract } from '../../schema/contract.js';

export interface Pace {
  speedMps: number;
  climbMps: number;
  sinkMps: number;
  accelerationMps2: number;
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
const MAX_STEP_S = 0.3;
const PROGRESS_M = 0.3;

/** `speedMps` has been judged already, and may be over the contract's by an override. */
export function paceFor(contract: Contract, speedMps: number | undefined, isTakeOff: boolean): Pace {
  const climbLimitMps = (isTakeOff ? speedMps : undefined) ?? contract.max_climb_rate_mps ?? Infinity;
  const tiltRad = radians(Math.min(contract.max_tilt_deg ?? 45, 45));
  return {
    speedMps: MARGIN * (speedMps ?? Math.min(DEFAULT_SPEED_MPS, contract.max_speed_mps ?? Infinity)),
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
  const changeMps = pace.accelerationMps2 * stepS * (isLeftBehind ? -1 : 1);
  const stoppableMps = Math.sqrt(2 * pace.accelerationMps2 * (lengthM - leg.alongM));
  leg.speedMps = Math.max(0, Math.min(leg.speedMps + changeMps, cruiseMps, stoppableMps));
  leg.alongM = Math.min(lengthM, leg.alongM + leg.speedMps * stepS);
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
