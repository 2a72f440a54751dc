// How PX4 reads setpoints (mavlink_receiver.cpp). What it cannot use, it drops without an answer.
import { common } from 'node-mavlink';
import { rotate, type Quaternion } from '../../geometry/quaternion.js';
import { clamp, type Vector3 } from '../../geometry/vector.js';
import type { Board } from '../flight/board.js';
import { finiteOr, FREE, isHorizontal, trajectory, type Demand, type Limits } from '../flight/demand.js';
import { fromHeading, placeOf } from '../flight/places.js';
import {
  accelerationOf,
  ATTITUDE_IGNORE,
  FORCE_SET,
  IGNORE,
  THRUST_BODY_SET,
  velocityOf,
  yawOf,
  type PositionTarget,
} from '../protocol/setpoints.js';

export interface OffboardSetpoint {
  demand: Demand;
  /** Attitude and acceleration setpoints keep Offboard alive without a position. */
  needsPosition: boolean;
}

type Motion = readonly [position: Vector3, velocity: Vector3, acceleration: Vector3];

const { MavFrame } = common;
const GLOBAL_FRAMES = [
  MavFrame.GLOBAL_INT,
  MavFrame.GLOBAL_RELATIVE_ALT_INT,
  MavFrame.GLOBAL_TERRAIN_ALT_INT,
];

const isGiven = (vector: Vector3): boolean => vector.some(Number.isFinite);

/** Each axis has an ignore bit of its own. */
function masked([x, y, z]: Vector3, ignoreBits: number): Vector3 {
  return [ignoreBits & 1 ? NaN : x, ignoreBits & 2 ? NaN : y, ignoreBits & 4 ? NaN : z];
}

function motionOf(target: PositionTarget, board: Board): Motion | undefined {
  const { typeMask, coordinateFrame } = target;
  const velocity = masked(velocityOf(target), typeMask >> 3);
  const acceleration = masked(accelerationOf(target), typeMask >> 6);
  if (target instanceof common.SetPositionTargetGlobalInt) {
    if (typeMask & IGNORE.position) return [FREE, velocity, acceleration];
    if (!GLOBAL_FRAMES.includes(coordinateFrame)) return undefined;
    const place = placeOf(board, coordinateFrame, target.latInt / 1e7, target.lonInt / 1e7, target.alt);
    // mavlink_receiver.cpp takes home's height over the origin with the wrong sign.
    const errorM = coordinateFrame === MavFrame.GLOBAL_RELATIVE_ALT_INT ? -2 * board.homeNedM[2] : 0;
    return place && [[place[0], place[1], place[2] + errorM], velocity, acceleration];
  }
  if (coordinateFrame === MavFrame.LOCAL_NED) {
    return [masked([target.x, target.y, target.z], typeMask), velocity, acceleration];
  }
  if (coordinateFrame !== MavFrame.BODY_NED) return undefined;
  return [
    FREE,
    typeMask & IGNORE.velocity ? FREE : fromHeading(board, velocity),
    typeMask & IGNORE.acceleration ? FREE : rotate(board.estimate.attitude, acceleration),
  ];
}

export function readPositionTarget(
  target: PositionTarget,
  board: Board,
  limits: Limits,
): OffboardSetpoint | undefined {
  const motion = motionOf(target, board);
  if (!motion?.some(isGiven)) return undefined;
  const [positionNedM, velocity, accelerationNedMps2] = motion;
  if (isGiven(accelerationNedMps2) && target.typeMask & FORCE_SET) return undefined;
  // The position controller stops when a setpoint leaves the horizontal axes uncontrolled.
  const velocityNedMps: Vector3 = motion.some(isHorizontal) ? velocity : [0, 0, velocity[2]];
  return {
    demand: trajectory(limits, { positionNedM, velocityNedMps, accelerationNedMps2, ...yawOf(target) }),
    needsPosition: isGiven(positionNedM) || isGiven(velocity),
  };
}

export function readAttitudeTarget(target: common.SetAttitudeTarget): OffboardSetpoint | undefined {
  const { typeMask } = target;
  const hasAttitude = !(typeMask & ATTITUDE_IGNORE.attitude);
  if (!hasAttitude && typeMask & ATTITUDE_IGNORE.rollPitchRate) return undefined;
  const yawRateRadps = typeMask & ATTITUDE_IGNORE.yawRate ? 0 : target.bodyYawRate;
  // Ignoring the thrust does not keep the height: it means no thrust at all.
  const collective = typeMask & ATTITUDE_IGNORE.thrust ? 0 : target.thrust;
  const thrust = typeMask & THRUST_BODY_SET ? -(target.thrustBody[2] ?? 0) : collective;
  return {
    demand: {
      kind: 'attitude',
      attitude: hasAttitude ? normalised(target.q) : undefined,
      ratesFrdRadps: hasAttitude
        ? [0, 0, yawRateRadps]
        : [target.bodyRollRate, target.bodyPitchRate, yawRateRadps],
      lift: { thrust: clamp(finiteOr(thrust, 0), 0, 1) },
    },
    needsPosition: false,
  };
}

function normalised([w = 0, x = 0, y = 0, z = 0]: number[]): Quaternion | undefined {
  const norm = Math.hypot(w, x, y, z);
  return norm > 0 && norm < Infinity ? [w / norm, x / norm, y / norm, z / norm] : undefined;
}
