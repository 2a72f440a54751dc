import type { Header } from '../../kernel/mavlink/frame.js';
import type { Stamp } from './signature.js';

export const MAX_STREAMS = 64;
/** One minute, as in mavlink_signature_check. */
const WINDOW_TICKS = 6_000_000;

export type Freshness = 'fresh' | 'replayed' | 'too_old' | 'too_many_senders';

/** Protects against replay. A stream is a system, a component and a link id, and its timestamps must rise. */
export class StreamTable {
  readonly #latest = new Map<number, number>();

  /** Remembers a fresh stamp. */
  judge({ systemId, componentId }: Header, { linkId, timestamp }: Stamp, now: number): Freshness {
    const stream = (systemId << 16) | (componentId << 8) | linkId;
    const latest = this.#latest.get(stream);
    if (latest === undefined) {
      if (timestamp + WINDOW_TICKS < now) return 'too_old';
      if (this.#latest.size >= MAX_STREAMS) this.forgetOld(now);
      if (this.#latest.size >= MAX_STREAMS) return 'too_many_senders';
    } else if (timestamp <= latest) {
      return 'replayed';
    }
    this.#latest.set(stream, timestamp);
    return 'fresh';
  }

  /** Lets no replay in: whatever these streams sent is too old to start a new one. */
  forgetOld(now: number): void {
    for (const [stream, latest] of this.#latest) {
      if (latest + WINDOW_TICKS < now) this.#latest.delete(stream);
    }
  }
}
