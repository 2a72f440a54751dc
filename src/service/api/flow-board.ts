import type { ApiFlow } from '../../schema/api.js';
import { isOpen } from '../../schema/flow.js';
import { ApiError } from './error.js';

const MAX_FLOWS = 200;
const MAX_WAITS_PER_CALLER = 64;

/** This run's newest flows, which can be read and waited for whatever the ledger's disk does. */
export class FlowBoard {
  /** In the order of their last change. */
  readonly #flows = new Map<string, ApiFlow>();
  readonly #waits = new Set<{ caller: string; dfid: string; look: (flow: ApiFlow) => void }>();

  post(flow: ApiFlow): void {
    this.#flows.delete(flow.dfid);
    this.#flows.set(flow.dfid, flow);
    if (this.#flows.size > MAX_FLOWS) {
      const flows = [...this.#flows.values()];
      this.#flows.delete((flows.find((each) => !isOpen(each)) ?? flows[0] ?? flow).dfid);
    }
    for (const wait of this.#waits) if (wait.dfid === flow.dfid) wait.look(flow);
  }

  get(dfid: string): ApiFlow | undefined {
    return this.#flows.get(dfid);
  }

  /** The last to change comes first. */
  of(agentId: string): ApiFlow[] {
    return [...this.#flows.values()].filter((flow) => flow.agent_id === agentId).reverse();
  }

  /** The flow as it is once it `isDone`, the time is up, or the caller has gone. */
  wait(
    flow: ApiFlow,
    isDone: (flow: ApiFlow) => boolean,
    { caller, timeoutS, signal }: { caller: string; timeoutS: number; signal: AbortSignal },
  ): Promise<ApiFlow> {
    let latest = this.get(flow.dfid) ?? flow;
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
      const look = (changed: ApiFlow) => {
        latest = changed;
        if (isDone(changed)) end();
      };
      const wait = { caller, dfid: flow.dfid, look };
      const timer = setTimeout(end, timeoutS * 1e3);
      signal.addEventListener('abort', end, { once: true });
      this.#waits.add(wait);
    });
  }
}
