// The fields and type masks of the three setpoint messages. What they mean is up to each autopilot.
import { common } from 'node-mavlink';
import type { Vector3 } from '../../geometry/vector.js';
import type { Message } from './codec.js';

export type PositionTarget = common.SetPositionTargetLocalNed | common.SetPositionTargetGlobalInt;

/** Bits of POSITION_TARGET_TYPEMASK. The first three each cover x, y and z. */
export const IGNORE = { position: 0x7, velocity: 0x38, acceleration: 0x1c0, yaw: 0x400, yawRate: 0x800 };
export const FORCE_SET = 0x200;

/** Bits of ATTITUDE_TARGET_TYPEMASK. */
export const ATTITUDE_IGNORE = { rollPitchRate: 0x3, yawRate: 0x4, rates: 0x7, thrust: 0x40, attitude: 0x80 };
export const THRUST_BODY_SET = 0x20;

export function isPositionTarget(message: Message): message is PositionTarget {
  return (
    message instanceof common.SetPositionTargetLocalNed ||
    message instanceof common.SetPositionTargetGlobalInt
  );
}

export const velocityOf = (target: PositionTarget): Vector3 => [target.vx, target.vy, target.vz];
export const accelerationOf = (target: PositionTarget): Vector3 => [target.afx, target.afy, target.afz];

export function yawOf({ typeMask, yaw, yawRate }: PositionTarget): { yawRad: number; yawRateRadps: number } {
  return {
    yawRad: typeMask & IGNORE.yaw ? NaN : yaw,
    yawRateRadps: typeMask & IGNORE.yawRate ? NaN : yawRate,
  };
}
