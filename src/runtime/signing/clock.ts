import { MAX_TIMESTAMP } from './signature.js';

const TICKS_PER_MS = 100;

/**
 * Signing time: the latest timestamp of any key holder, plus the monotonic time since. It never reads the
 * date. One that is behind would have our frames refused. One that is ahead would be stored by the
 * autopilot, which would then refuse every ground station.
 */
export class SigningClock {
  readonly #monotonicMs: () => number;
  #offset = 0;
  #taken = 0;

  constructor(monotonicMs = () => performance.now()) {
    this.#monotonicMs = monotonicMs;
  }

  get now(): number {
    return this.#offset + Math.floor(this.#monotonicMs() * TICKS_PER_MS);
  }

  /** Only from a frame whose signature holds. */
  learn(timestamp: number): void {
    this.#offset += Math.max(0, timestamp + 1 - this.now);
  }

  /** A timestamp that no earlier frame of ours had. */
  take(): number {
    this.#taken = Math.min(Math.max(this.#taken + 1, this.now), MAX_TIMESTAMP);
    return this.#taken;
  }
}
