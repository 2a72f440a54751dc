const PERIOD_MS = 5;
/** Node reads 32 datagrams in a turn of its loop. A vehicle that sent more would get ahead of its guard. */
const MAX_STEP_MS = 40;

/**
 * The time of a simulated vehicle and its guard in one process. It is real time while the computer keeps up. On one
 * that stalls or is overloaded it runs slow, so that no telemetry looks stale.
 */
export class SharedClock {
  readonly #timer = setInterval(() => this.#step(), PERIOD_MS);
  #nowMs = 0;
  #steppedMs = performance.now();

  readonly nowMs = (): number => this.#nowMs;

  stop(): void {
    clearInterval(this.#timer);
  }

  #step(): void {
    const realMs = performance.now();
    this.#nowMs += Math.min(realMs - this.#steppedMs, MAX_STEP_MS);
    this.#steppedMs = realMs;
  }
}
