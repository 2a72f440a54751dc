// The autopilot's own Return flies a straight line home, at a height that a stored parameter sets.
import type { Vector3 } from '../../geometry/vector.js';
import type { Reason } from '../../schema/flow.js';
import type { Flight } from '../step.js';
import { checkDescent, checkPath } from './airspace.js';
import type { Home } from './boundaries.js';
import type { Terms } from './terms.js';
import { atHeight } from './way.js';

/** Stands in for a height that has not been read. */
const HIGHEST_M = 300;
/** Near home both autopilots climb less than they are set to, so the heights on the way up are tried too. */
const HEIGHTS = 8;

/** What it would break, from this place. */
export function checkOwnReturn(
  { vehicle, autopilot }: Flight,
  terms: Terms,
  home: Home,
  from: Vector3,
): Reason[] {
  const topM = autopilot.ownReturn.heightM(vehicle.parameters, -from[2]) || HIGHEST_M;
  for (let step = HEIGHTS; step >= 0; step--) {
    const heightM = -from[2] + ((topM + from[2]) * step) / HEIGHTS;
    const above = atHeight([0, 0, 0], heightM);
    const findings = [
      ...checkPath(terms, home, [from, atHeight(from, heightM), above]).findings,
      ...checkDescent(terms, home, above),
    ].filter(({ rule }) => rule !== 'min_altitude_above_home_m');
    if (findings.length > 0) return findings;
  }
  return [];
}
