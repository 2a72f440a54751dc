import type { SystemBuffer } from './transport.js';

/** The longest that a command may wait in the system's buffer. */
export const MAX_UNDELIVERED_MS = 2000;
/** An autopilot beats each second. What was heard before that may have left before the command did. */
const SILENCE_MS = 1500;

/**
 * The system keeps what a cut line did not take, and delivers it whenever the line comes back. This takes a
 * command back if the far end has fallen silent after it, or takes no more bytes.
 */
export class DeliveryWatch {
  readonly #buffer: SystemBuffer;
  readonly #timers = new Set<NodeJS.Timeout>();
  #heardAtMs = -Infinity;

  constructor(buffer: SystemBuffer) {
    this.#buffer = buffer;
  }

  heard(): void {
    this.#heardAtMs = performance.now();
  }

  commandSent(): void {
    // After the reads of that turn: if it was this process that stalled, the far end's bytes are waiting.
    const timer = setTimeout(() => setImmediate(() => this.#check(timer)), MAX_UNDELIVERED_MS);
    this.#timers.add(timer);
  }

  /** Call before the connection is closed, since the system would go on sending. */
  close(): void {
    if (this.#timers.size > 0 && this.#isStalled()) this.#buffer.discard();
    this.#forgetAll();
  }

  #isStalled(): boolean {
    return performance.now() - this.#heardAtMs > SILENCE_MS || this.#buffer.isFull();
  }

  #check(timer: NodeJS.Timeout): void {
    if (!this.#timers.delete(timer) || !this.#isStalled()) return;
    this.#forgetAll();
    this.#buffer.discard();
  }

  #forgetAll(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    this.#timers.clear();
  }
}
