import type { LinkHealth } from '../../schema/health.js';

/** What a link is doing now. Reported when it changes. */
type LinkState = LinkHealth['state'];

/** Something that may happen at any rate. Each kind is reported at most once in `INCIDENT_INTERVAL_MS`. */
type LinkIncident =
  'garbage' | 'flooding' | 'frames_dropped' | 'peer_refused' | 'peer_ignored' | 'peer_replaced';

/** Totals since the link opened, over all its peers. */
export interface LinkCounts {
  bytes: number;
  frames: number;
  garbageBytes: number;
  /** Received, but not heard: from a second sender on the autopilot link, or part of a flood. */
  ignoredFrames: number;
  /** Not sent, because a peer could not take them. */
  droppedFrames: number;
}

export interface LinkStatus {
  code: LinkState | LinkIncident | 'peer_joined' | 'peer_left';
  message: string;
  counts: LinkCounts;
}

const REVIEW_INTERVAL_MS = 500;
const INCIDENT_INTERVAL_MS = 10_000;
/** Three missed heartbeats. */
const SILENCE_MS = 3000;

/** Keeps a link's counts, and puts its changes into words. */
export class StatusReporter {
  readonly counts: LinkCounts = { bytes: 0, frames: 0, garbageBytes: 0, ignoredFrames: 0, droppedFrames: 0 };
  readonly #onStatus: (status: LinkStatus) => void;
  readonly #timer = setInterval(() => this.#review(), REVIEW_INTERVAL_MS).unref();
  readonly #incidentAtMs = new Map<LinkIncident, number>();
  #state: LinkState | undefined;
  #stateMessage = '';
  #frameAtMs = -Infinity;
  /** Unlike `#frameAtMs`, it outlasts the connection. */
  #heardAtMs: number | undefined;
  #bytesAtMs = -Infinity;
  #bytesSinceFrame = 0;
  #reportedGarbageBytes = 0;
  #closed = false;

  constructor(onStatus: (status: LinkStatus) => void) {
    this.#onStatus = onStatus;
  }

  health(): Omit<LinkHealth, 'id' | 'role'> {
    const { frames, bytes, garbageBytes, ignoredFrames, droppedFrames } = this.counts;
    return {
      state: this.#state ?? 'down',
      last_heard_s:
        this.#heardAtMs === undefined ? null : Math.round(performance.now() - this.#heardAtMs) / 1e3,
      frames,
      bytes,
      garbage_bytes: garbageBytes,
      ignored_frames: ignoredFrames,
      dropped_frames: droppedFrames,
    };
  }

  received(
    { bytes, frames, garbageBytes }: Pick<LinkCounts, 'bytes' | 'frames' | 'garbageBytes'>,
    atMs: number,
  ): void {
    this.counts.bytes += bytes;
    this.counts.frames += frames;
    this.counts.garbageBytes += garbageBytes;
    this.#bytesSinceFrame = frames > 0 ? 0 : this.#bytesSinceFrame + bytes;
    this.#bytesAtMs = atMs;
    if (frames === 0) return;
    this.#frameAtMs = this.#heardAtMs = this.#bytesAtMs;
    this.#enter('receiving', 'receiving frames');
  }

  joined(name: string, isOnlyPeer: boolean): void {
    if (isOnlyPeer) this.#enter('connected', `open to ${name}`);
    else this.#report('peer_joined', `${name} joined`);
  }

  left(name: string, cause: string, wasOnlyPeer: boolean): void {
    if (wasOnlyPeer) this.down(`lost ${name}: ${cause}`);
    else this.#report('peer_left', `${name} left: ${cause}`);
  }

  down(message: string): void {
    this.#frameAtMs = -Infinity;
    this.#bytesSinceFrame = 0;
    this.#enter('down', message);
  }

  incident(code: LinkIncident, message: string): void {
    if (!this.#isDue(code)) return;
    this.#incidentAtMs.set(code, performance.now());
    this.#report(code, message);
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#timer);
  }

  #review(): void {
    const nowMs = performance.now();
    if (nowMs - this.#frameAtMs < SILENCE_MS) {
      this.#reviewGarbage();
    } else if (this.#bytesSinceFrame > 0 && this.#bytesAtMs - this.#frameAtMs > REVIEW_INTERVAL_MS) {
      this.#enter('bytes_no_frames', 'bytes, no frames: check the baud rate, and that it speaks MAVLink');
    } else if (this.#state === 'receiving') {
      this.#enter('silent', `silent for ${SILENCE_MS / 1000} s`);
    }
  }

  #reviewGarbage(): void {
    const newBytes = this.counts.garbageBytes - this.#reportedGarbageBytes;
    if (newBytes === 0 || !this.#isDue('garbage')) return;
    this.#reportedGarbageBytes = this.counts.garbageBytes;
    this.incident('garbage', `dropped ${newBytes} bytes of garbage`);
  }

  #isDue(code: LinkIncident): boolean {
    return performance.now() - (this.#incidentAtMs.get(code) ?? -Infinity) >= INCIDENT_INTERVAL_MS;
  }

  #enter(state: LinkState, message: string): void {
    if (state === this.#state && message === this.#stateMessage) return;
    this.#state = state;
    this.#stateMessage = message;
    this.#report(state, message);
  }

  #report(code: LinkStatus['code'], message: string): void {
    if (!this.#closed) this.#onStatus({ code, message, counts: { ...this.counts } });
  }
}
