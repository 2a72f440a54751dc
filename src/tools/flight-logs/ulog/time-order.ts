import type { StampedEntry } from '../entry.js';

/** PX4's logger polls its topics in turn, and writes some a few tenths of a second late. */
const WINDOW_US = 1e6;
/** Bounds memory where stamps stand still. */
const MAX_HELD = 20_000;

/** Sorts entries by stamp. One that comes later than the window allows takes the time that has been reached. */
export class TimeOrder {
  readonly #pass: (entry: StampedEntry) => void;
  readonly #held: StampedEntry[] = [];
  #reachedUs = -Infinity;

  constructor(pass: (entry: StampedEntry) => void) {
    this.#pass = pass;
  }

  push(entry: StampedEntry): void {
    const held = this.#held;
    held.splice(held.findLastIndex(({ stampUs }) => stampUs <= entry.stampUs) + 1, 0, entry);
    while (held.length > MAX_HELD || (held[0]?.stampUs ?? Infinity) < entry.stampUs - WINDOW_US)
      this.#release();
  }

  flush(): void {
    while (this.#held.length > 0) this.#release();
  }

  #release(): void {
    const entry = this.#held.shift();
    if (!entry) return;
    this.#reachedUs = entry.stampUs = Math.max(this.#reachedUs, entry.stampUs);
    this.#pass(entry);
  }
}
