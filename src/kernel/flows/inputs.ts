import type { GovernanceInput } from '../../schema/records.js';
import { recheckMission } from '../contracts/watch.js';
import { flightOf, record, type Step } from '../step.js';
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
    case 'registry': {
      const [flight, { site }] = [flightOf(step), step.state.flowTable];
      takeRegistry(step, input);
      if (flight && step.state.flowTable.site !== site) recheckMission(flight);
      break;
    }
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
