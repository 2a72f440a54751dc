// The agents and their open flows. A flow is never changed in place: the record may still hold the old one.
import type { Vector3 } from '../../geometry/vector.js';
import { type Agent, standingOf } from '../governance/agent.js';
import { assertTransition } from '../governance/transitions.js';
import type { Contract } from '../../schema/contract.js';
import { type Flow, type FlowState, isOpen, type Reason } from '../../schema/flow.js';
import { record, type Step } from '../step.js';
import type { Run } from './run.js';
import { situationOf } from './situation.js';
import { receiptOf, type Tally } from './tally.js';

export type ContractedAgent = Agent<Contract>;

export interface OpenFlow {
  flow: Flow;
  /** The places still to be reached, from home. */
  targetsNedM: Vector3[];
  /** While it waits: how far the vehicle was still to coast, and whether it would then hover. */
  wait: { coastM: number; hovering: boolean } | undefined;
  /** While it executes. */
  tally: Tally | undefined;
  /** While the guard flies it. A link's flow is flown by its agent. */
  run: Run | undefined;
}

export interface FlowTable {
  runId: string;
  /** How many DFIDs the guard has made. */
  serial: number;
  agents: ContractedAgent[];
  /** At most one is executing. */
  open: OpenFlow[];
  interruptions: number;
  proceeding: boolean;
  /** The agent that flew last, until its silence has been answered. */
  lastFlyer: { agentId: string; heardS: number } | undefined;
  /** Each link's runs of refused frames, one for each kind of reason. */
  refusals: { link: string; kind: string; dfid: string; lastS: number }[];
  /** When a link with no contract last moved the vehicle. */
  unboundMotionS: number;
}

export function newFlowTable(): FlowTable {
  return {
    runId: 'run',
    serial: 0,
    agents: [],
    open: [],
    interruptions: 0,
    proceeding: false,
    lastFlyer: undefined,
    refusals: [],
    unboundMotionS: -Infinity,
  };
}

export function agentNamed({ state }: Step, agentId: string): ContractedAgent | undefined {
  return state.flowTable.agents.find(({ entry }) => entry.agent_id === agentId);
}

/** The flows of an agent that leaves the registry are aborted first, so an open flow always has one. */
export function agentOf(step: Step, { flow }: OpenFlow): ContractedAgent {
  const agent = agentNamed(step, flow.agent_id);
  if (!agent) throw new Error(`flow ${flow.dfid} has no agent`);
  return agent;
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
    receipt: null,
    opened_ns: step.timeNs,
    changed_ns: step.timeNs,
  };
  return { flow, targetsNedM: [], wait: undefined, tally: undefined, run: undefined };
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
    open.tally = open.run = undefined;
  }
  open.flow = { ...open.flow, state, reasons, changed_ns: step.timeNs };
  flowTable.open = flowTable.open.filter((each) => each !== open);
  if (isOpen(open.flow)) flowTable.open.push(open);
  record(step, { topic: '/flows', message: open.flow });
}
