import type { Entry, EntryOf } from './entries.js';

/** The guard settles an order within 3 s. Past either limit, one is given as it stands. */
const [MAX_WAIT_S, MAX_HELD] = [60, 100_000];

/** Holds back what follows a pending order, so that the order keeps its place and has its final state. */
export class OrderSettling {
  readonly #held: Entry[] = [];
  /** By id, oldest first. */
  readonly #pending = new Map<number | undefined, EntryOf<'order'>>();

  /** Returns the entries that need wait no longer. */
  take(entries: readonly Entry[], isLast: boolean): Entry[] {
    for (const entry of entries) {
      const given = entry.type === 'order' ? this.#pending.get(entry.order.id) : undefined;
      if (!given) this.#held.push(entry);
      if (entry.type !== 'order') continue;
      if (given) given.order = entry.order;
      if (entry.order.state === 'pending') this.#pending.set(entry.order.id, given ?? entry);
      else this.#pending.delete(entry.order.id);
    }
    const nowS = this.#held.at(-1)?.timeS ?? 0;
    for (const [id, order] of this.#pending) {
      if (!isLast && nowS - order.timeS <= MAX_WAIT_S && this.#held.length <= MAX_HELD)
        return this.#held.splice(0, this.#held.indexOf(order));
      this.#pending.delete(id);
    }
    return this.#held.splice(0);
  }
}
