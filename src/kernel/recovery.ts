// Giving the vehicle back to the agent once the state can be trusted again.
import type { Request } from './mavlink/request.js';
import type { NamedMode } from './vehicle/autopilot.js';
import { isOnGround } from './vehicle/state.js';
import { isLanding } from './authority.js';
import { type Intervention, newIntervention } from './intervention.js';
import { fallbackMode, hasFailed, isIn } from './mode-change.js';
import { announce } from './output/notices.js';
import type { Order } from './order.js';
import type { Flight } from './step.js';

const MAX_STOP_S = 2;
const AGENT_SILENCE_S = 1;
const PROCEED: Order = { kind: 'proceed', reason: 'overall_known' };

const restore = ({ resumeMode }: Intervention): NamedMode => ({ request: 'restore', mode: resumeMode });

function enter(flight: Flight, intervention: Intervention, phase: Intervention['phase']): void {
  intervention.phase = phase;
  intervention.sinceS = flight.nowS;
}

function finish({ state }: Flight): Order {
  state.intervention = state.modeChange = undefined;
  return PROCEED;
}

/** Zero velocity until the vehicle leaves its setpoint mode, so that it is never left coasting. */
function stopUntil(flight: Flight, mode: NamedMode): Order {
  const coasting = flight.autopilot.modeKind(flight.vehicle.mode) === 'setpoint' && !isIn(flight, mode);
  return { ...PROCEED, mode, command: coasting ? { type: 'stop' } : undefined };
}

function park(flight: Flight, intervention: Intervention, code: string, message: string): Order {
  announce(flight, 'warning', code, message);
  enter(flight, intervention, 'parked');
  return stopUntil(flight, fallbackMode(flight, 'brake'));
}

function recoveringOrder(flight: Flight, intervention: Intervention): Order {
  const { state, autopilot, nowS } = flight;
  const mode = restore(intervention);
  const needsSetpoints = autopilot.modeKind(mode.mode) === 'setpoint';
  if (isIn(flight, mode) && (intervention.agentSpoke || !needsSetpoints)) return finish(flight);

  // The brake is asked for a little early, so that the stop is over within its limit.
  const overdue = nowS - intervention.sinceS >= MAX_STOP_S - 0.3;
  if (hasFailed(flight, mode) || (overdue && !isIn(flight, mode))) {
    return park(
      flight,
      intervention,
      'restore_failed',
      `braking; ${autopilot.modeName(mode.mode)} was not restored`,
    );
  }
  if (!needsSetpoints) return stopUntil(flight, mode);

  const braked = isIn(flight, fallbackMode(flight, 'brake'));
  if (overdue || (braked && nowS - state.agentSetpointS > AGENT_SILENCE_S)) {
    return park(
      flight,
      intervention,
      'agent_silent',
      'braking, the agent is silent; its next setpoint resumes',
    );
  }
  return { ...PROCEED, mode, command: intervention.agentSpoke ? undefined : { type: 'stop' } };
}

/** Stops a vehicle that an agent is flying, from the next cycle on. An agent's next setpoint resumes. */
export function parkVehicle(flight: Flight): void {
  const { state, vehicle } = flight;
  const isGuarded = state.latch !== undefined || state.intervention?.phase === 'holding';
  if (isGuarded || state.authority.holder !== 'agent' || isOnGround(vehicle)) return;
  if (state.intervention?.phase === 'parked') return;
  state.intervention = { ...newIntervention(flight), phase: 'parked' };
  state.modeChange = undefined;
}

/** Call under `proceed`, when the guard itself has somewhere to fly. */
export function endRecovery(flight: Flight): void {
  if (flight.state.intervention) finish(flight);
}

/** The order for a cycle whose level is `known`. */
export function proceedOrder(flight: Flight): Order {
  const { state, vehicle } = flight;
  const { intervention } = state;
  if (!intervention) return PROCEED;
  if (intervention.phase === 'holding') {
    announce(flight, 'info', 'recovered', 'recovered; the agent may fly again');
    enter(flight, intervention, 'recovering');
  }
  if (isOnGround(vehicle) || isLanding(flight)) return finish(flight);
  if (intervention.phase === 'parked') return stopUntil(flight, fallbackMode(flight, 'brake'));
  return recoveringOrder(flight, intervention);
}

/**
 * Call as an agent's frame passes under `proceed`. Returns the mode that the frame needs, if the
 * guard parked the vehicle: an unchanged agent doesn't know that, and just sends its next target.
 */
export function agentResumes(
  flight: Flight,
  { act }: Request,
  modeAsked: number | undefined,
): NamedMode | undefined {
  const { intervention } = flight.state;
  if (!intervention) return undefined;
  const isTarget = act === 'setpoint' || act === 'goto';
  const takesSetpoints = (mode: number) => flight.autopilot.modeKind(mode) === 'setpoint';

  if (modeAsked !== undefined) {
    // Asking for a setpoint mode gives no target, so a stop that is under way goes on.
    if (isTarget || intervention.phase === 'parked' || !takesSetpoints(modeAsked)) finish(flight);
    else intervention.resumeMode = modeAsked;
    return undefined;
  }
  if (!isTarget || !takesSetpoints(intervention.resumeMode)) return undefined;
  intervention.agentSpoke = true;
  if (intervention.phase === 'parked') enter(flight, intervention, 'recovering');
  return restore(intervention);
}
