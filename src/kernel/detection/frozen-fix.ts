// A receiver that has hung repeats its last fix. That is no channel, since others notice it sooner:
// it tells the guard which fault it is dealing with.
import type { GpsSample } from '../../schema/samples.js';

/** Twice the period of the slowest receiver. */
const FROZEN_AFTER_S = 2;
/** A receiver that stands still may repeat itself with good reason. */
const LEAST_SPEED_MPS = 0.5;

export interface RepeatedFix {
  fix: GpsSample;
  sinceS: number;
  lastS: number;
}

/** The newest fix and for how long it has been repeated, if it claims to be moving. */
export function followFix(
  last: RepeatedFix | undefined,
  fix: GpsSample,
  nowS: number,
): RepeatedFix | undefined {
  const [northMps, eastMps] = fix.velocityNeMps;
  const moves = northMps * northMps + eastMps * eastMps > LEAST_SPEED_MPS * LEAST_SPEED_MPS;
  if (!fix.hasFix || !moves) return undefined;
  const isSame =
    fix.latitudeDeg === last?.fix.latitudeDeg &&
    fix.longitudeDeg === last.fix.longitudeDeg &&
    fix.altitudeAmslM === last.fix.altitudeAmslM;
  return { fix, sinceS: isSame ? last.sinceS : nowS, lastS: nowS };
}

export function isFrozen(repeated: RepeatedFix | undefined): boolean {
  return repeated !== undefined && repeated.lastS - repeated.sinceS >= FROZEN_AFTER_S;
}
