// Whose turn it is. One flow flies at a time, and one agent's stop may bar all the others.
import type { Flow, Reason } from '../../schema/flow.js';
import { reason } from '../governance/reason.js';
import { announce } from '../output/notices.js';
import type { Step } from '../step.js';
import type { ContractedAgent } from './state.js';
import { executingFlow } from './table.js';

/** A link with no contract has the vehicle for this long after it last moved it. */
const UNBOUND_TURN_S = 1;

function busy(flyer: string): Reason {
  return reason('vehicle_busy', `${flyer} has the vehicle`, 'wait until it has finished', { value: flyer });
}

/** A flow that the guard opened is in an agent's name, and that agent must not be told to wait for itself. */
export function busyWith({ source, agent_id: agentId }: Flow): Reason {
  return busy(
    source === 'battery'
      ? "the guard's return on a low battery"
      : source === 'link_return'
        ? `the Return of ${agentId}`
        : agentId,
  );
}

/** What keeps an agent from all but a stop, a landing and a return. */
export function stopBar({ state }: Step, agentId: string): Reason | undefined {
  const stopper = state.flowTable.stoppedBy.find((each) => each !== agentId);
  if (stopper === undefined) return undefined;
  const remedy = `wait until ${stopper} proposes release, or an operator sends Resume; land and rtl still pass`;
  return reason('vehicle_busy', `${stopper} has stopped the vehicle`, remedy, {
    rule: 'stopped_by',
    value: stopper,
  });
}

/** Whether an action of this type may take the vehicle from the flow that has it, whoever's that is. */
export function mayInterrupt(step: Step, { entry }: ContractedAgent, type: string): boolean {
  const flow = executingFlow(step)?.flow;
  const endsFlight = type === 'land' || type === 'rtl';
  if (endsFlight && flow?.action?.type === 'stop' && step.state.flowTable.stoppedBy.length > 0) return true;
  if (flow?.source === 'battery' && type === 'stop') return false;
  return entry.contract.allowed_while_another_flies.some((allowed) => allowed === type);
}

export function turnFindings(step: Step, agent: ContractedAgent, type: string): Reason[] {
  const { agent_id: agentId } = agent.entry;
  const bar = ['stop', 'land', 'rtl'].includes(type) ? undefined : stopBar(step, agentId);
  if (bar) return [bar];
  if (mayInterrupt(step, agent, type)) return [];
  const flow = executingFlow(step)?.flow;
  if (flow?.source === 'battery' && type === 'stop')
    return [
      reason(
        'battery_low',
        'the guard is bringing the vehicle down on a low battery',
        'propose land, or wait',
      ),
    ];
  if (flow) return flow.agent_id === agentId ? [] : [busyWith(flow)];
  const isTaken = step.nowS - step.state.flowTable.unboundMotionS < UNBOUND_TURN_S;
  return isTaken ? [busy('a MAVLink agent with no contract')] : [];
}

/** Call as an agent's stop passes. It bars the others, also between two actions and on the ground, unless its agent has the vehicle. */
export function noteStop(step: Step, { entry: { agent_id: agentId, contract } }: ContractedAgent): void {
  const { flowTable } = step.state;
  const hasVehicle = flowTable.flownBy === agentId && (flowTable.actedBy ?? agentId) === agentId;
  if (
    hasVehicle ||
    !contract.allowed_while_another_flies.includes('stop') ||
    flowTable.stoppedBy.includes(agentId)
  )
    return;
  flowTable.stoppedBy = [...flowTable.stoppedBy, agentId];
  announce(
    step,
    'warning',
    'agents_stopped',
    `stopped by ${agentId}; the others are barred until its release, or Resume`,
  );
}

/** An agent may end only its own bar. */
export function releaseFindings(step: Step, agentId: string): Reason[] {
  const bar = step.state.flowTable.stoppedBy.includes(agentId) ? undefined : stopBar(step, agentId);
  return bar ? [bar] : [];
}

/** With no agent named it is an operator's Resume, which ends every bar. Returns whether any ended. */
export function release(step: Step, agentId?: string): boolean {
  const { flowTable } = step.state;
  const ended = flowTable.stoppedBy.filter((each) => each === (agentId ?? each));
  flowTable.stoppedBy = flowTable.stoppedBy.filter((each) => !ended.includes(each));
  if (ended.length > 0)
    announce(step, 'info', 'agents_released', `the stop by ${ended.join(' and ')} has ended`);
  return ended.length > 0;
}
