// An order's fate in words. Only a confirmed order gets a tick.
import { sentence } from '../../../wording/words.js';
import type { OperatorOrder, OrderResult } from '../../../schema/action.js';

export const ORDER_NAMES = { stop: 'Stop', land: 'Land', resume: 'Resume', suspend: 'Suspend', kill: 'Kill' };

export interface OrderAnswer {
  state: OrderResult['state'];
  text: string;
}

export function notConfirmed({ command }: OperatorOrder, why: string): OrderAnswer {
  return {
    state: 'not_confirmed',
    text: `⚠ ${ORDER_NAMES[command]} not confirmed: it may have acted. ${why}`,
  };
}

export function answerOf({ order, state, message }: OrderResult): OrderAnswer {
  const name = ORDER_NAMES[order.command];
  switch (state) {
    case 'pending':
      return { state, text: `${name} sent. Waiting for the vehicle to show it…` };
    case 'confirmed': {
      const isGuardsOwn = order.command === 'resume' || order.command === 'suspend';
      return {
        state,
        text: `✓ ${name}${isGuardsOwn ? '' : ' confirmed by telemetry'}: ${sentence(message)}`,
      };
    }
    case 'refused':
      return { state, text: `✕ ${name} refused: ${sentence(message)}` };
    case 'not_confirmed':
      return notConfirmed(order, 'Watch the vehicle.');
  }
}
