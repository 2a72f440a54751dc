// A receiver that has hung repeats its last fix. That is no channel, since others notice it sooner:
// it tells the guard which fault it is dealing with.
import type { GpsSample } from '../../schema/samples.js';

/** Twice the period of the slowest receiver. */
const FROZEN_AFTER_S = 2;

export interface RepeatedFix {
  fix: GpsSample;
  sinceS: number;
  lastS: number;
}

/** The newest fix and for how long it has been repeated. */
export function followFix(
  last: RepeatedFix | undefined,
  fix: GpsSample,
  nowS: number,
): RepeatedFix | undefined {
  if (!fix.hasFix) return undefined;
  const isSame =
    fix.latitudeDeg === last?.fix.latitudeDeg &&
    fix.longitudeDeg === last.fix.longitudeDeg &&
    fix.altitudeAmslM === last.fix.altitudeAmslM;
  return { fix, sinceS: isSame ? last.sinceS : nowS, lastS: nowS };
}

/** One that stands still may repeat itself with good reason, so this says something only beside a doubt. */
export function isFrozen(repeated: RepeatedFix | undefined): boolean {
  return repeated !== undefined && repeated.lastS - repeated.sinceS >= FROZEN_AFTER_S;
}
