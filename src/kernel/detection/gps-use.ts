// A receiver is judged only if the vehicle relies on it. One that finds a fix in the middle of an indoor
// flight, far from the estimate, has nothing to say about that flight.
import { offsetNedM } from '../../geometry/place.js';
import { length } from '../../geometry/vector.js';
import type { Place } from '../../schema/samples.js';
import type { Evidence } from './receivers.js';

const AGREEMENT_M = 5;

export interface GpsUse {
  /** `absent`: the vehicle is flying without it. */
  state: 'unheard' | 'absent' | 'in_use';
  estimate: Place | undefined;
}

export const newGpsUse = (): GpsUse => ({ state: 'unheard', estimate: undefined });

/** The sample, or one with no fix in place of a fix that the vehicle doesn't rely on. */
export function withoutUnusedFix(use: GpsUse, sample: Evidence, airborne: boolean): Evidence {
  if (sample.type === 'global') use.estimate = sample;
  if (sample.type !== 'gps') return sample;
  if (!airborne || use.state === 'unheard') use.state = sample.hasFix ? 'in_use' : 'absent';
  if (use.state === 'in_use' || !sample.hasFix) return sample;
  if (!(use.estimate && length(offsetNedM(use.estimate, sample)) < AGREEMENT_M)) {
    return { ...sample, hasFix: false };
  }
  use.state = 'in_use';
  return sample;
}
