import { atan2, cos, sin } from './trigonometry.js';
import { add, cross, scale, type Vector3 } from './vector.js';

/** Hamilton `[w, x, y, z]`. An attitude rotates the body frame (FRD) into the world frame (NED). */
export type Quaternion = readonly [number, number, number, number];

export function fromEuler(rollRad: number, pitchRad: number, yawRad: number): Quaternion {
  const [cr, sr] = [cos(rollRad / 2), sin(rollRad / 2)];
  const [cp, sp] = [cos(pitchRad / 2), sin(pitchRad / 2)];
  const [cy, sy] = [cos(yawRad / 2), sin(yawRad / 2)];
  return [
    cr * cp * cy + sr * sp * sy,
    sr * cp * cy - cr * sp * sy,
    cr * sp * cy + sr * cp * sy,
    cr * cp * sy - sr * sp * cy,
  ];
}

/** No roll and no pitch, facing `headingRad`. */
export function levelAt(headingRad: number): Quaternion {
  return [cos(headingRad / 2), 0, 0, sin(headingRad / 2)];
}

export function headingOf([w, x, y, z]: Quaternion): number {
  return atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z);
}

/** The angle between the body's vertical and the world's. */
export function tiltOf([w, x, y, z]: Quaternion): number {
  return 2 * atan2(Math.sqrt(x * x + y * y), Math.sqrt(w * w + z * z));
}

/** Of a rotation. */
export const inverse = ([w, x, y, z]: Quaternion): Quaternion => [w, -x, -y, -z];

export function rotate([w, x, y, z]: Quaternion, v: Vector3): Vector3 {
  const twice = scale(cross([x, y, z], v), 2);
  return add(add(v, scale(twice, w)), cross([x, y, z], twice));
}
