import type { Random } from '../../sim/physics/random.js';

/** A frame on its way between the guard and the autopilot. */
export interface Parcel {
  bytes: Uint8Array;
  /** The link that it came from, or `guard`. */
  from: string;
  sentS: number;
}

/** Absorbs the rounding of summed times, which would make a frame one step late. */
const SLACK_S = 1e-9;

/** One direction of the link to the autopilot. It can delay, hold up and lose frames, but keeps their order. */
export class Line {
  /** For the frames that are sent from now on. */
  delayS = 0;
  /** From 0 to 1. */
  lossShare = 0;
  readonly #random: Random;
  readonly #nowS: () => number;
  readonly #queue: { parcel: Parcel; dueS: number }[] = [];
  #stalledUntilS = -Infinity;

  constructor(random: Random, nowS: () => number) {
    this.#random = random;
    this.#nowS = nowS;
  }

  /** Nothing arrives for this long, and then all that waited does. */
  stall(seconds: number): void {
    this.#stalledUntilS = Math.max(this.#stalledUntilS, this.#nowS() + seconds);
  }

  send(bytes: Uint8Array, from: string): void {
    if (this.lossShare > 0 && this.#random.uniform() < this.lossShare) return;
    const sentS = this.#nowS();
    this.#queue.push({ parcel: { bytes, from, sentS }, dueS: sentS + this.delayS });
  }

  /** The next frame that has arrived, if any has. */
  take(): Parcel | undefined {
    const dueS = Math.max(this.#queue[0]?.dueS ?? Infinity, this.#stalledUntilS);
    return dueS <= this.#nowS() + SLACK_S ? this.#queue.shift()?.parcel : undefined;
  }
}
