import { dirname, join } from 'node:path';
import type { LoggedOrder } from '../../record/entries.js';
import type { AuditedFlight } from './flights.js';
import type { AuditReport } from './report.js';

export interface OrderRow {
  order: LoggedOrder;
  flight: AuditedFlight;
  /** Since the run began. */
  timeS: number;
}

/** Counts each order once, in its last state, though a new file may begin while it is pending. */
export class OrderTally {
  readonly #counts = new Map<string, AuditReport['orders'][string]>();
  readonly #pending = new Map<string, OrderRow>();
  readonly #give: (row: OrderRow) => void;

  constructor(give: (row: OrderRow) => void) {
    this.#give = give;
  }

  take(row: OrderRow): void {
    const { order, flight } = row;
    const { vehicle, name, opening } = flight.record;
    // Each run counts its orders from 1, so a file's own name is part of the key.
    const keyIn = (file: string) => JSON.stringify([vehicle, file, order.id]);
    const earlierKey = keyIn(join(dirname(name), opening.previous_file ?? ''));
    const first = this.#pending.get(earlierKey) ?? row;
    this.#pending.delete(earlierKey);
    if (order.state === 'pending') this.#pending.set(keyIn(name), row);
    else this.#count({ ...first, order });
  }

  get counts(): AuditReport['orders'] {
    return Object.fromEntries([...this.#counts].sort(([a], [b]) => a.localeCompare(b, 'en')));
  }

  /** Counts those that no later file has settled. */
  release(): void {
    for (const row of this.#pending.values()) this.#count(row);
    this.#pending.clear();
  }

  #count(row: OrderRow): void {
    const { order, state } = row.order;
    const counts = this.#counts.get(order.command) ?? {
      pending: 0,
      confirmed: 0,
      refused: 0,
      not_confirmed: 0,
    };
    counts[state]++;
    this.#counts.set(order.command, counts);
    this.#give(row);
  }
}
