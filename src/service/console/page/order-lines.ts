// The fate of the latest orders, whoever gave them. Only a confirmed order gets a tick.
import type { OperatorOrder, OrderResult } from '../../../schema/action.js';
import type { ApiStatus } from '../../../schema/api.js';
import { orderDetail } from '../../../wording/flow-words.js';
import { type Api, ApiFailure, messageOf } from './api.js';

type Command = OperatorOrder['command'];

export const ORDER_NAMES = { stop: 'Stop', land: 'Land', resume: 'Resume', suspend: 'Suspend', kill: 'Kill' };

const CONFIRMATION_SHOWN_MS = 5000;
/** After these, the kernel may have had the order. */
const UNCERTAIN: readonly ApiFailure['code'][] = ['no_answer', 'internal_error'];

export interface OrderLine {
  command: Command;
  state: OrderResult['state'];
  text: string;
  /** Until the guard has answered, it has none. */
  id?: number;
}

function notConfirmed(command: Command, why: string): OrderLine {
  return {
    command,
    state: 'not_confirmed',
    text: `⚠ ${ORDER_NAMES[command]} not confirmed: it may have acted. ${why}`,
  };
}

export function lineOf(result: OrderResult): OrderLine {
  const { id, order, state } = result;
  const { command } = order;
  const name = ORDER_NAMES[command];
  const isGuardsOwn = command === 'resume' || command === 'suspend';
  const text = {
    pending: `${name} sent. Waiting for the vehicle to show it…`,
    confirmed: `✓ ${name}${isGuardsOwn ? '' : ' confirmed by telemetry'}: ${orderDetail(result)}`,
    refused: `✕ ${name} refused: ${orderDetail(result)}`,
    not_confirmed: notConfirmed(command, 'Watch the vehicle.').text,
  }[state];
  return { command, state, text, id };
}

const isUnsettled = ({ state }: Pick<OrderLine, 'state'>) => state === 'pending' || state === 'not_confirmed';

/** A line for each command at most. A failure stays until it is dismissed, or a Resume makes it history. */
export class OrderLines {
  readonly #lines = new Map<Command, OrderLine>();
  readonly #onChange: () => void;
  #newestId = 0;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** With the guard out of contact, no pending order will be heard of again. */
  shown(hasContact: boolean): OrderLine[] {
    return [...this.#lines.values()].map((line) =>
      line.state === 'pending' && line.id !== undefined && !hasContact
        ? notConfirmed(line.command, 'The guard no longer answers.')
        : line,
    );
  }

  /** Of the orders from before the page knew this run, those still matter that may yet act. */
  beginRun({ orders, latch, killed }: ApiStatus): void {
    for (const line of this.shown(false)) this.#lines.set(line.command, { ...line, id: undefined });
    const standing = orders.slice(orders.findLastIndex(({ order }) => order.command === 'resume') + 1);
    const last = new Map(standing.map((result) => [result.order.command, result]));
    for (const result of latch !== null || killed ? last.values() : []) {
      if (isUnsettled(result)) this.#lines.set(result.order.command, lineOf(result));
    }
    this.#newestId = orders.at(-1)?.id ?? 0;
  }

  note(result: OrderResult): void {
    const line = this.#lines.get(result.order.command);
    const isNew = result.id > this.#newestId;
    const settles = line?.id === result.id && line.state === 'pending' && result.state !== 'pending';
    if (isNew) this.#newestId = result.id;
    if (isNew || settles) this.#show(lineOf(result));
  }

  /** It never waits for an earlier order: a Stop that hangs must not block a Kill. */
  async give(api: Api, order: OperatorOrder): Promise<void> {
    const { command } = order;
    const sending = this.#show({ command, state: 'pending', text: `${ORDER_NAMES[command]}: sending…` });
    let line: OrderLine;
    try {
      const result = await api.call('order', { body: order });
      this.note(result);
      line = lineOf(result);
    } catch (error) {
      const isTurnedAway = error instanceof ApiFailure && !UNCERTAIN.includes(error.code);
      const text = `✕ ${ORDER_NAMES[command]} refused: ${messageOf(error)}`;
      line = isTurnedAway ? { command, state: 'refused', text } : notConfirmed(command, messageOf(error));
    }
    if (this.#lines.get(command) === sending) this.#show(line);
  }

  dismiss(command: Command): void {
    this.#lines.delete(command);
    this.#onChange();
  }

  #show(line: OrderLine): OrderLine {
    const { command, state } = line;
    const endsAll = command === 'resume' && state === 'confirmed';
    for (const other of this.#lines.values())
      if (endsAll || !isUnsettled(other)) this.#lines.delete(other.command);
    this.#lines.set(command, line);
    if (state === 'confirmed')
      setTimeout(() => this.#lines.get(command) === line && this.dismiss(command), CONFIRMATION_SHOWN_MS);
    this.#onChange();
    return line;
  }
}
