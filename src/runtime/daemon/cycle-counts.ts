import type { CycleHealth } from '../../schema/health.js';

const LATE_SHARE = 0.2;

const secondsSince = (thenNs: number | undefined, nowNs: number) =>
  thenNs === undefined ? null : Math.round((nowNs - thenNs) / 1e6) / 1e3;

/** Counts how well the cycles keep to their deadlines. */
export class CycleCounts {
  readonly #hz: number;
  readonly #periodNs: number;
  #total = 0;
  #missed = 0;
  #late = 0;
  #worstLatenessNs = 0;
  #ranNs: number | undefined;
  #missedNs: number | undefined;

  constructor(hz: number) {
    this.#hz = hz;
    this.#periodNs = 1e9 / hz;
  }

  /** The first cycle is due at once, in the middle of the start-up, so it is never late. */
  ran(dueNs: number, timeNs: number): void {
    const latenessNs = this.#total++ === 0 ? 0 : timeNs - dueNs;
    this.#ranNs = timeNs;
    this.#worstLatenessNs = Math.max(this.#worstLatenessNs, latenessNs);
    if (latenessNs > this.#periodNs * LATE_SHARE) this.#late++;
    if (latenessNs < this.#periodNs) return;
    this.#missed += Math.floor(latenessNs / this.#periodNs);
    this.#missedNs = timeNs;
  }

  at(nowNs: number): Omit<CycleHealth, 'kernel_faults'> {
    return {
      hz: this.#hz,
      total: this.#total,
      missed: this.#missed,
      late: this.#late,
      worst_lateness_ms: Math.round(this.#worstLatenessNs / 1e5) / 10,
      last_run_s: secondsSince(this.#ranNs, nowNs),
      last_missed_s: secondsSince(this.#missedNs, nowNs),
    };
  }
}
