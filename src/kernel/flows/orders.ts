// An operator's Stop, Land, Resume, Kill and Suspend. Stop and Land are latches, so the guard goes on guarding.
import { reason } from '../governance/reason.js';
import type { OperatorOrder } from '../../schema/action.js';
import type { GovernanceInput } from '../../schema/records.js';
import { isLanding } from '../authority.js';
import { resume } from '../input/from-operator.js';
import { kill, latchByOrder } from '../latch.js';
import { notify } from '../output/notices.js';
import { mayBrake } from '../hold/response.js';
import { type Flight, flightOf, record, type Step } from '../step.js';
import { noteConduct } from './agents.js';
import { agentNamed, executingFlow } from './table.js';
import { abort } from './lifecycle.js';

type Result = [accepted: boolean, message: string];

function abortExecuting(flight: Flight, operator: string, command: string): void {
  const open = executingFlow(flight);
  const why = reason('operator_abort', `${operator} ordered ${command}`, 'wait until the guard proceeds');
  if (open) abort(flight, open, [why]);
}

function stopOrLand(flight: Flight, operator: string, command: 'stop' | 'land'): Result {
  const { state, vehicle } = flight;
  const { holder } = state.authority;
  if (holder !== 'agent' && holder !== 'nobody') {
    return [false, `the ${holder} has the vehicle, and the guard never overrides a human or a failsafe`];
  }
  if (command === 'stop' && vehicle.armed && (isLanding(flight) || state.latch?.descent)) {
    return [false, 'the guard never interrupts a landing; take over by transmitter or ground station'];
  }
  if (vehicle.armed) latchByOrder(flight, command, operator);
  abortExecuting(flight, operator, command);
  if (!vehicle.armed) return [true, 'the vehicle is disarmed; suspend an agent to keep it from arming'];
  if (command === 'land') return [true, 'landing'];
  return [true, mayBrake(flight) ? 'stopping until Resume' : 'landing, as the position cannot be trusted'];
}

function suspend(step: Step, operator: string, agentId: string): Result {
  const agent = agentNamed(step, agentId);
  if (!agent) return [false, 'no such agent is registered'];
  noteConduct(step, agent, () => (agent.suspension ??= `by ${operator}`));
  return [true, `${agentId} is suspended until \`baudguard agents restore\``];
}

function obey(step: Step, operator: string, order: OperatorOrder): Result {
  if (order.command === 'suspend') return suspend(step, operator, order.agent_id);
  const flight = flightOf(step);
  if (!flight) return [false, 'no autopilot has been found'];
  if (step.config.monitor) return [false, 'the guard only monitors, and sends no command'];
  switch (order.command) {
    case 'stop':
    case 'land':
      return stopOrLand(flight, operator, order.command);
    case 'resume':
      resume(flight);
      return [
        true,
        step.state.level === 'known' ? 'the agent may fly' : 'resumed, but the fault is still there',
      ];
    case 'kill':
      kill(flight, `by ${operator}`);
      abortExecuting(flight, operator, 'kill');
      return [true, 'the motors are being stopped'];
  }
}

export function takeOrder(
  step: Step,
  { operator, order }: Extract<GovernanceInput, { type: 'order' }>,
): void {
  const [accepted, message] = obey(step, operator, order);
  notify(
    step,
    'info',
    'order',
    `${operator} ordered ${order.command}: ${accepted ? '' : 'refused, '}${message}`,
  );
  const id = (step.state.orders.at(-1)?.id ?? 0) + 1;
  const state = !accepted
    ? 'refused'
    : ['resume', 'suspend'].includes(order.command)
      ? 'confirmed'
      : 'pending';
  const result = { id, operator, order, accepted, state, message } as const;
  step.state.orders = [...step.state.orders, result].slice(-8);
  record(step, { topic: '/orders', message: result });
}
