// The story of each flow, and the operators' orders.
import type { LoggedFlow, LoggedOrder } from '../../record/entries.js';

/** Of each kind. Escalated flows are counted apart, so that a flood of refusals cannot crowd them out. */
const MAX_LISTED = 100;
const MAX_STEPS = 20;
/** The guard keeps far fewer open. */
const MAX_OPEN = 10_000;

/** The flow as it was after each change. */
export type Story = { timeS: number; flow: LoggedFlow }[];

export class Flows {
  readonly orders: (LoggedOrder & { timeS: number })[] = [];
  readonly counts = { flows: 0, rejected: 0, escalated: 0, overridden: 0, orders: 0 };
  readonly #listed = { plain: new Set<Story>(), escalated: new Set<Story>() };
  readonly #open = new Map<string, Story>();

  /** In the order in which they began. */
  get stories(): Story[] {
    const all = new Set([...this.#listed.plain, ...this.#listed.escalated]);
    return [...all].sort((a, b) => (a[0]?.timeS ?? 0) - (b[0]?.timeS ?? 0));
  }

  addFlow(timeS: number, flow: LoggedFlow): void {
    const story = this.#open.get(flow.dfid) ?? [];
    const before = story.at(-1)?.flow;
    if (flow.state === 'VALIDATING' || flow.state === before?.state) return;
    if (!before) this.counts.flows++;
    if (flow.state === 'REJECTED') this.counts.rejected++;
    if (flow.escalation && !before?.escalation) this.counts.escalated++;
    if (flow.state === 'EXECUTING' && flow.ruling?.ruling === 'OVERRIDE') this.counts.overridden++;
    story.splice(MAX_STEPS - 1, 1, { timeS, flow });

    const listed = this.#listed[flow.escalation ? 'escalated' : 'plain'];
    if (listed.size < MAX_LISTED) listed.add(story);
    const isOpen = flow.state === 'ESCALATED' || flow.state === 'EXECUTING';
    if (!isOpen) this.#open.delete(flow.dfid);
    else if (this.#open.size < MAX_OPEN) this.#open.set(flow.dfid, story);
  }

  addOrder(timeS: number, order: LoggedOrder): void {
    if (this.counts.orders++ < MAX_LISTED) this.orders.push({ ...order, timeS });
  }
}
