import type { Vector3 } from '../../src/geometry/vector.js';

/** The level unit vector on a bearing. */
export const toward = (bearingRad: number): Vector3 => [Math.cos(bearingRad), Math.sin(bearingRad), 0];
