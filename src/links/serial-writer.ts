import { errorCode } from './system-error.js';

const MAX_QUEUED_BYTES = 4096;
/** Two cycles. A setpoint that is sent late is worse than one that is not sent. */
const MAX_WAIT_MS = 200;
const RETRY_DELAY_MS = 5;

interface SerialWriterOptions {
  /** A non-blocking write: it returns how many bytes the port took, or throws EAGAIN. */
  writeSome: (bytes: Uint8Array) => number;
  onDropped: () => void;
  onError: (error: unknown) => void;
}

/**
 * Writes frames to a port that may take only part of one. A frame that has begun is always finished. The
 * others wait briefly, in a small queue that drops its oldest.
 */
export class SerialWriter {
  readonly #options: SerialWriterOptions;
  readonly #queue: { frame: Uint8Array; queuedAtMs: number }[] = [];
  #queuedBytes = 0;
  #unfinished: Uint8Array | undefined;
  #retryTimer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(options: SerialWriterOptions) {
    this.#options = options;
  }

  write(frame: Uint8Array): void {
    if (this.#closed) return;
    this.#queue.push({ frame, queuedAtMs: performance.now() });
    this.#queuedBytes += frame.length;
    this.#drain();
  }

  /** Whatever waits is never sent. */
  close(): void {
    this.#closed = true;
    clearTimeout(this.#retryTimer);
  }

  #drain(): void {
    clearTimeout(this.#retryTimer);
    this.#dropOverdue();
    try {
      while (this.#writeNext());
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') {
        this.close();
        this.#options.onError(error);
        return;
      }
    }
    if (this.#unfinished || this.#queue.length > 0) {
      this.#retryTimer = setTimeout(() => this.#drain(), RETRY_DELAY_MS);
    }
  }

  /** Whether a frame was completed, so that the port may take another. */
  #writeNext(): boolean {
    const bytes = this.#unfinished ?? this.#queue[0]?.frame;
    if (!bytes) return false;
    const written = this.#options.writeSome(bytes);
    if (written === 0) return false;
    if (!this.#unfinished) this.#dequeue();
    this.#unfinished = written < bytes.length ? bytes.subarray(written) : undefined;
    return !this.#unfinished;
  }

  #dropOverdue(): void {
    const oldestAllowedMs = performance.now() - MAX_WAIT_MS;
    while (
      this.#queuedBytes > MAX_QUEUED_BYTES ||
      (this.#queue[0]?.queuedAtMs ?? Infinity) < oldestAllowedMs
    ) {
      this.#dequeue();
      this.#options.onDropped();
    }
  }

  #dequeue(): void {
    this.#queuedBytes -= this.#queue.shift()?.frame.length ?? 0;
  }
}
