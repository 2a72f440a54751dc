// The story of each flow, and the operators' orders.
import type { LoggedFlow, LoggedOrder } from '../../record/entries.js';
import { type Outcome, outcomeOf } from '../../wording/outcome.js';

/** Of each kind. Escalated flows are counted apart, so that a flood of refusals cannot crowd them out. */
const MAX_LISTED = 100;
const MAX_STEPS = 40;
/** The guard keeps far fewer open. */
const MAX_OPEN = 10_000;

/** The flow as it was after each change. */
export type Story = { timeS: number; flow: LoggedFlow }[];

/** What operators made of a flow that was passed to them, however many times that was. The last time must have had an answer. */
export type Handling = 'approved' | 'changed' | 'turned_down' | 'unanswered';

function handlingOf(story: Story): Handling {
  const rulings = story.map(({ flow }) => flow.ruling?.ruling);
  if (rulings.at(-1) === undefined) return 'unanswered';
  if (rulings.includes('ABORT')) return 'turned_down';
  return rulings.includes('MODIFY') ? 'changed' : 'approved';
}

/** Each flow is counted once in each. */
class Totals {
  readonly outcomes = new Map<Outcome, number>();
  readonly handlings = new Map<Handling, number>();

  /** A flow that changes is taken out as it was, and put in as it is. */
  count(story: Story, by: 1 | -1): void {
    const flow = story.at(-1)?.flow;
    const add = <Key>(totals: Map<Key, number>, key: Key) => totals.set(key, (totals.get(key) ?? 0) + by);
    if (flow) add(this.outcomes, outcomeOf(flow));
    if (flow?.escalation) add(this.handlings, handlingOf(story));
  }
}

export class Flows {
  readonly orders: (LoggedOrder & { timeS: number })[] = [];
  readonly counts = { flows: 0, orders: 0, unconfirmedOrders: 0 };
  readonly totals = new Totals();
  /** When the guard first answered a low battery, and how. */
  lowBattery: { timeS: number; goesHome: boolean } | undefined;
  /** That answer is being flown. */
  isGuardFlying = false;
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
    if (flow.source === 'battery') {
      this.isGuardFlying = flow.state === 'EXECUTING';
      this.lowBattery ??= { timeS, goesHome: flow.action?.type === 'rtl' };
    }
    this.totals.count(story, -1);
    story.splice(MAX_STEPS - 1, 1, { timeS, flow });
    this.totals.count(story, 1);

    const listed = this.#listed[flow.escalation ? 'escalated' : 'plain'];
    if (listed.size < MAX_LISTED) listed.add(story);
    const isOpen = flow.state === 'ESCALATED' || flow.state === 'EXECUTING';
    if (!isOpen) this.#open.delete(flow.dfid);
    else if (this.#open.size < MAX_OPEN) this.#open.set(flow.dfid, story);
  }

  addOrder(timeS: number, order: LoggedOrder): void {
    // An order with no id is from a guard that never looked for its effect.
    if (order.id !== undefined && (order.state === 'pending' || order.state === 'not_confirmed'))
      this.counts.unconfirmedOrders++;
    if (this.counts.orders++ < MAX_LISTED) this.orders.push({ ...order, timeS });
  }

  /** Whether a flow was being flown then for which an operator had lifted that limit. */
  wasLifted(rule: string, atS: number): boolean {
    return [...this.#listed.escalated].some((story) => {
      const { state, ruling, escalation } = story.findLast(({ timeS }) => timeS <= atS)?.flow ?? {};
      const isOverridden = state === 'EXECUTING' && ruling?.ruling === 'OVERRIDE';
      return isOverridden && escalation?.reasons.some((reason) => reason.rule === rule);
    });
  }
}
