// A stream that goes quiet while the radio loses much of everything has not stopped. A guard on board would have heard it.
import { SLOWEST_GPS_STEP_S } from '../../kernel/input/intake.js';
import type { Config } from '../../schema/config.js';
import type { Sample } from '../../schema/samples.js';
import type { Reading } from './timeline.js';

const LEAST_LOST_SHARE = 0.4;
/** A stream that is still quiet after this many times its limit has stopped, whatever the radio does. */
const MAX_EXCUSES = 3;
const HEARTBEAT_LOST_S = 1.5;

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
  #lastS = 0;
  #heartbeatS = -Infinity;

  constructor({ level }: Config) {
    this.#limitsS = {
      attitude: level.max_attitude_age_s,
      position: level.max_position_age_s,
      estimator: level.max_estimator_age_s,
      gps: level.max_position_age_s + SLOWEST_GPS_STEP_S,
    };
  }

  /** Whether a stream is about to go stale, and the frames that were lost can account for that. */
  explainSilence({ stampUs, samples, frames }: Reading): boolean {
    const nowS = stampUs / 1e6;
    // Heartbeats that come on time while nothing else does are no sign of a bad radio.
    const isHeartbeat = samples.some(({ type }) => type === 'heartbeat');
    const isOnTime = isHeartbeat && nowS - this.#heartbeatS < HEARTBEAT_LOST_S;
    if (isHeartbeat) this.#heartbeatS = nowS;
    // One that was already stale at the last reading stays so.
    const isComing = ({ sinceS, limitS }: Quiet) => nowS - sinceS > limitS && this.#lastS - sinceS <= limitS;
    let isExplained = false;
    for (const quiet of this.#streams.values()) {
      quiet.heard += frames?.heard ?? 0;
      quiet.lost += frames?.lost ?? 0;
      const isDue = isComing(quiet) && quiet.excuses < MAX_EXCUSES;
      if (
        !isDue ||
        isOnTime ||
        quiet.lost === 0 ||
        quiet.lost < LEAST_LOST_SHARE * (quiet.lost + quiet.heard)
      )
        continue;
      Object.assign(quiet, { sinceS: nowS, excuses: quiet.excuses + 1 });
      isExplained = true;
    }
    for (const { type } of samples) {
      const limitS = this.#limitsS[type];
      if (limitS !== undefined)
        this.#streams.set(type, { limitS, sinceS: nowS, heard: 0, lost: 0, excuses: 0 });
    }
    this.#lastS = nowS;
    return isExplained;
  }
}
