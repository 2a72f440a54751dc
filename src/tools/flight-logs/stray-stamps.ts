import type { StampedEntry } from './entry.js';

/**
 * Drops a lone record whose stamp is far from both its neighbours'. No format has a checksum over its
 * stamps, and one bad stamp would otherwise read as two steps of the clock.
 */
export class StrayStamps {
  readonly #toleranceUs: number;
  readonly #pass: (entry: StampedEntry) => void;
  #lastUs: number | undefined;
  #suspect: StampedEntry | undefined;

  constructor(toleranceS: number, pass: (entry: StampedEntry) => void) {
    this.#toleranceUs = toleranceS * 1e6;
    this.#pass = pass;
  }

  /** Of the last entry that was passed on. */
  get lastUs(): number | undefined {
    return this.#lastUs;
  }

  push(entry: StampedEntry): void {
    const distanceUs = (stampUs = entry.stampUs) => Math.abs(entry.stampUs - stampUs);
    const suspect = this.#suspect;
    this.#suspect = undefined;
    if (suspect && distanceUs(suspect.stampUs) < distanceUs(this.#lastUs)) this.#accept(suspect);
    if (distanceUs(this.#lastUs) <= this.#toleranceUs) this.#accept(entry);
    else this.#suspect = entry;
  }

  #accept(entry: StampedEntry): void {
    this.#lastUs = entry.stampUs;
    this.#pass(entry);
  }
}
