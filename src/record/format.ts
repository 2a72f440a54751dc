// What a flight record holds besides the kernel's records. Old files must open for ever: add, never rename.
import type { Gap, Opening, Seal } from './format-schemas.js';

export type { Gap, Opening, Seal };

export const RECORD_FORMAT_VERSION = 3;

/** In the MCAP header. It holds no version, so that equal input gives equal bytes. */
export const LIBRARY = 'baudguard';
export const HEADER = { profile: '', library: LIBRARY };

export const OPENING_TOPIC = '/log/opening';
export const GAP_TOPIC = '/log/gaps';
export const SEAL_TOPIC = '/log/seals';
export const FRAMES_TOPIC = '/mavlink/frames';

/** One gap that covers both. The earlier one names the cause. */
export function joinGaps(earlier: Gap | undefined, later: Gap): Gap {
  if (!earlier) return later;
  return {
    cause: earlier.cause,
    records_lost: earlier.records_lost + later.records_lost,
    first_stamp_ns: earlier.first_stamp_ns,
    last_stamp_ns: later.last_stamp_ns,
  };
}
