import { navigationState } from '../limits/navigation.js';
import { notify } from '../output/notices.js';
import { isCatchingUp, pickUpFlight, readMissionBack } from '../control/restart.js';
import { mayCommand } from '../output/wire.js';
import { unreadParameter } from '../vehicle/autopilot.js';
import { type Flight, flightOf, type Step } from '../step.js';

/** Long enough for a requested stream to arrive, so that a start in flight is no false hold. */
const STREAM_WAIT_S = 3;

/** In words short enough for a STATUSTEXT. */
function whatIsMissing(flight: Flight | undefined): string | undefined {
  if (!flight) return 'no autopilot heartbeat';
  const { state, vehicle, autopilot, nowS } = flight;
  if (!vehicle.identity.multicopter && mayCommand(flight)) return 'not a multicopter';
  const unread = unreadParameter(autopilot, vehicle.parameters);
  const canHold = autopilot.thrustModel(vehicle.parameters) !== undefined;
  // In flight a hold must not wait for the speeds. Only a contract needs them, and it waits by itself.
  if (unread && !(canHold && vehicle.armed)) return `reading ${unread}`;
  if (!canHold) return 'implausible hover thrust';
  if (!vehicle.attitude) return 'waiting for attitude';
  const mayWait = nowS - state.foundS < STREAM_WAIT_S;
  // Without it an armed vehicle counts as airborne, and its height keeps a hold from lifting it.
  if (!vehicle.landed && (mayWait || !vehicle.armed)) return 'waiting for landed state';
  if (!vehicle.estimator) return 'waiting for estimator';
  if (!vehicle.position && mayWait) return 'waiting for position';
  // Only a contract needs home, and a hold must not wait for it.
  const needsHome = state.flowTable.agents.length > 0 && (state.level === 'known' || !vehicle.armed);
  if (needsHome && mayWait && !navigationState(flight)) return 'waiting for home';
  return mayWait && isCatchingUp(flight) ? 'catching up on the flight' : undefined;
}

/** Once the guard is ready, missing telemetry is a fault for the level to judge. */
export function reviewReadiness(step: Step): void {
  const { state } = step;
  if (state.notReady === undefined) return;
  const flight = flightOf(step);
  if (flight) readMissionBack(flight);
  const missing = whatIsMissing(flight);
  if (missing === state.notReady) return;
  state.notReady = missing;
  if (missing !== undefined) {
    notify(step, 'info', 'not_ready', `the agent's motion waits: ${missing}`);
  } else if (flight) {
    notify(step, 'info', 'ready', 'ready');
    state.readyS = step.nowS;
    pickUpFlight(flight);
  }
}
