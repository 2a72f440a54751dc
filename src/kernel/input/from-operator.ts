import type { Frame } from '../mavlink/frame.js';
import { tell } from '../control/tell.js';
import { takeOrder } from '../flows/orders.js';
import { descentFacts } from '../hold/landings.js';
import { CMD, RESULT } from '../mavlink/dialect.js';
import { type Request, requestIn } from '../mavlink/request.js';
import { acknowledge, replyAddress } from '../output/replies.js';
import { isEcho, linksAddressedBy, noteOperatorsFile } from '../output/routing.js';
import { mayCommand, route } from '../output/wire.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { hasLeftItToLand, isInOurCare } from '../supervisor/view.js';
import { noteRateRequest } from '../upkeep/requests.js';
import { isBlind } from '../vehicle/state.js';

const CONTINUE = 1;

/** Kill and Resume, addressed to the guard's own component. */
function obey(flight: Flight, link: string, request: Request): void {
  const isResume = request.command?.id === CMD.DO_PAUSE_CONTINUE && request.command.params[0] === CONTINUE;
  const reply = replyAddress(flight, link, request);
  if (isResume || request.act === 'kill')
    takeOrder(flight, link, { command: isResume ? 'resume' : 'kill' }, reply);
  else acknowledge(flight, reply, RESULT.UNSUPPORTED);
}

function noteSteering(flight: Flight, request: Request): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const { act } = request;
  const command = request.command?.id ?? request.frame.messageId;
  const mode = autopilot.modeAskedBy(request);
  const steers = act === 'setpoint' || act === 'goto' || act === 'sticks';
  if (mode !== undefined)
    tell(flight, { type: 'mode_requested', mode, command, by: steers ? 'operator_target' : 'operator' });
  // A ground station's "fly here" may enter Guided on another link.
  if (mode === undefined && steers && act !== 'sticks')
    tell(flight, {
      type: 'mode_requested',
      mode: autopilot.holdModes[0].mode,
      command,
      by: 'operator_target',
    });
  if (!vehicle.armed) return;

  if (mode !== undefined && !steers && autopilot.modeKind(mode) === 'setpoint') {
    // Otherwise the hand-back waits until the vehicle is seen in that mode.
    if (mode === vehicle.mode && !isBlind(vehicle, nowS))
      tell(flight, { type: 'handed_back', atS: nowS, changedMode: false, endsNoLatch: true });
  } else if (mode !== undefined || steers) {
    if (request.command?.id === CMD.DO_PAUSE_CONTINUE) state.paused = request.command.params[0] !== CONTINUE;
    tell(flight, {
      type: 'operator_steers',
      by: act === 'setpoint' || act === 'sticks' ? act : { command, mode },
    });
  }
}

/** The autopilot's Land would fall on a frozen receiver, so the guard takes a request for it as its own order. */
function isLandThatWouldFall(flight: Flight, request: Request): boolean {
  const mode = flight.autopilot.modeAskedBy(request);
  if (mode === undefined || flight.autopilot.modeKind(mode) !== 'land' || !mayCommand(flight)) return false;
  const { state, vehicle, nowS } = flight;
  const canFly =
    isInOurCare(flight) && !state.stopping && state.notReady === undefined && !isBlind(vehicle, nowS);
  return canFly && !hasLeftItToLand(state.supervisor) && descentFacts(flight).isNeeded;
}

/** An operator's frame reaches whom it is addressed to, but for that Land. */
export function fromOperator(step: Step, link: string, frame: Frame): void {
  const request = requestIn(frame);
  const found = flightOf(step);
  const flight =
    found && [0, found.vehicle.identity.systemId].includes(request.targetSystem) ? found : undefined;
  if (flight && request.command?.targetComponent === step.config.component_id) {
    route(step, { link, to: [], verdict: 'consumed', bytes: frame.bytes });
    obey(flight, link, request);
    return;
  }
  if (flight && isLandThatWouldFall(flight, request)) {
    route(step, { link, to: [], verdict: 'consumed', reason: 'guard_flies_the_landing', bytes: frame.bytes });
    takeOrder(flight, link, { command: 'land' }, replyAddress(flight, link, request));
    return;
  }
  if (isEcho(step, frame)) {
    route(step, { link, to: [], verdict: 'consumed', reason: 'echo', bytes: frame.bytes });
    return;
  }
  const { to, isForAutopilot } = linksAddressedBy(step, frame);
  route(step, { link, to, verdict: 'passed', bytes: frame.bytes }, isForAutopilot ? request : undefined);
  if (isForAutopilot) noteOperatorsFile(step, frame);
  if (!flight || !isForAutopilot) return;
  if (request.class === 'stream_rate') noteRateRequest(flight, request);
  if (request.act === 'kill') tell(flight, { type: 'kill', operator: link });
  if (request.act === 'arm' && !flight.vehicle.armed)
    tell(flight, { type: 'arming_requested', byAgent: false });
  noteSteering(flight, request);
}
