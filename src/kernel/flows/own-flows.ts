// The flows that the guard opens itself, in an agent's name.
import type { Action } from '../../schema/action.js';
import type { Flow, Reason } from '../../schema/flow.js';
import { gateFacts } from '../gate/facts.js';
import { wayToClearGround } from '../limits/clear-ground.js';
import { navigationState } from '../limits/navigation.js';
import { chartOf } from '../limits/way.js';
import type { Flight } from '../step.js';
import { assess, type Assessment } from './assessment.js';
import { adopt, execute } from './lifecycle.js';
import { type Plan, planThrough } from './places.js';
import { restingPointNedM } from './plan.js';
import type { ContractedAgent } from './state.js';
import { openFlow, termsOf } from './table.js';

export interface OwnAction {
  action: Action;
  assessment: Assessment;
  /** What stands against it. It is not the agent that asks, so `allowed_actions` has no say. */
  objections: Reason[];
}

export function weigh(
  flight: Flight,
  agent: ContractedAgent,
  type: 'stop' | 'land' | 'rtl',
  plan?: Plan,
): OwnAction {
  const action = { type };
  const assessment = assess(flight, agent, action, plan);
  return {
    action,
    assessment,
    objections: assessment.check(action).filter(({ code }) => code !== 'action_not_allowed'),
  };
}

/** A landing that first leaves any zone under the vehicle. In a hold nothing can be flown, so it is in place. */
export function weighLanding(flight: Flight, agent: ContractedAgent): OwnAction {
  const here = gateFacts(flight).bar ? undefined : navigationState(flight);
  const terms = termsOf(flight, agent, { type: 'land' });
  const way = here ? wayToClearGround(chartOf(terms, here.home), restingPointNedM(here)) : [];
  return weigh(flight, agent, 'land', planThrough(way));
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
