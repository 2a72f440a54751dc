import { CHECKSUM_BYTES, parseFrame, SIGNATURE_BYTES } from '../../kernel/mavlink/frame.js';
import { SendQueue } from './send-queue.js';
import { errorCode } from '../../record/error-text.js';
import type { Origin } from './transport.js';

/** How far ahead of the line the driver may be fed. Its own buffer holds 0.7 s at 57600 baud. */
const MAX_LEAD_MS = 20;
const RETRY_DELAY_MS = 5;

interface SerialWriterOptions {
  /** A non-blocking write: it returns how many bytes the port took, or throws EAGAIN. */
  writeSome: (bytes: Uint8Array) => number;
  bytesPerS: number;
  onDropped: () => void;
  onError: (error: unknown) => void;
}

interface Outgoing {
  frame: Uint8Array;
  expiresMs: number;
  steers: boolean;
  sentBytes: number;
}

/** A copy that fails its checksum, and its signature if it has one. Neither then holds a start byte. */
function spoiled(frame: Uint8Array): Uint8Array {
  const from = frame.length - CHECKSUM_BYTES - (parseFrame(frame).signed ? SIGNATURE_BYTES : 0);
  return Uint8Array.from(frame, (byte, at) => (at >= from ? Number(byte === 0) : byte));
}

/**
 * Feeds a port no faster than its line runs, so that frames wait here, where they can still be overtaken or
 * dropped, and not in the driver. A frame that has begun is always finished, to keep the far parser in step,
 * but a command that has waited too long is finished with wrong bytes.
 */
export class SerialWriter {
  readonly #options: SerialWriterOptions;
  readonly #queue: SendQueue;
  /** Taken from the queue, and not yet all taken by the port. */
  #current: Outgoing | undefined;
  #lineFreeAtMs = -Infinity;
  #retryTimer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(options: SerialWriterOptions) {
    this.#options = options;
    this.#queue = new SendQueue(options.onDropped);
  }

  /** Whether the port has refused the next bytes. */
  get isBlocked(): boolean {
    return this.#current !== undefined;
  }

  write(frame: Uint8Array, origin: Origin): void {
    if (this.#closed) return;
    this.#queue.add(frame, origin, performance.now());
    this.#drain();
  }

  /** Whatever waits is never sent. */
  close(): void {
    this.#closed = true;
    clearTimeout(this.#retryTimer);
  }

  #drain(): void {
    try {
      while (this.#writeNext(performance.now()));
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') {
        this.close();
        this.#options.onError(error);
        return;
      }
    }
    if (!this.#current && this.#queue.isEmpty) return;
    this.#retryTimer ??= setTimeout(() => {
      this.#retryTimer = undefined;
      this.#drain();
    }, RETRY_DELAY_MS);
  }

  /** Whether a frame was completed, so that the port may take another. */
  #writeNext(nowMs: number): boolean {
    if (this.#lineFreeAtMs - nowMs > MAX_LEAD_MS) return false;
    if (this.#current && this.#current.expiresMs < nowMs) this.#giveUp(this.#current);
    if (!this.#current) {
      const next = this.#queue.take(nowMs);
      if (!next) return false;
      this.#current = { frame: next.frame, expiresMs: next.expiresMs, steers: next.steers, sentBytes: 0 };
    }

    const current = this.#current;
    const written = this.#options.writeSome(current.frame.subarray(current.sentBytes));
    if (written === 0) return false;
    this.#lineFreeAtMs = Math.max(this.#lineFreeAtMs, nowMs) + (written * 1000) / this.#options.bytesPerS;
    current.sentBytes += written;
    if (!current.steers) current.expiresMs = Infinity;
    if (current.sentBytes < current.frame.length) return false;
    this.#current = undefined;
    return true;
  }

  #giveUp(current: Outgoing): void {
    const isBegun = current.sentBytes > 0;
    this.#current = isBegun ? { ...current, frame: spoiled(current.frame), expiresMs: Infinity } : undefined;
    this.#options.onDropped();
  }
}
