// An operator's Stop, Land, Resume, Kill and Suspend. Stop and Land are latches, so the guard goes on guarding.
import type { OperatorOrder, OrderResult } from '../../schema/action.js';
import { trackOrder } from '../control/outcomes.js';
import type { ReplyAddress } from '../control/pending.js';
import { tellResume } from '../control/readings.js';
import { startOver, tell } from '../control/tell.js';
import { reason } from '../governance/reason.js';
import { mayBrake } from '../hold/response.js';
import { notify } from '../output/notices.js';
import { mayCommand } from '../output/wire.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { barOf, holderOf, isDescending, isKilling, isLatched, isSeenLanding } from '../supervisor/view.js';
import { isOnGround } from '../vehicle/state.js';
import { noteConduct } from './agents.js';
import { abort } from './lifecycle.js';
import { agentNamed, executingFlow } from './table.js';
import { release } from './turns.js';

type Answer = [state: OrderResult['state'], message: string];

function abortExecuting(flight: Flight, operator: string, command: string): void {
  const open = executingFlow(flight);
  const why = reason('operator_abort', `${operator} ordered ${command}`, 'wait until the guard proceeds');
  if (open) abort(flight, open, [why]);
}

function stopOrLand(flight: Flight, operator: string, command: 'stop' | 'land'): Answer {
  const { state, vehicle } = flight;
  const holder = holderOf(state.supervisor);
  if (holder !== 'agent' && holder !== 'nobody')
    return ['refused', `the ${holder} has the vehicle, and the guard never overrides a human or a failsafe`];
  if (isKilling(state.supervisor)) return ['refused', 'a Kill is being sent'];
  if (command === 'stop' && vehicle.armed && (isSeenLanding(flight) || isDescending(state.supervisor)))
    return ['refused', 'the guard never interrupts a landing; take over by transmitter or ground station'];
  tell(flight, { type: command, operator });
  abortExecuting(flight, operator, command);
  if (!vehicle.armed)
    return ['pending', 'the vehicle was last seen disarmed; suspend an agent to keep it from arming'];
  if (command === 'land') return ['pending', 'asking for a landing'];
  return [
    'pending',
    mayBrake(flight) ? 'asking for a stop' : 'asking for a landing, as the position cannot be trusted',
  ];
}

function whatResumeLeaves({ state }: Step, flight: Flight | undefined): string | undefined {
  if (state.notReady !== undefined) return `the guard is not ready: ${state.notReady}`;
  if (flight && !isOnGround(flight.vehicle) && isSeenLanding(flight)) return 'the vehicle is still landing';
  if (state.level !== 'known') return 'the fault is still there';
  const flyers = state.flowTable.agents.filter(({ entry }) => entry.contract.role !== 'MONITOR');
  const areSuspended = flyers.length > 0 && flyers.every(({ suspension }) => suspension !== null);
  return areSuspended ? 'every agent under contract is still suspended' : undefined;
}

/** It needs no autopilot: a latch outlasts the vehicle's battery. */
function resume(step: Step): Answer {
  const { state } = step;
  const flight = flightOf(step);
  const wasLatched = isLatched(state.supervisor);
  const wasStopped = release(step);
  if (!flight && !wasLatched && !wasStopped) return ['refused', 'no autopilot has been found'];
  if (flight) tellResume(flight);
  else startOver(step, undefined);
  if (barOf(state.supervisor) === undefined) {
    const rest = whatResumeLeaves(step, flight);
    return ['confirmed', rest === undefined ? 'the agent may fly' : `resumed, but ${rest}`];
  }
  const kept = "a manual mode is the pilot's, until the switch goes to Guided or Offboard";
  if (wasStopped && !wasLatched) return ['confirmed', `the agents' stop is ended, but ${kept}`];
  return wasLatched ? ['confirmed', `the latch is ended, but ${kept}`] : ['refused', kept];
}

function suspend(step: Step, operator: string, agentId: string): Answer {
  const agent = agentNamed(step, agentId);
  if (!agent || step.state.flowTable.siteBound.includes(agentId))
    return ['refused', 'no such agent is registered'];
  noteConduct(step, agent, () => (agent.suspension ??= `by ${operator}`));
  return ['confirmed', `${agentId} is suspended until \`baudguard agents restore\``];
}

function obey(step: Step, operator: string, order: OperatorOrder): Answer {
  if (order.command === 'suspend') return suspend(step, operator, order.agent_id);
  if (order.command === 'resume') return resume(step);
  const flight = flightOf(step);
  if (!flight) return ['refused', 'no autopilot has been found'];
  if (!mayCommand(step)) return ['refused', 'the guard only monitors, and sends no command'];
  if (order.command !== 'kill') return stopOrLand(flight, operator, order.command);
  tell(flight, { type: 'kill', operator });
  abortExecuting(flight, operator, 'kill');
  return ['pending', 'asking for the motors to stop'];
}

/** `reply` is for an order that came over MAVLink, and is answered when it is settled. */
export function takeOrder(step: Step, operator: string, order: OperatorOrder, reply?: ReplyAddress): void {
  const [state, message] = obey(step, operator, order);
  const accepted = state !== 'refused';
  notify(
    step,
    'info',
    'order',
    `${operator} ordered ${order.command}: ${accepted ? '' : 'refused, '}${message}`,
  );
  trackOrder(step, { operator, order, accepted, state, message }, reply);
}
