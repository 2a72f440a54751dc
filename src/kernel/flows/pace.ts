// How fast the guard moves its target along a path.
import { lengthOf, pointAlong, type Polyline } from '../../geometry/polyline.js';
import { cos, radians, sin } from '../../geometry/trigonometry.js';
import { distance, GRAVITY_MPS2, length, subtract, unit, type Vector3, ZERO } from '../../geometry/vector.js';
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
  /** The vehicle passes each point of the path within this distance. */
  cornerM: number;
}

const DEFAULT_SPEED_MPS = 5;
/** Under both autopilots' default limits. */
const [CLIMB_MPS, SINK_MPS] = [2, 1.3];
/** PX4 follows a target as hard as it moves. ArduCopter smooths its own way there, and needs no more smoothing. */
const ACCELERATION_MPS2 = { rushing: 3, smoothing: 6 };
/** A vehicle that closes on its target flies a little faster than it. */
const MARGIN = 0.95;
/** A corner is rounded by this, or by this much flight if that is more. A circle is all corners. */
const [CORNER_M, CORNER_S, ORBIT_CORNER_M] = [2, 0.45, 1.3];
/** PX4 flies at MPC_XY_P (0.95 a second) times its distance from a target, however fast that is. */
const PX4_LEAD_S = 1;
/** A bend is measured over this much flight to each side, so that a curve of many points counts as one. */
const BEND_S = 0.5;
/** Under ArduCopter's ATC_SLEW_YAW, which is 60° a second. */
const MAX_ORBIT_RADPS = 0.9;
/** Three cycles. */
const LEAST_PHOTO_GAP_S = 0.3;

/** The action's speed has been judged already, and may be over the contract's by an override. */
export function paceFor(contract: Contract, action: Action, { quirks }: Autopilot): Pace {
  const askedMps = 'speed_mps' in action ? action.speed_mps : undefined;
  const topMps = Math.min(
    askedMps ?? Math.min(DEFAULT_SPEED_MPS, contract.max_speed_mps ?? Infinity),
    action.type === 'orbit' ? MAX_ORBIT_RADPS * action.radius_m : Infinity,
    (('photo_every_m' in action ? action.photo_every_m : undefined) ?? Infinity) / LEAST_PHOTO_GAP_S,
  );
  const climbLimitMps =
    (action.type === 'takeoff' ? askedMps : undefined) ?? contract.max_climb_rate_mps ?? Infinity;
  const tiltRad = radians(Math.min(contract.max_tilt_deg ?? 60, 60));
  return {
    speedMps: MARGIN * topMps,
    leadM: quirks.rushesToTargets ? PX4_LEAD_S * topMps : Infinity,
    cornerM: action.type === 'orbit' ? ORBIT_CORNER_M : Math.max(CORNER_M, CORNER_S * topMps),
    climbMps: Math.min(CLIMB_MPS, MARGIN * climbLimitMps),
    sinkMps: Math.min(SINK_MPS, MARGIN * climbLimitMps),
    // Half of the tilt is left for drag and wind.
    accelerationMps2: Math.min(
      ACCELERATION_MPS2[quirks.rushesToTargets ? 'rushing' : 'smoothing'],
      (GRAVITY_MPS2 * sin(tiltRad)) / cos(tiltRad) / 2,
    ),
  };
}

/** On the leg that ends at this point. */
export function cruiseMps({ points }: Polyline, index: number, pace: Pace): number {
  const [to = ZERO, from = to]: (Vector3 | undefined)[] = [points[index], points[index - 1]];
  const course = subtract(to, from);
  const verticalMps = course[2] < 0 ? pace.climbMps : pace.sinkMps;
  return Math.min(pace.speedMps, course[2] ? (verticalMps * length(course)) / Math.abs(course[2]) : Infinity);
}

/** The most at each point, from which the target can still take every bend ahead, and stop at the end. */
export function speedsAlong(line: Polyline, pace: Pace): number[] {
  const { points, marksM } = line;
  const reachM = BEND_S * pace.speedMps;
  const speedsMps = points.map(() => 0);
  for (let index = points.length - 2; index >= 0; index--) {
    const [point = ZERO, markM = 0] = [points[index], marksM[index]];
    const before = unit(subtract(point, pointAlong(line, Math.max(0, markM - reachM))));
    const bend = distance(before, unit(subtract(pointAlong(line, markM + reachM), point)));
    const [nextMps = 0, nextM = 0] = [speedsMps[index + 1], marksM[index + 1]];
    speedsMps[index] = Math.min(
      cruiseMps(line, index + 1, pace),
      Math.sqrt((pace.accelerationMps2 * reachM) / bend),
      Math.sqrt(nextMps * nextMps + 2 * pace.accelerationMps2 * (nextM - markM)),
    );
  }
  return speedsMps;
}

/** A bend costs about what it takes to lose the speed and gain it again, at this rate. */
const VEHICLE_MPS2 = 2.5;

/** From each point to the end of the path. */
export function timesLeftS(line: Polyline, pace: Pace, speedsMps = speedsAlong(line, pace)): number[] {
  const timesS = line.points.map(() => 0);
  for (let index = timesS.length - 1; index > 0; index--) {
    const topMps = cruiseMps(line, index, pace);
    const legM = (line.marksM[index] ?? lengthOf(line)) - (line.marksM[index - 1] ?? 0);
    const [fromMps = 0, toMps = 0] = [speedsMps[index - 1], speedsMps[index]];
    const lostMps = topMps - Math.min(topMps, toMps);
    const slowestS = legM / Math.min(topMps, Math.max(fromMps, toMps));
    const legS = Math.min(
      legM / topMps + (lostMps * lostMps) / (topMps * VEHICLE_MPS2),
      slowestS || Infinity,
    );
    timesS[index - 1] = (timesS[index] ?? 0) + legS;
  }
  return timesS;
}
