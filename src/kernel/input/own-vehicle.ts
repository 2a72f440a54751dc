// Which vehicle is ours, where a router carries several. Ours is silent while its battery is changed.
import { executingFlow } from '../flows/table.js';
import { decode } from '../mavlink/codec.js';
import { minimal } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { notify } from '../output/notices.js';
import { type Flight, flightOf, isDue, type Step } from '../step.js';
import { identify, type Identity } from '../vehicle/identity.js';
import { autopilotIsSilent, fresh } from '../vehicle/state.js';

/** Three heartbeats of the vehicle that the last run guarded. */
const AWAIT_S = 3;
/** If that was flying, as long as its flight could be picked up. */
const AWAIT_FLIGHT_S = 60;
const REPEAT_S = 30;

const isArmed = (heartbeat: Frame) =>
  (decode(minimal.Heartbeat, heartbeat).baseMode & minimal.MavModeFlag.SAFETY_ARMED) !== 0;

/** The computer may have moved to another vehicle, or its id may have changed. One that flies is somebody's. */
function mayStandIn({ state: { awaited, persisted }, nowS }: Step, heartbeat: Frame): boolean {
  if (!awaited) return true;
  const waitS = persisted?.memory.flight ? AWAIT_FLIGHT_S : AWAIT_S;
  return nowS - (awaited.otherHeardS ??= nowS) >= waitS && !isArmed(heartbeat);
}

function warnOfOther(step: Step, ours: number | undefined, { systemId }: Identity): void {
  if (ours === undefined || !isDue(step, 'other vehicle', REPEAT_S)) return;
  const message = `system ${systemId} is heard, but the guard waits for its own, ${ours}; to change over, set vehicle_system_id`;
  notify(step, 'warning', 'other_vehicle_ignored', message);
}

/** The vehicle that a frame announces, if it is ours and the guard does not hear it already. */
export function ownVehicleIn(step: Step, frame: Frame): Identity | undefined {
  const { state, config, nowS } = step;
  // A stand-in is ours for good once an agent has flown it.
  const isFlown = state.awaited && (state.flowTable.unboundMotionS > -Infinity || executingFlow(step));
  if (isFlown || config.vehicle_system_id !== undefined) state.awaited = undefined;
  const vehicle = flightOf(step)?.vehicle;
  const isAwaited = frame.systemId === state.awaited?.systemId;
  if (vehicle && !autopilotIsSilent(vehicle, nowS) && !isAwaited) return undefined;
  const identity = identify(frame);
  if (!identity) return undefined;
  const ours = config.vehicle_system_id ?? vehicle?.identity.systemId;
  if (isAwaited) state.awaited = undefined;
  if (isAwaited || (ours === undefined ? mayStandIn(step, frame) : identity.systemId === ours))
    return identity;
  if (config.vehicle_system_id === undefined) warnOfOther(step, ours ?? state.awaited?.systemId, identity);
  return undefined;
}

/**
 * For a vehicle that is heard again. A flight that an agent began as the link failed would pass for a pilot's, if
 * its requests were forgotten. An attitude that is fresh by the old clock rules out a restart.
 */
export function mayBeSameFlight(
  { state, vehicle, nowS }: Flight,
  heard: Identity,
  heartbeat: Frame,
): boolean {
  if (vehicle.identity.systemId !== heard.systemId) return false;
  if (vehicle.armed) return true;
  const { pending, arming } = state.supervisor.modes;
  const isUnanswered = pending.length > 0 || arming !== undefined;
  const hasArmed = isArmed(heartbeat) && fresh(vehicle.attitude, nowS) !== undefined;
  return vehicle.identity.autopilot === heard.autopilot && (isUnanswered || hasArmed);
}
