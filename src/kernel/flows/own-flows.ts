// The flows that the guard opens itself, in an agent's name.
import type { Action } from '../../schema/action.js';
import type { Flow, Reason } from '../../schema/flow.js';
import type { Flight } from '../step.js';
import { assess, type Assessment } from './assessment.js';
import { adopt, execute } from './lifecycle.js';
import type { ContractedAgent } from './state.js';
import { openFlow } from './table.js';

export interface OwnAction {
  action: Action;
  assessment: Assessment;
  /** What stands against it. It is not the agent that asks, so `allowed_actions` has no say. */
  objections: Reason[];
}

export function weigh(flight: Flight, agent: ContractedAgent, type: 'stop' | 'land' | 'rtl'): OwnAction {
  const action = { type };
  const assessment = assess(flight, agent, action);
  return {
    action,
    assessment,
    objections: assessment.check(action).filter(({ code }) => code !== 'action_not_allowed'),
  };
}

export function flyOwn(
  flight: Flight,
  agent: ContractedAgent,
  source: Flow['source'],
  { action, assessment }: OwnAction,
) {
  const open = openFlow(flight, agent, { source, proposal: null, action });
  adopt(open, assessment);
  execute(flight, open);
}
