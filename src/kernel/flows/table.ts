// The agents and their open flows. A flow is never changed in place: the record may still hold the old one.
import { standingOf } from '../governance/agent.js';
import { assertTransition } from '../governance/transitions.js';
import type { Action } from '../../schema/action.js';
import type { Flow, FlowState, Reason } from '../../schema/flow.js';
import { isOpen } from '../../schema/readings.js';
import { record, type Step } from '../step.js';
import { withoutSwappedFences } from '../limits/misplaced.js';
import { type Terms, withSite } from '../limits/terms.js';
import { planThrough } from './places.js';
import { keepRemainder } from './remainder.js';
import type { ContractedAgent, OpenFlow } from './state.js';
import { situationOf } from './situation.js';
import { receiptOf } from './tally.js';

export function agentNamed({ state }: Step, agentId: string): ContractedAgent | undefined {
  return state.flowTable.agents.find(({ entry }) => entry.agent_id === agentId);
}

/** Also one that has left the registry in this flight. */
export function agentOnceNamed(step: Step, agentId: string): ContractedAgent | undefined {
  return (
    agentNamed(step, agentId) ?? step.state.flowTable.departed.find(({ entry }) => entry.agent_id === agentId)
  );
}

/** Only the battery's return outlasts its agent's place in the registry, so an open flow always has one. */
export function agentOf(step: Step, { flow }: OpenFlow): ContractedAgent {
  const agent = agentOnceNamed(step, flow.agent_id);
  if (!agent) throw new Error(`flow ${flow.dfid} has no agent`);
  return agent;
}

export const isWayOut = ({ type }: Action): boolean => type === 'stop' || type === 'land' || type === 'rtl';

/** A fence whose coordinates are swapped bars all work, and must not bar the way home as well. */
export function forWayOut({ state }: Step, terms: Terms): Terms {
  const { home, misplaced } = state.flowTable.areas;
  return home && misplaced.some(({ isSwapped }) => isSwapped) ? withoutSwappedFences(terms, home) : terms;
}

export function termsOf(step: Step, { entry }: ContractedAgent, action?: Action | null): Terms {
  const terms = withSite(entry.contract, step.state.flowTable.site);
  return action && isWayOut(action) ? forWayOut(step, terms) : terms;
}

export function executingFlow({ state }: Step): OpenFlow | undefined {
  return state.flowTable.open.find(({ flow }) => flow.state === 'EXECUTING');
}

/** The limits that an override lifted for this flow. */
export function liftedBy({ flow }: OpenFlow): Reason[] {
  if (flow.ruling?.ruling !== 'OVERRIDE') return [];
  return flow.escalation?.reasons.filter(({ code }) => code === 'limit_exceeded') ?? [];
}

export function recordStanding(step: Step, agent: ContractedAgent): void {
  record(step, { topic: '/agents', message: standingOf(agent, step.nowS) });
}

/** A flow in VALIDATING, which must be moved on in the same step. */
export function openFlow(
  step: Step,
  { entry }: ContractedAgent,
  origin: Pick<Flow, 'source' | 'proposal' | 'action'> & { dfid?: string },
): OpenFlow {
  const { flowTable } = step.state;
  const flow: Flow = {
    dfid: origin.dfid ?? `${flowTable.runId}-${++flowTable.serial}`,
    state: 'VALIDATING',
    reasons: [],
    agent_id: entry.agent_id,
    contract_version: entry.version,
    source: origin.source,
    proposal: origin.proposal,
    action: origin.action,
    path: [],
    usage: {},
    frozen_context: situationOf(step),
    escalation: null,
    ruling: null,
    rulings: [],
    receipt: null,
    opened_ns: step.timeNs,
    changed_ns: step.timeNs,
  };
  return { flow, plan: planThrough([]), wait: undefined, tally: undefined, run: undefined };
}

export function amendFlow(open: OpenFlow, changes: Partial<Omit<Flow, 'state'>>): void {
  open.flow = { ...open.flow, ...changes };
}

/** Every change of state goes through here, and is recorded. */
export function moveFlow(step: Step, open: OpenFlow, state: FlowState, reasons: Reason[] = []): void {
  const { flowTable } = step.state;
  assertTransition(open.flow.state, state);
  if (state !== 'EXECUTING') {
    if (open.tally) amendFlow(open, { receipt: receiptOf(step, open.tally, open.flow) });
    keepRemainder(step, open, state === 'CLOSED');
    const { progress } = open.flow;
    if (progress && state === 'CLOSED')
      amendFlow(open, { progress: { ...progress, waypoint: progress.of, remaining_s: 0 } });
    open.tally = open.run = undefined;
  }
  open.flow = { ...open.flow, state, reasons, changed_ns: step.timeNs };
  flowTable.open = flowTable.open.filter((each) => each !== open);
  if (isOpen(open.flow)) flowTable.open.push(open);
  record(step, { topic: '/flows', message: open.flow });
}
