import { CMD, RESULT } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { type Request, requestIn, targetSystemOf } from '../mavlink/request.js';
import { claimForOperator, handBack } from '../authority.js';
import { newIntervention } from '../intervention.js';
import { kill } from '../latch.js';
import { announce } from '../output/notices.js';
import { acknowledge, replyAddress } from '../output/replies.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { noteRateRequest } from '../upkeep/requests.js';
import { route } from '../output/wire.js';

const CONTINUE = 1;

export function resume(flight: Flight): void {
  const { state, vehicle, autopilot } = flight;
  if (state.killedS !== undefined)
    announce(flight, 'info', 'kill_cleared', 'kill cleared; an operator sent Resume');
  state.killedS = undefined;
  if (!vehicle.armed) return;
  const interrupted = state.latch && state.intervention && newIntervention(flight);
  handBack(flight);
  // From the fallback's brake or descent the next cycle recovers, or holds again. Land or Return goes on.
  const kind = autopilot.modeKind(vehicle.mode);
  if (interrupted && (kind === 'brake' || kind === 'setpoint')) state.intervention = interrupted;
}

/** Kill and Resume, addressed to the guard's own component. */
function obey(flight: Flight, link: string, request: Request): void {
  const isResume = request.command?.id === CMD.DO_PAUSE_CONTINUE && request.command.params[0] === CONTINUE;
  if (isResume) resume(flight);
  else if (request.act === 'kill') kill(flight, `by ${link}`);
  const result = isResume || request.act === 'kill' ? RESULT.ACCEPTED : RESULT.UNSUPPORTED;
  acknowledge(flight, replyAddress(flight, link, request), result);
}

function notePassed(flight: Flight, link: string, request: Request): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const { act, command, frame } = request;
  if (request.class === 'stream_rate') noteRateRequest(flight, request);
  if (act === 'kill') kill(flight, `by ${link}`);
  if (!vehicle.armed) {
    if (act === 'arm') state.authority.arming = { byAgent: false, atS: nowS };
    return;
  }

  const modeAsked = autopilot.modeAskedBy(request);
  const steers = act === 'setpoint' || act === 'goto' || act === 'sticks';
  if (modeAsked !== undefined && !steers && autopilot.modeKind(modeAsked) === 'setpoint') {
    state.authority.operatorSteeredS = -Infinity;
    // Otherwise the hand-back waits until the vehicle is seen in that mode.
    if (modeAsked === vehicle.mode) handBack(flight);
  } else if (modeAsked !== undefined || steers) {
    if (steers) state.authority.operatorSteeredS = nowS;
    if (command?.id === CMD.DO_PAUSE_CONTINUE) state.paused = command.params[0] !== CONTINUE;
    const fromAgent = state.authority.holder === 'agent' || state.authority.bySticksAlone;
    claimForOperator(flight, command?.id ?? frame.messageId, modeAsked);
    state.authority.bySticksAlone = fromAgent && act === 'sticks';
  }
}

/** An operator's frame always reaches whom it is addressed to. */
export function fromOperator(step: Step, link: string, frame: Frame): void {
  const request = requestIn(frame, { messages: {}, commands: {} });
  const flight = flightOf(step);
  const forVehicle =
    flight !== undefined && [0, flight.vehicle.identity.systemId].includes(targetSystemOf(frame));
  if (forVehicle && request.command?.targetComponent === step.config.component_id) {
    route(step, { link, to: [], verdict: 'consumed', bytes: frame.bytes });
    obey(flight, link, request);
    return;
  }
  route(step, { link, to: [...step.links.autopilot], verdict: 'passed', bytes: frame.bytes });
  if (forVehicle) notePassed(flight, link, request);
}
