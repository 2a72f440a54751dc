import { ApiError } from './error.js';

const MAX_WAITS_PER_CALLER = 64;

export interface Waiter {
  caller: string;
  timeoutS: number;
  /** Aborts when the caller goes away. */
  signal: AbortSignal;
}

/** The requests that wait for a flow or an order to change. */
export class Waits<Item> {
  readonly #keyOf: (item: Item) => string | number;
  readonly #waits = new Set<{ caller: string; key: string | number; look: (item: Item) => void }>();

  constructor(keyOf: (item: Item) => string | number) {
    this.#keyOf = keyOf;
  }

  changed(item: Item): void {
    for (const wait of this.#waits) if (wait.key === this.#keyOf(item)) wait.look(item);
  }

  /** The item as it is once it `isDone`, the time is up, or the caller has gone. */
  until(item: Item, isDone: (item: Item) => boolean, { caller, timeoutS, signal }: Waiter): Promise<Item> {
    let latest = item;
    if (timeoutS === 0 || isDone(latest) || signal.aborted) return Promise.resolve(latest);
    if ([...this.#waits].filter((wait) => wait.caller === caller).length >= MAX_WAITS_PER_CALLER) {
      throw new ApiError('rate_limited', `${MAX_WAITS_PER_CALLER} of your requests are waiting already`);
    }
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this.#waits.delete(wait);
        resolve(latest);
      };
      const look = (changed: Item) => {
        latest = changed;
        if (isDone(changed)) end();
      };
      const wait = { caller, key: this.#keyOf(item), look };
      const timer = setTimeout(end, timeoutS * 1e3);
      signal.addEventListener('abort', end, { once: true });
      this.#waits.add(wait);
    });
  }
}
