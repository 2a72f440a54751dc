// The guard is about to end, by a signal or by a bug. It leaves the vehicle in a mode that needs no guard.
import { length } from '../../geometry/vector.js';
import { executingFlow } from '../flows/table.js';
import { mayBrake } from '../hold/response.js';
import { announce } from '../output/notices.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { isInOurCare, isInterrupted } from '../supervisor/view.js';
import { pollMode, probeClock } from '../upkeep/requests.js';
import { isOnGround } from '../vehicle/state.js';
import { requestMode } from './actuation.js';
import { tell } from './tell.js';

const MOVING_MPS = 1;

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
  if (isInterrupted(state.supervisor) || executingFlow(flight)?.run || wouldFlyOn(flight))
    tell(flight, { type: 'park' });
}

/** Stands in for a cycle that throws, and runs as little of the kernel as it can. */
export function failClosed(step: Step): void {
  const { state } = step;
  const flight = flightOf(step);
  if (!state.failed) announce(step, 'critical', 'failing_closed', 'internal error, stopping; take over');
  state.failed = state.stopping = true;
  if (!flight) return;
  const mode = tell(flight, { type: 'failed', mayBrake: mayBrake(flight) })?.mode;
  if (!mode) return;
  requestMode(flight, mode);
  probeClock(flight);
  pollMode(flight);
}
