// A guard that starts in flight: what the last run knew, and whether that is still true.
import { length } from '../geometry/vector.js';
import type { Memory, PersistedState } from '../schema/host.js';
import { fresh, isOnGround } from './vehicle/state.js';
import { isLanding } from './authority.js';
import { newIntervention } from './intervention.js';
import { firstFallback, isLatchCause, kill, type Latch } from './latch.js';
import { announce, inWords, notify } from './output/notices.js';
import type { GuardState } from './state.js';
import type { Flight } from './step.js';

/** In a longer absence the vehicle may have landed and taken off again. */
const MAX_ABSENCE_S = 60;
/** Two clocks that ran side by side agree this well. The share is for a simulator that lags. */
const [CLOCK_SLACK_S, CLOCK_SLACK_SHARE] = [5, 0.05];
const MOVING_MPS = 1;
const AGENT_SILENCE_S = 1;

type RememberedFlight = NonNullable<Memory['flight']>;
export type PendingRestart = PersistedState & { atS: number };

/** Undefined while this run knows no better than the last one did. */
export function memoryOf(state: GuardState): Memory | undefined {
  const { vehicle, authority, latch, intervention } = state;
  if (!vehicle?.attitude || state.persisted) return undefined;
  const { bootS, atS } = vehicle.attitude;
  const flight = {
    mode: vehicle.mode,
    holder: authority.holder,
    agent_has_flown: authority.agentHasFlown,
    resume_mode: intervention?.resumeMode ?? null,
    latch: latch
      ? { cause: latch.cause, fallback: latch.fallback, since_boot_s: bootS - atS + latch.sinceS }
      : null,
  };
  return {
    autopilot: vehicle.identity.autopilot,
    system_id: vehicle.identity.systemId,
    autopilot_boot_s: bootS,
    killed: state.killedS !== undefined,
    flight: vehicle.armed ? flight : null,
  };
}

/** How long ago the memory was made, or NaN if it is of another vehicle or an earlier power-up. */
function absenceS({ vehicle, nowS }: Flight, { memory, age_s, atS }: PendingRestart): number {
  const { autopilot, systemId } = vehicle.identity;
  const byAutopilotS = (vehicle.attitude?.bootS ?? NaN) - memory.autopilot_boot_s;
  if (autopilot !== memory.autopilot || systemId !== memory.system_id || !(byAutopilotS >= 0)) return NaN;
  if (age_s === null) return byAutopilotS <= MAX_ABSENCE_S ? byAutopilotS : NaN;
  const disagreementS = Math.abs(byAutopilotS - (age_s + nowS - atS));
  return disagreementS <= CLOCK_SLACK_S + CLOCK_SLACK_SHARE * byAutopilotS ? byAutopilotS : NaN;
}

function keepLatch(flight: Flight, latch: Latch): void {
  flight.state.latch = latch;
  const message = `still latched, ${inWords(latch.cause)}; only a human can hand the vehicle back`;
  announce(flight, 'critical', 'latched', message);
}

function recallFlight(flight: Flight, past: RememberedFlight): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const { authority } = state;
  const [took, takes] = [past.mode, vehicle.mode].map((mode) => autopilot.modeKind(mode) === 'setpoint');
  authority.agentHasFlown ||= past.agent_has_flown;
  // Only a human puts a vehicle back into a setpoint mode, and that is a hand-back.
  if (takes && !took) return;

  const isUndisturbed = (takes || vehicle.mode === past.mode) && authority.holder !== 'operator';
  if (isUndisturbed && past.holder !== 'nobody') authority.holder = past.holder;
  if (authority.holder === 'agent' && past.resume_mode !== null && !state.intervention) {
    const phase = past.latch ? 'holding' : takes ? 'recovering' : 'parked';
    state.intervention = { ...newIntervention(flight), phase, resumeMode: past.resume_mode };
  }
  if (!past.latch || state.latch) return;
  const { cause, fallback, since_boot_s } = past.latch;
  const sinceS = nowS - ((vehicle.attitude?.bootS ?? NaN) - since_boot_s);
  keepLatch(flight, { cause: isLatchCause(cause) ? cause : 'guard_stopping', fallback, sinceS });
}

function recall(flight: Flight, persisted: PendingRestart): void {
  const { vehicle, nowS } = flight;
  const { memory } = persisted;
  const absentS = absenceS(flight, persisted);
  const isSameFlight = memory.flight !== null && vehicle.armed && absentS <= MAX_ABSENCE_S;
  const staysKilled = memory.killed && absentS >= 0 && isOnGround(vehicle);
  if (isSameFlight && memory.flight) {
    announce(flight, 'warning', 'restarted_in_flight', 'restarted in flight; guarding resumes');
    recallFlight(flight, memory.flight);
  }
  if (staysKilled) {
    kill(flight, 'before the restart');
  } else if (memory.killed && isSameFlight) {
    // A file must never stop the motors of a vehicle that is flying.
    keepLatch(flight, { cause: 'kill_interrupted', fallback: firstFallback(flight), sinceS: nowS });
  } else if (!isSameFlight && (memory.killed || memory.flight?.latch)) {
    notify(flight, 'info', 'memory_dropped', "the last run's latch or kill was for an earlier flight");
  }
}

/** Nobody knows what this vehicle was last told, and ArduCopter would follow that for ever. */
function stopCoast(flight: Flight): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const isAgents = state.authority.holder === 'agent' && autopilot.modeKind(vehicle.mode) === 'setpoint';
  if (!isAgents || state.intervention || state.latch || isOnGround(vehicle) || isLanding(flight)) return;
  const velocityNedMps = fresh(vehicle.position, nowS)?.velocityNedMps;
  const isMoving = velocityNedMps !== undefined && length(velocityNedMps) > MOVING_MPS;
  if (!isMoving || nowS - state.agentSetpointS <= AGENT_SILENCE_S) return;
  announce(flight, 'warning', 'found_coasting', 'stopping a vehicle found coasting');
  state.intervention = { ...newIntervention(flight), phase: 'recovering' };
}

/** Call in the cycle in which the guard becomes ready, before it decides. */
export function pickUpFlight(flight: Flight): void {
  const { state, vehicle } = flight;
  const { persisted } = state;
  state.persisted = undefined;
  if (persisted) recall(flight, persisted);
  if (state.authority.holder === 'pilot' && vehicle.failsafe) state.authority.holder = 'failsafe';
  stopCoast(flight);
}
