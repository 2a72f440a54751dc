import type { LogRecord, MessageOf } from '../schema/records.js';
import type { Flow } from '../schema/flow.js';
import { isOpen } from '../schema/readings.js';
import type { Opening } from './format.js';

/** Follows the records to know what a new file must open with, so that it can be read alone. */
export class InForce {
  #terms: MessageOf<'/contracts'>;
  readonly #openFlows: Map<string, Flow>;
  #isCertain = true;

  constructor(earlier?: Opening['governance']) {
    this.#terms = { agents: earlier?.contracts ?? [], site: earlier?.site };
    this.#openFlows = new Map(earlier?.open_flows.map((flow) => [flow.dfid, flow]));
  }

  get summary(): Opening['governance'] {
    return {
      contracts: this.#terms.agents,
      site: this.#terms.site,
      open_flows: [...this.#openFlows.values()],
      certain: this.#isCertain,
    };
  }

  take({ topic, message }: LogRecord): void {
    if (topic === '/contracts') this.#terms = message;
    if (topic !== '/flows') return;
    if (isOpen(message)) this.#openFlows.set(message.dfid, message);
    else this.#openFlows.delete(message.dfid);
  }

  /** Records were dropped before they came here. Any flow may have ended among them. */
  noteLoss(): void {
    this.#isCertain = false;
    this.#openFlows.clear();
  }
}
