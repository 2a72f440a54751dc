import { rotate, turned, type Quaternion } from '../../geometry/quaternion.js';
import { scale, type Vector3 } from '../../geometry/vector.js';

/** A world (NED) vector as the body (FRD) sees it. */
export function intoBody([w, x, y, z]: Quaternion, vectorNed: Vector3): Vector3 {
  return rotate([w, -x, -y, -z], vectorNed);
}

/** The attitude after turning at these body rates for a short time. */
export const turn = (attitude: Quaternion, ratesRadps: Vector3, dtS: number): Quaternion =>
  turned(attitude, scale(ratesRadps, dtS));
