// The flows' part of each cycle. It comes after the decision, and so can never act ahead of it.
import { payForEscalation } from '../governance/proposal.js';
import { reason } from '../governance/reason.js';
import type { Reason } from '../../schema/flow.js';
import { isOnGround } from '../vehicle/state.js';
import { isInterrupted, isParked, isSeenLanding } from '../supervisor/view.js';
import { gateFacts } from '../gate/facts.js';
import { inWords } from '../supervisor/signals.js';
import { tell } from '../control/tell.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { noteConduct, reviewDeparted, reviewVersions } from './agents.js';
import { minimumFindings } from './battery.js';
import { reviewBattery } from './low-battery.js';
import { reviewOwnReturn } from './link-return.js';
import { reviewAreas } from './site.js';
import { agentOf, executingFlow, isWayOut, liftedBy, moveFlow } from './table.js';
import { abort, escalate } from './lifecycle.js';
import { linkFlowIsOver } from './link-flows.js';
import { expireIfDue } from './rulings.js';
import { homeHasMoved, isEnding } from './run.js';
import type { OpenFlow, Run } from './state.js';
import { reviewSilence } from './silence.js';
import { flyCycle } from './stages.js';
import { watchSpeed } from './tally.js';

/** A human has handed the vehicle back, or a hold has left it parked, so nothing will bring it down. */
function landingIsOff(flight: Flight): boolean {
  const { state, vehicle, autopilot } = flight;
  const isResuming = isInterrupted(state.supervisor) && !isParked(state.supervisor);
  return !isResuming && !isSeenLanding(flight) && autopilot.modeKind(vehicle.mode) !== 'return';
}

/** Why the flow cannot go on, if so. */
function interruption(flight: Flight, { run }: OpenFlow): string | undefined {
  // The landing is over, whoever picks a mode before the vehicle disarms.
  if (isEnding(run) && isOnGround(flight.vehicle)) return undefined;
  const { bar } = gateFacts(flight);
  if (!bar)
    return run?.stages[0] === 'touch_down' && landingIsOff(flight) ? 'the landing was broken off' : undefined;
  const failsafeLands = bar === 'failsafe_has_the_vehicle' && isSeenLanding(flight);
  const endsAllTheSame = bar === 'state_not_trusted' || bar === 'latched' || failsafeLands;
  return endsAllTheSame && isEnding(run) ? undefined : inWords(bar);
}

/** Stops the vehicle and asks the operator, if the agent can pay for that. */
function giveUp(flight: Flight, open: OpenFlow, reasons: Reason[]): void {
  if (open.flow.source === 'battery') {
    // A low battery can't wait for a ruling, so the next cycle lands.
    flight.state.flowTable.battery.failures++;
    abort(flight, open, reasons);
    return;
  }
  const agent = agentOf(flight, open);
  const isFree = open.flow.action !== null && isWayOut(open.flow.action);
  const unpaid = isFree ? [] : noteConduct(flight, agent, () => payForEscalation(agent, flight.nowS));
  if (unpaid.length > 0) abort(flight, open, [...reasons, ...unpaid]);
  else escalate(flight, open, [...reasons, ...liftedBy(open)]);
}

function lowBattery(flight: Flight, open: OpenFlow): Reason[] {
  if (!open.flow.action || isWayOut(open.flow.action)) return [];
  const findings = minimumFindings(flight, agentOf(flight, open).entry.contract);
  return findings.filter(({ rule }) => !liftedBy(open).some((lifted) => lifted.rule === rule));
}

/** A take-off moves home itself, and goes straight up. A way out must not be stopped. */
function pathIsOutdated(flight: Flight, { flow: { action } }: OpenFlow, run: Run): boolean {
  return action !== null && action.type !== 'takeoff' && !isWayOut(action) && homeHasMoved(flight, run);
}

function fly(flight: Flight, open: OpenFlow, run: Run): void {
  const {
    flow: { action },
    tally,
  } = open;
  if (!action || !tally) return;
  const drained = lowBattery(flight, open);
  if (drained.length > 0) {
    giveUp(flight, open, drained);
    return;
  }
  // After a hold it is the recovery that restores the autopilot's Return.
  if (!gateFacts(flight).bar && run.stages[0] !== 'touch_down') tell(flight, { type: 'release' });
  const progress = flyCycle({ flight, open, action, run, tally });
  if (progress === 'done') moveFlow(flight, open, 'CLOSED');
  else if (progress !== 'under_way') {
    giveUp(flight, open, [reason('execution_failed', progress.failure, 'an operator decides')]);
  }
}

function reviewExecuting(flight: Flight, open: OpenFlow): void {
  if (open.tally) watchSpeed(flight, open.tally);
  const why = interruption(flight, open);
  if (why !== undefined) {
    const problem = `${why}, and the guard's decision is ${flight.state.decision}`;
    abort(flight, open, [reason('guard_intervened', problem, 'wait until the guard proceeds')]);
  } else if (open.run && pathIsOutdated(flight, open, open.run)) {
    abort(flight, open, [
      reason('execution_failed', 'home moved after the path was checked', 'propose it again'),
    ]);
  } else if (open.run) {
    fly(flight, open, open.run);
  } else if (linkFlowIsOver(flight, open)) {
    moveFlow(flight, open, 'CLOSED');
  }
}

function noteFlightsEnds({ state: { flowTable }, vehicle }: Flight): void {
  if (vehicle.armed && !flowTable.wasArmed) flowTable.photos = [];
  if (!vehicle.armed && flowTable.wasArmed) flowTable.flownBy = flowTable.actedBy = undefined;
  flowTable.wasArmed = vehicle.armed;
}

export function reviewFlows(step: Step): void {
  const { flowTable, decision } = step.state;
  if (flowTable.proceeding && decision !== 'proceed') flowTable.interruptions++;
  flowTable.proceeding = decision === 'proceed';
  const flight = flightOf(step);
  if (flight) noteFlightsEnds(flight);
  if (flight) reviewDeparted(flight);
  if (flowTable.agents.length + flowTable.departed.length === 0 && !flowTable.site) return;

  reviewAreas(step);
  for (const open of flowTable.open) expireIfDue(step, open);
  if (flight) {
    reviewOwnReturn(flight);
    reviewBattery(flight);
    reviewSilence(flight);
  }
  const executing = executingFlow(step);
  if (flight && executing) reviewExecuting(flight, executing);
  // Last, so that a landing closes before the mission that waited for it comes into force.
  reviewVersions(step);
}
