import type { Dice } from './dice.js';

/** One direction of the link to the autopilot, which can lose frames or hold them up. */
export class Radio {
  lossShare = 0;
  isStalled = false;
  readonly #dice: Dice;
  #held: Uint8Array[] = [];

  constructor(dice: Dice) {
    this.#dice = dice;
  }

  /** The frames that arrive now. Those of a stall all arrive as it ends. */
  carry(frames: Uint8Array[]): Uint8Array[] {
    const kept = this.lossShare === 0 ? frames : frames.filter(() => !this.#dice.chance(this.lossShare));
    if (!this.isStalled && this.#held.length === 0) return kept;
    this.#held.push(...kept);
    return this.isStalled ? [] : this.#held.splice(0);
  }
}
