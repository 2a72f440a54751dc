import { messageIdIn, parseFrame } from '../../kernel/mavlink/frame.js';
import { Splitter } from '../../kernel/mavlink/splitter.js';
import { DeliveryWatch } from './delivery-watch.js';
import type { StatusReporter } from './status.js';
import { steeringIn } from './steering.js';
import type { Connection, Origin } from './transport.js';

/** A false start byte holds back the frames behind it until its length has arrived, or this has passed. */
const INCOMPLETE_FRAME_TIMEOUT_MS = 500;

const HEARTBEAT_ID = 0;
const HEARTBEAT_TYPE_OFFSET = 4;
const HEARTBEAT_AUTOPILOT_OFFSET = 5;
const MAV_TYPE_GCS = 6;
const MAV_AUTOPILOT_INVALID = 8;

/** One far end of a link. It has its own splitter, so that no sender can damage another's frames. */
export class Peer {
  readonly connection: Connection;
  readonly joinedAtMs = performance.now();
  readonly #splitter = new Splitter();
  readonly #status: StatusReporter;
  readonly #onFrame: (frame: Uint8Array) => void;
  readonly #delivery: DeliveryWatch | undefined;
  #flushTimer: NodeJS.Timeout | undefined;
  #countedGarbageBytes = 0;
  #frameAtMs = -Infinity;
  #heartbeats = 0;
  #beatsAsAutopilot = false;

  constructor(connection: Connection, status: StatusReporter, onFrame: (frame: Uint8Array) => void) {
    this.connection = connection;
    this.#status = status;
    this.#onFrame = onFrame;
    this.#delivery = connection.buffer && new DeliveryWatch(connection.buffer);
  }

  /** When it last sent a frame; -Infinity if it never has. */
  get frameAtMs(): number {
    return this.#frameAtMs;
  }

  get heartbeats(): number {
    return this.#heartbeats;
  }

  /** Whether it has ever sent an autopilot's heartbeat. */
  get beatsAsAutopilot(): boolean {
    return this.#beatsAsAutopilot;
  }

  send(frame: Uint8Array, origin: Origin): void {
    this.connection.write(frame, origin);
    if (this.#delivery && steeringIn(frame, origin)) this.#delivery.commandSent();
  }

  receive(chunk: Uint8Array): void {
    this.#delivery?.heard();
    const frames = this.#splitter.push(chunk);
    clearTimeout(this.#flushTimer);
    this.#flushTimer = this.#splitter.pendingBytes > 0 ? this.#flushLater() : undefined;
    this.#deliver(frames, chunk.length);
  }

  /** Gives up on an incomplete frame, and delivers the whole ones behind its start. */
  flush(): void {
    if (this.#splitter.pendingBytes > 0) this.#deliver(this.#splitter.flush(), 0);
  }

  close(): void {
    clearTimeout(this.#flushTimer);
    this.#flushTimer = undefined;
    this.#delivery?.close();
    this.connection.close();
  }

  /** After the reads of that turn: if it was this process that stalled, the frame's rest is waiting. */
  #flushLater(): NodeJS.Timeout {
    const flushIfDue = () => {
      if (this.#flushTimer === timer) this.flush();
    };
    const timer = setTimeout(() => setImmediate(flushIfDue), INCOMPLETE_FRAME_TIMEOUT_MS);
    return timer;
  }

  #deliver(frames: Uint8Array[], bytes: number): void {
    const garbageBytes = this.#splitter.counts.garbageBytes - this.#countedGarbageBytes;
    this.#countedGarbageBytes += garbageBytes;
    const atMs = performance.now();
    if (frames.length > 0) this.#frameAtMs = atMs;
    for (const frame of frames) {
      this.#noteHeartbeat(frame);
      this.#onFrame(frame);
    }
    this.#status.received({ bytes, frames: frames.length, garbageBytes }, atMs);
  }

  #noteHeartbeat(frame: Uint8Array): void {
    if (messageIdIn(frame) !== HEARTBEAT_ID) return;
    const { payload } = parseFrame(frame);
    this.#heartbeats += 1;
    this.#beatsAsAutopilot ||=
      payload[HEARTBEAT_TYPE_OFFSET] !== MAV_TYPE_GCS &&
      payload[HEARTBEAT_AUTOPILOT_OFFSET] !== MAV_AUTOPILOT_INVALID;
  }
}
