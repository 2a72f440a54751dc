// A multicopter that keeps its height is pushed sideways by g × tan(tilt), toward where it leans.
import { fromEuler, type Quaternion, rotate } from './quaternion.js';
import { atan2, cos, sin } from './trigonometry.js';
import { GRAVITY_MPS2, scale, type Vector3 } from './vector.js';

/** Beyond 60° the thrust no longer carries the weight. */
const MIN_UPRIGHTNESS = 0.5;

/** North and east, in m/s². Undefined for an attitude that cannot keep its height. */
export function pushOf(attitude: Quaternion): Vector3 | undefined {
  const [north, east, down] = rotate(attitude, [0, 0, 1]);
  return down > MIN_UPRIGHTNESS ? scale([north, east, 0], -GRAVITY_MPS2 / down) : undefined;
}

/** The attitude that gives this push. */
export function leaningInto([north, east]: Vector3, headingRad: number): Quaternion {
  const [cosHeading, sinHeading] = [cos(headingRad), sin(headingRad)];
  const [forward, right] = [north * cosHeading + east * sinHeading, east * cosHeading - north * sinHeading];
  const rollRad = atan2(right, Math.sqrt(forward * forward + GRAVITY_MPS2 * GRAVITY_MPS2));
  return fromEuler(rollRad, atan2(-forward, GRAVITY_MPS2), headingRad);
}

/** Shortens a vector whose horizontal part is longer than `max`. */
export function capped(vector: Vector3, max: number): Vector3 {
  const size = Math.sqrt(vector[0] * vector[0] + vector[1] * vector[1]);
  return size > max ? scale(vector, max / size) : vector;
}
