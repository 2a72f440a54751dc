import { nowS } from './clock.js';

/** One direction of a link. It keeps its order, however its delay changes. */
export class DelayLine {
  delayS = 0;
  isCut = false;
  readonly #queue: { dueS: number; deliver: () => void }[] = [];

  carry(deliver: () => void): void {
    if (this.isCut) return;
    if (this.#queue.push({ dueS: nowS() + this.delayS, deliver }) === 1) this.#drain();
  }

  #drain(): void {
    while (this.#queue[0] && this.#queue[0].dueS <= nowS()) this.#queue.shift()?.deliver();
    if (this.#queue[0]) setTimeout(() => this.#drain(), (this.#queue[0].dueS - nowS()) * 1000);
  }
}
