import { rotate, type Quaternion } from '../../geometry/quaternion.js';
import { scale, type Vector3 } from '../../geometry/vector.js';

/** A world (NED) vector as the body (FRD) sees it. */
export function intoBody([w, x, y, z]: Quaternion, vectorNed: Vector3): Vector3 {
  return rotate([w, -x, -y, -z], vectorNed);
}

/** The attitude after turning at these body rates for a short time. */
export function turn([w, x, y, z]: Quaternion, ratesRadps: Vector3, dtS: number): Quaternion {
  const [p, q, r] = scale(ratesRadps, dtS / 2);
  const next = [
    w - x * p - y * q - z * r,
    x + w * p + y * r - z * q,
    y + w * q + z * p - x * r,
    z + w * r + x * q - y * p,
  ] as const;
  const norm = Math.sqrt(next.reduce((sum, part) => sum + part * part, 0));
  return [next[0] / norm, next[1] / norm, next[2] / norm, next[3] / norm];
}
