// What each change of a flow's state does to the vehicle and to other flows.
import { reason } from '../governance/reason.js';
import type { Reason } from '../../schema/flow.js';
import { navigationState } from '../limits/navigation.js';
import { announce } from '../output/notices.js';
import { tell } from '../control/tell.js';
import { flightOf, type Step } from '../step.js';
import { agentOf, amendFlow, executingFlow, moveFlow } from './table.js';
import type { OpenFlow } from './state.js';
import type { Assessment } from './assessment.js';
import { askForPhotoReports } from './camera.js';
import { coastM } from './plan.js';
import { newRun } from './run.js';
import { situationOf } from './situation.js';
import { newTally } from './tally.js';
import { noteStop, release } from './turns.js';

/** Whether the vehicle is in a mode in which it stays where it is until it is given a target. */
export function isHovering(step: Step): boolean {
  const flight = flightOf(step);
  const kind = flight?.autopilot.modeKind(flight.vehicle.mode);
  return !flight?.vehicle.armed || kind === 'setpoint' || kind === 'brake';
}

/** Gives the flow the path that was checked. */
export function adopt(open: OpenFlow, { plan, path, planned_photos, progress }: Assessment): void {
  open.plan = plan;
  amendFlow(open, { path, planned_photos, progress });
}

/** Who flew last, and whether a stop now bars the others. A link's frames tell of themselves. */
function noteFlyer(step: Step, open: OpenFlow): void {
  const { flowTable } = step.state;
  const { agent_id: agentId, action, source } = open.flow;
  const isAsked = source !== 'silence' && source !== 'battery';
  flowTable.lastFlyer = isAsked ? { agentId, heardS: step.nowS } : undefined;
  if (action?.type === 'stop' && isAsked) noteStop(step, agentOf(step, open));
  else if (action && isAsked) flowTable.actedBy = agentId;
  if (open.plan.count > 0 && flowTable.flownBy !== agentId) {
    flowTable.flownBy = agentId;
    flowTable.battery.way = undefined;
  }
}

export function execute(step: Step, open: OpenFlow): void {
  const { agent_id: agentId, action, dfid } = open.flow;
  if (action?.type === 'release') {
    // It flies nothing, so the flow that has the vehicle keeps it.
    moveFlow(step, open, 'EXECUTING');
    release(step, agentId);
    moveFlow(step, open, 'CLOSED');
    return;
  }
  const flight = flightOf(step);
  if (!flight) throw new Error(`flow ${dfid} was accepted with no autopilot`);
  const older = executingFlow(step);
  if (older) {
    const problem = `${agentId} began a newer action`;
    moveFlow(step, older, 'ABORTED', [reason('superseded', problem, `see flow ${dfid}`)]);
  }
  if (action) step.state.raw.aim = undefined;
  open.wait = undefined;
  open.tally = newTally(step, open.flow);
  open.run = action ? newRun(flight, action, open.plan.count > 0) : undefined;
  noteFlyer(step, open);
  if (action?.type === 'photo' || open.plan.shotsLeftM.length > 0) askForPhotoReports(flight);
  moveFlow(step, open, 'EXECUTING');
}

/** No target of a flow may outlive it. Only the autopilot's own Land or Return goes on. */
function halt(step: Step, { flow }: OpenFlow): void {
  const flight = flightOf(step);
  if (!flight || flow.state !== 'EXECUTING') return;
  if (flight.autopilot.modeKind(flight.vehicle.mode) !== 'return') tell(flight, { type: 'park' });
}

export function abort(step: Step, open: OpenFlow, reasons: Reason[]): void {
  halt(step, open);
  moveFlow(step, open, 'ABORTED', reasons);
}

export function abortFlowsOf(step: Step, agentId: string, why: Reason): void {
  const { open: flows, departed } = step.state.flowTable;
  // The battery's return is the guard's own, whatever has become of the agent. New terms have it planned anew.
  const keepsTerms =
    why.code === 'agent_suspended' || departed.some(({ entry }) => entry.agent_id === agentId);
  for (const open of flows) {
    const goesOn = open.flow.source === 'battery' && keepsTerms;
    if (open.flow.agent_id === agentId && !goesOn) abort(step, open, [why]);
  }
}

/** Freezes the context, and asks the operator. */
export function escalate(step: Step, open: OpenFlow, reasons: Reason[]): void {
  const { flow } = open;
  const flight = flightOf(step);
  const stopping = flow.state === 'EXECUTING' && flight && navigationState(flight);
  halt(step, open);
  open.wait = { coastM: stopping ? coastM(stopping) : 0, hovering: isHovering(step) };

  const timeoutNs = step.timeNs + agentOf(step, open).entry.contract.escalation_timeout_s * 1e9;
  const validUntilNs = flow.opened_ns + (flow.proposal?.valid_for_s ?? Infinity) * 1e9;
  const expiresNs = Math.ceil(Math.max(step.timeNs, Math.min(timeoutNs, validUntilNs)));
  amendFlow(open, {
    frozen_context: situationOf(step),
    escalation: { reasons, expires_ns: expiresNs },
    ruling: null,
  });
  moveFlow(step, open, 'ESCALATED', reasons);

  const what = `${flow.action?.type ?? 'motion'} by ${flow.agent_id}`;
  const why = reasons.map(({ rule, code }) => rule ?? code).join(', ');
  announce(
    step,
    'warning',
    'escalated',
    `escalation, ${what}; flow ${flow.dfid} waits for a ruling on ${why}`,
  );
}
