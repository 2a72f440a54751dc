import type { ApiStatus } from '../../../schema/api.js';
import type { Flow } from '../../../schema/flow.js';
import { type Api, ApiFailure } from './api.js';

/** Beyond this the oldest are dropped. An open flow never is. */
const MAX_KEPT = 20;

const isOpen = ({ state }: Flow) => state === 'ESCALATED' || state === 'EXECUTING';

/** A status that was sent before a ruling can arrive after the ruling's answer. */
const supersedes = (flow: Flow, known: Flow) =>
  isOpen(known) && (!isOpen(flow) || flow.changed_ns >= known.changed_ns);

export const deadlineNs = ({ escalation }: Flow): number => escalation?.expires_ns ?? 0;

/** Each flow that has waited for a ruling, followed to its end. */
export class Escalations {
  readonly #flows = new Map<string, Flow>();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get(dfid: string): Flow | undefined {
    return this.#flows.get(dfid);
  }

  /** The most urgent first. */
  get waiting(): Flow[] {
    const waiting = [...this.#flows.values()].filter(({ state }) => state === 'ESCALATED');
    return waiting.sort((a, b) => deadlineNs(a) - deadlineNs(b));
  }

  /** Those that wait no longer, the last to change first. */
  get settled(): Flow[] {
    return [...this.#flows.values()].filter(({ state }) => state !== 'ESCALATED').reverse();
  }

  noteAll(flows: readonly Flow[]): void {
    for (const flow of flows) {
      const known = this.#flows.get(flow.dfid);
      if (!flow.escalation || (known && !supersedes(flow, known))) continue;
      if (flow.state !== known?.state) this.#flows.delete(flow.dfid);
      this.#flows.set(flow.dfid, flow);
    }
    for (const [dfid, flow] of this.#flows) {
      if (this.#flows.size > MAX_KEPT && !isOpen(flow)) this.#flows.delete(dfid);
    }
    this.#onChange();
  }

  /** Asks after each flow that has ended since the page knew it, or before. */
  async learnEndings(api: Api, { open_flows: open, ended_escalations: ended }: ApiStatus): Promise<void> {
    const gone = [...this.#flows.values()].filter(
      (flow) => isOpen(flow) && !open.some(({ dfid }) => dfid === flow.dfid),
    );
    for (const dfid of [
      ...gone.map((flow) => flow.dfid),
      ...ended.filter((each) => !this.#flows.has(each)),
    ]) {
      try {
        this.noteAll([await api.call('flow', { id: dfid })]);
      } catch (error) {
        // A guard that has restarted with another ledger never heard of it.
        if (!(error instanceof ApiFailure && error.code === 'not_found')) throw error;
        this.#flows.delete(dfid);
      }
    }
  }
}
