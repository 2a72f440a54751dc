// A stream that goes quiet while the radio loses much of everything has not stopped. A guard on board would have heard it.
import type { Config } from '../../schema/config.js';
import type { Sample } from '../../schema/samples.js';
import type { Reading } from './timeline.js';

const LEAST_LOST_SHARE = 0.25;
/** A stream that is still quiet after this many times its limit has stopped, whatever the radio does. */
const MAX_EXCUSES = 3;

interface Quiet {
  limitS: number;
  sinceS: number;
  heard: number;
  lost: number;
  excuses: number;
}

export class RadioLosses {
  readonly #limitsS: Partial<Record<Sample['type'], number>>;
  readonly #streams = new Map<Sample['type'], Quiet>();

  constructor({ level }: Config) {
    this.#limitsS = {
      attitude: level.max_attitude_age_s,
      position: level.max_position_age_s,
      estimator: level.max_estimator_age_s,
      gps: level.max_position_age_s,
    };
  }

  /** Whether a stream is about to go stale, and the frames that were lost can account for that. */
  explainSilence({ stampUs, samples, frames }: Reading): boolean {
    const nowS = stampUs / 1e6;
    let isExplained = false;
    for (const quiet of this.#streams.values()) {
      quiet.heard += frames?.heard ?? 0;
      quiet.lost += frames?.lost ?? 0;
      const isDue = nowS - quiet.sinceS > quiet.limitS && quiet.excuses < MAX_EXCUSES;
      if (!isDue || quiet.lost === 0 || quiet.lost < LEAST_LOST_SHARE * (quiet.lost + quiet.heard)) continue;
      Object.assign(quiet, { sinceS: nowS, excuses: quiet.excuses + 1 });
      isExplained = true;
    }
    for (const { type } of samples) {
      const limitS = this.#limitsS[type];
      if (limitS !== undefined)
        this.#streams.set(type, { limitS, sinceS: nowS, heard: 0, lost: 0, excuses: 0 });
    }
    return isExplained;
  }
}
