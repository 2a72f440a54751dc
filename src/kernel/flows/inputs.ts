import type { GovernanceInput } from '../../schema/records.js';
import { record, type Step } from '../step.js';
import { takeRegistry } from './agents.js';
import { takeOrder } from './orders.js';
import { takeProposal } from './proposals.js';
import { takeRuling } from './rulings.js';

/** Records the input, so that it can be replayed, and acts on it. */
export function govern(step: Step, event: GovernanceInput & { timeNs?: number }): void {
  const input = { ...event };
  delete input.timeNs;
  record(step, { topic: '/governance/inputs', message: input });
  switch (input.type) {
    case 'registry':
      takeRegistry(step, input);
      break;
    case 'proposal':
      takeProposal(step, input);
      break;
    case 'ruling':
      takeRuling(step, input);
      break;
    case 'order':
      takeOrder(step, input.operator, input.order);
      break;
  }
}
