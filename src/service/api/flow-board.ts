import type { ApiFlow } from '../../schema/api.js';
import { isOpen } from '../../schema/readings.js';
import { type Waiter, Waits } from './waits.js';

const MAX_FLOWS = 200;
const MAX_ENDED_ESCALATIONS = 10;

/** This run's newest flows, which can be read and waited for whatever the ledger's disk does. */
export class FlowBoard {
  /** In the order of their last change. */
  readonly #flows = new Map<string, ApiFlow>();
  readonly #waits = new Waits<ApiFlow>(({ dfid }) => dfid);
  #endedEscalations: string[] = [];

  post(flow: ApiFlow): void {
    if (flow.escalation && !isOpen(flow))
      this.#endedEscalations = [...this.#endedEscalations, flow.dfid].slice(-MAX_ENDED_ESCALATIONS);
    this.#flows.delete(flow.dfid);
    this.#flows.set(flow.dfid, flow);
    if (this.#flows.size > MAX_FLOWS) {
      const flows = [...this.#flows.values()];
      this.#flows.delete((flows.find((each) => !isOpen(each)) ?? flows[0] ?? flow).dfid);
    }
    this.#waits.changed(flow);
  }

  get(dfid: string): ApiFlow | undefined {
    return this.#flows.get(dfid);
  }

  /** The last to change comes first. */
  of(agentId: string): ApiFlow[] {
    return [...this.#flows.values()].filter((flow) => flow.agent_id === agentId).reverse();
  }

  /** The DFIDs of the last few flows to end that had waited for a ruling, oldest first. */
  get endedEscalations(): string[] {
    return this.#endedEscalations;
  }

  wait(flow: ApiFlow, isDone: (flow: ApiFlow) => boolean, waiter: Waiter): Promise<ApiFlow> {
    return this.#waits.until(this.get(flow.dfid) ?? flow, isDone, waiter);
  }
}
