import { atan2, cos, sin } from './trigonometry.js';
import type { Vector3 } from './vector.js';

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

/** The first attitude, turned by the second about its own axes. */
export const product = ([w, x, y, z]: Quaternion, [s, p, q, r]: Quaternion): Quaternion => [
  w * s - x * p - y * q - z * r,
  x * s + w * p + y * r - z * q,
  y * s + w * q + z * p - x * r,
  z * s + w * r + x * q - y * p,
];

export function rotate([w, x, y, z]: Quaternion, v: Vector3): Vector3 {
  // Written out, as it runs many times for each sample.
  const a = 2 * (y * v[2] - z * v[1]);
  const b = 2 * (z * v[0] - x * v[2]);
  const c = 2 * (x * v[1] - y * v[0]);
  return [v[0] + a * w + (y * c - z * b), v[1] + b * w + (z * a - x * c), v[2] + c * w + (x * b - y * a)];
}

/** The attitude after a small turn about the body's own axes. */
export function turned([w, x, y, z]: Quaternion, [aboutX, aboutY, aboutZ]: Vector3): Quaternion {
  // The tangent of half the angle, to its second term.
  const half = 0.5 + (aboutX * aboutX + aboutY * aboutY + aboutZ * aboutZ) / 24;
  const [p, q, r] = [aboutX * half, aboutY * half, aboutZ * half];
  const [nextW, nextX] = [w - x * p - y * q - z * r, x + w * p + y * r - z * q];
  const [nextY, nextZ] = [y + w * q + z * p - x * r, z + w * r + x * q - y * p];
  const norm = Math.sqrt(nextW * nextW + nextX * nextX + nextY * nextY + nextZ * nextZ);
  return [nextW / norm, nextX / norm, nextY / norm, nextZ / norm];
}
