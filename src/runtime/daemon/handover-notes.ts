import type { OrderResult } from '../../schema/action.js';
import type { ApiFlow } from '../../schema/api.js';
import { isOpen } from '../../schema/readings.js';
import { MAX_ORDERS } from '../../service/api/protocol.js';
import type { Access } from '../../service/ledger/protocol.js';
import type { Handover } from '../../service/protocol.js';

/** Past this, a flow that has ended is given up. The flight record has it. */
const MAX_FLOWS = 200;

/** What the service's next process must be told, should this one fail. */
export class HandoverNotes {
  access: Access | undefined;
  hasRegistry = false;
  readonly #runId: string;
  readonly #flows = new Map<string, ApiFlow>();
  readonly #orders = new Map<number, OrderResult>();

  constructor(runId: string) {
    this.#runId = runId;
  }

  get handover(): Handover {
    const { access, hasRegistry } = this;
    const [flows, orders] = [[...this.#flows.values()], [...this.#orders.values()]];
    return { runId: this.#runId, flows, orders, access, hasRegistry };
  }

  takeFlow(flow: ApiFlow): void {
    this.#flows.set(flow.dfid, flow);
    if (this.#flows.size <= MAX_FLOWS) return;
    this.#flows.delete(([...this.#flows.values()].find((each) => !isOpen(each)) ?? flow).dfid);
  }

  /** The ledger has these on its disk, as they ended. */
  forgetFlows(dfids: string[]): void {
    for (const dfid of dfids) {
      const flow = this.#flows.get(dfid);
      if (flow && !isOpen(flow)) this.#flows.delete(dfid);
    }
  }

  takeOrder(order: OrderResult): void {
    this.#orders.set(order.id, order);
    const [oldest] = this.#orders.keys();
    if (oldest !== undefined && this.#orders.size > MAX_ORDERS) this.#orders.delete(oldest);
  }
}
