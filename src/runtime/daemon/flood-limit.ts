/** Far more than any agent needs, and few enough for the recorder to catch up. */
const FRAMES_PER_PERIOD = 100;
const PERIOD_MS = 100;

/**
 * Every frame that the kernel judges is recorded, so a flood could push the cycles out of the record. While
 * the recorder is behind, each agent's link has a share, and the rest is dropped before it is judged.
 */
export class FloodLimit {
  #periodStartMs = -Infinity;
  #frames = 0;

  admits(isRecorderBehind: boolean): boolean {
    if (!isRecorderBehind) return true;
    const nowMs = performance.now();
    if (nowMs - this.#periodStartMs >= PERIOD_MS) {
      this.#periodStartMs = nowMs;
      this.#frames = 0;
    }
    return ++this.#frames <= FRAMES_PER_PERIOD;
  }
}
