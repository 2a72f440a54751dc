// The frames that wait for a slow line, and which goes next. Time is an argument.
import { MAX_STEERING_WAIT_MS, steeringIn } from './steering.js';
import type { Origin } from './transport.js';

const MAX_BULK_WAIT_MS = 1000;
const MAX_LANE_BYTES = 32 * 1024;

interface Waiting {
  frame: Uint8Array;
  expiresMs: number;
  steers: boolean;
  isSetpoint: boolean;
}

class Lane {
  #frames: Waiting[] = [];
  #bytes = 0;

  get isEmpty(): boolean {
    return this.#frames.length === 0;
  }

  /** A setpoint replaces the one just before it. Returns how many frames were dropped, oldest first. */
  add(waiting: Waiting): number {
    const before = this.#frames.length;
    if (waiting.isSetpoint && this.#frames.at(-1)?.isSetpoint) this.#remove(this.#frames.pop());
    this.#frames.push(waiting);
    this.#bytes += waiting.frame.length;
    while (this.#bytes > MAX_LANE_BYTES) this.take();
    return before + 1 - this.#frames.length;
  }

  take(): Waiting | undefined {
    return this.#remove(this.#frames.shift());
  }

  /** Returns how many frames were dropped. */
  dropSteering(): number {
    const steering = this.#frames.filter(({ steers }) => steers);
    if (steering.length > 0) this.#frames = this.#frames.filter(({ steers }) => !steers);
    for (const waiting of steering) this.#remove(waiting);
    return steering.length;
  }

  #remove(waiting: Waiting | undefined): Waiting | undefined {
    this.#bytes -= waiting?.frame.length ?? 0;
    return waiting;
  }
}

/**
 * The guard's own frames and an operator's commands go first. The other lanes take turns, so that none can
 * starve another. Each lane drops its oldest when it is full.
 */
export class SendQueue {
  readonly #urgent = new Lane();
  readonly #agentSteering = new Lane();
  readonly #agentBulk = new Lane();
  readonly #otherBulk = new Lane();
  readonly #turns = [this.#agentSteering, this.#otherBulk, this.#agentBulk];
  readonly #onDropped: () => void;

  constructor(onDropped: () => void) {
    this.#onDropped = onDropped;
  }

  get isEmpty(): boolean {
    return this.#urgent.isEmpty && this.#turns.every(({ isEmpty }) => isEmpty);
  }

  add(frame: Uint8Array, origin: Origin, nowMs: number): void {
    const request = steeringIn(frame, origin);
    const steers = request !== undefined;
    // An agent's command that is overtaken would undo the one that overtook it. Idle sticks undo nothing.
    if (origin !== 'agent' && steers && (request.act ?? request.command))
      this.#dropped(this.#agentSteering.dropSteering() + this.#agentBulk.dropSteering());

    // An autopilot takes a signed frame that was overtaken by its own sender for a replay.
    const goesAhead = request?.frame.signed === false;
    const expiresMs = nowMs + (steers ? MAX_STEERING_WAIT_MS : MAX_BULK_WAIT_MS);
    const isSetpoint = request?.act === 'setpoint';
    this.#dropped(this.#laneFor(origin, goesAhead).add({ frame, expiresMs, steers, isSetpoint }));
  }

  /** The next frame that is still worth sending. */
  take(nowMs: number): Waiting | undefined {
    while (!this.isEmpty) {
      const waiting = this.#urgent.take() ?? this.#nextInTurn();
      if (waiting && waiting.expiresMs >= nowMs) return waiting;
      if (waiting) this.#onDropped();
    }
    return undefined;
  }

  #nextInTurn(): Waiting | undefined {
    const lane = this.#turns.shift();
    if (lane) this.#turns.push(lane);
    return lane?.take();
  }

  #laneFor(origin: Origin, goesAhead: boolean): Lane {
    if (origin === 'agent') return goesAhead ? this.#agentSteering : this.#agentBulk;
    return origin === 'guard' || goesAhead ? this.#urgent : this.#otherBulk;
  }

  #dropped(count: number): void {
    for (let left = count; left > 0; left--) this.#onDropped();
  }
}
