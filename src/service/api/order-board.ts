import type { OrderResult } from '../../schema/action.js';
import { ApiError } from './error.js';
import { MAX_ORDERS } from './protocol.js';
import { type Waiter, Waits } from './waits.js';

/** This run's newest orders, each as it stands now. */
export class OrderBoard {
  /** By id, oldest first. */
  readonly #orders = new Map<string, OrderResult>();
  readonly #waits = new Waits<OrderResult>(({ id }) => id);

  post(order: OrderResult): void {
    this.#orders.set(String(order.id), order);
    const [oldest] = this.#orders.keys();
    if (oldest !== undefined && this.#orders.size > MAX_ORDERS) this.#orders.delete(oldest);
    this.#waits.changed(order);
  }

  /** @throws ApiError if there is no such order. */
  settled(id: string, waiter: Waiter): Promise<OrderResult> {
    const order = this.#orders.get(id);
    if (order) return this.#waits.until(order, ({ state }) => state !== 'pending', waiter);
    throw new ApiError(
      'not_found',
      `none of this run's last ${MAX_ORDERS} orders has that id; the flight record has them all`,
    );
  }
}
