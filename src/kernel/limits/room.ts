// The circle around the vehicle that holds no zone and crosses no fence. The cycle measures it, so that a setpoint
// which stays inside is judged without a look at any of them. Zones and fences stand still, so it never goes stale.
import { allow, isSpent } from '../../geometry/effort.js';
import { depthM, groundDistanceM } from '../../geometry/region.js';
import type { Vector3 } from '../../geometry/vector.js';
import type { Boundary } from './boundaries.js';

/** So that rounding decides nothing. */
const SPARE_M = 0.01;
/** A fiftieth of what a path's check may take, so no leg in a room would have been too intricate for that. */
const EFFORT = 2e4;

/** Only a memo: with or without it, a leg gets the same verdict. */
const rooms = new WeakMap<readonly Boundary[], { centerNedM: Vector3; radiusM: number }>();

/** A zone counts at every height. A boundary that can't be placed leaves a radius of NaN. */
export function measureRoom(boundaries: readonly Boundary[], centerNedM: Vector3): void {
  const effort = allow(EFFORT);
  let radiusM = Infinity;
  for (const { region, forbidden } of boundaries) {
    radiusM = Math.min(radiusM, -depthM(region, forbidden, centerNedM, radiusM));
    if (isSpent(effort)) radiusM = 0;
    if (!(radiusM > 0)) break;
  }
  rooms.set(boundaries, { centerNedM, radiusM });
}

/** Whether a straight leg is known to keep this far from every boundary. */
export function staysInRoom(
  boundaries: readonly Boundary[],
  from: Vector3,
  to: Vector3,
  clearanceM: number,
): boolean {
  const room = rooms.get(boundaries);
  if (!room) return false;
  const reachM = Math.max(groundDistanceM(room.centerNedM, from), groundDistanceM(room.centerNedM, to));
  return reachM + clearanceM + SPARE_M < room.radiusM;
}
