// What is remembered of an agent's or a flow's frame that reached the autopilot.
import { CMD, common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { isAddressedTo, type Request } from '../mavlink/request.js';
import type { Flight } from '../step.js';
import { noteRateRequest } from '../upkeep/requests.js';
import { tell } from './tell.js';

const STICKS = [common.ManualControl.MSG_ID, common.RcChannelsOverride.MSG_ID];

/** What an agent's frame does with the throttle stick, if the autopilot takes it. */
export function throttleIn(
  { state, vehicle, autopilot }: Flight,
  frame: Frame,
): 'held' | 'released' | undefined {
  if (!STICKS.includes(frame.messageId) || !isAddressedTo(frame, vehicle.identity)) return undefined;
  const { parameters, identity } = vehicle;
  return autopilot.sticks.throttleIn(frame, {
    parameters,
    systemId: identity.systemId,
    pulsesUs: state.pulsesUs,
  });
}

/** So that its effect is not taken for a pilot's. `mode` is the one that it asks for. */
export function notePassed(
  flight: Flight,
  request: Request,
  mode: number | undefined,
  takesOver = false,
): void {
  const { state, vehicle, nowS } = flight;
  const { command, frame } = request;
  if (request.class === 'stream_rate') noteRateRequest(flight, request);
  if (request.act === 'arm' && !vehicle.armed) tell(flight, { type: 'arming_requested', byAgent: true });
  const throttle = throttleIn(flight, frame);
  if (throttle) state.agentSticksS = throttle === 'held' ? nowS : -Infinity;
  if (command?.id === CMD.DO_PAUSE_CONTINUE) state.paused = command.params[0] === 0;
  if (command?.id === CMD.NAV_TAKEOFF) {
    vehicle.takeoffAmslM = Number.isFinite(command.params[6]) ? command.params[6] : undefined;
  }
  if (mode === undefined) return;
  const by = takesOver ? 'agent_taking_over' : 'agent';
  tell(flight, { type: 'mode_requested', mode, by, command: command?.id ?? frame.messageId });
}
