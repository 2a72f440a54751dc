/** A job that is done by then shows no progress. */
const QUIET_MS = 2000;
const PERIOD_MS = { terminal: 200, log: 5000 };

/** Shows a long job's progress on standard error: one line that changes on a terminal, else a few. */
export class Progress {
  readonly #label: string;
  #dueMs = performance.now() + QUIET_MS;
  #isOnScreen = false;

  constructor(label: string) {
    this.#label = label;
  }

  show(fraction: number): void {
    const nowMs = performance.now();
    if (nowMs < this.#dueMs) return;
    const { isTTY } = process.stderr;
    this.#dueMs = nowMs + (isTTY ? PERIOD_MS.terminal : PERIOD_MS.log);
    this.#isOnScreen = isTTY;
    const text = `${this.#label}: ${Math.floor(fraction * 100)}%`;
    process.stderr.write(isTTY ? `\r${text}` : `${text}\n`);
  }

  clear(): void {
    if (this.#isOnScreen) process.stderr.write('\r\x1b[K');
    this.#isOnScreen = false;
  }
}
