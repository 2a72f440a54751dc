// The guard is about to end, by a signal or by a bug. It leaves the vehicle in a mode that needs no guard.
import { length } from '../geometry/vector.js';
import { isOnGround } from './vehicle/state.js';
import { isLanding } from './authority.js';
import { executingFlow } from './flows/table.js';
import { firstFallback } from './latch.js';
import { fallbackMode, hasFailed, isIn, requestMode } from './mode-change.js';
import { announce } from './output/notices.js';
import { parkVehicle } from './recovery.js';
import { mayBrake } from './hold/response.js';
import { type Flight, flightOf, type Step } from './step.js';
import { pollMode } from './upkeep/requests.js';

const MOVING_MPS = 1;

/** Whether the vehicle is the guard's to command: in the air, and not a human's or a failsafe's. */
function isInOurCare(flight: Flight): boolean {
  const { state, vehicle, config } = flight;
  return !config.monitor && state.authority.holder === 'agent' && !isOnGround(vehicle) && !isLanding(flight);
}

/** When setpoints end, PX4 starts its failsafe and ArduCopter times a velocity out. Nothing ends the rest. */
function wouldFlyOn({ state, vehicle, autopilot }: Flight): boolean {
  if (autopilot.needsSetpointsFirst || autopilot.modeKind(vehicle.mode) !== 'setpoint') return false;
  const { last } = state.steering;
  const speedMps = vehicle.position ? length(vehicle.position.velocityNedMps) : NaN;
  return last === 'attitude' || (last === 'other' && !(speedMps < MOVING_MPS));
}

/** From here on the gate is shut, and a hold latches at once. */
export function beginStopping(step: Step): void {
  const { state } = step;
  const flight = flightOf(step);
  state.stopping = true;
  if (!flight || isOnGround(flight.vehicle)) return;
  announce(flight, 'warning', 'stopping_in_flight', 'stopping in flight; the agent is cut off');
  if (!isInOurCare(flight) || state.notReady !== undefined) return;
  // A descent can't be finished, so the autopilot's Land takes over.
  if (state.latch?.descent) state.latch.descent.over = true;
  if (state.intervention || executingFlow(flight)?.run || wouldFlyOn(flight)) parkVehicle(flight);
}

/**
 * Stands in for a cycle that throws. It runs as little of the kernel as it can: it latches, and asks for
 * the fallback's mode until the vehicle is in it.
 */
export function failClosed(step: Step): void {
  const { state, nowS } = step;
  const flight = flightOf(step);
  if (!state.failed) announce(step, 'critical', 'failing_closed', 'internal error, stopping; take over');
  state.failed = state.stopping = true;
  if (!flight || !isInOurCare(flight)) return;

  state.ending = undefined;
  const latch = (state.latch ??= { cause: 'internal_error', sinceS: nowS, fallback: firstFallback(flight) });
  if (!mayBrake(flight) || hasFailed(flight, fallbackMode(flight, latch.fallback))) latch.fallback = 'land';
  requestMode(flight, fallbackMode(flight, latch.fallback));
  pollMode(flight);
}

/** Whether the guard can end now, and leave nothing half done. */
export function isSettled(step: Step): boolean {
  const flight = flightOf(step);
  if (!flight || step.config.monitor) return true;
  const { state, vehicle } = flight;
  if (state.killedS !== undefined) return !vehicle.armed;
  if (!isInOurCare(flight)) return true;
  if (state.ending) return isIn(flight, fallbackMode(flight, state.ending.mode));
  if (state.latch) return isIn(flight, fallbackMode(flight, state.latch.fallback));
  if (!state.intervention) return true;
  return state.intervention.phase === 'parked' && isIn(flight, fallbackMode(flight, 'brake'));
}
