// A guard that starts again: what the last run knew, and whether that is still true.
import { length } from '../../geometry/vector.js';
import type { Memory, PersistedState } from '../../schema/host.js';
import { beginDownload } from '../contracts/mission-download.js';
import { restoreAim, storedAim } from '../contracts/stored-aim.js';
import { showsAtOnce } from '../detection/predictions.js';
import { announce, notify } from '../output/notices.js';
import type { GuardState, PendingRestart } from '../state.js';
import type { Flight, Step } from '../step.js';
import { inWords } from '../supervisor/signals.js';
import { LATCH_CAUSES, type LatchCause, latchOf } from '../supervisor/state.js';
import type { Supervisor } from '../supervisor/supervisor.js';
import {
  endingOf,
  holderOf,
  holdUnderWay,
  isInOurCare,
  isInterrupted,
  isKilled,
  latchCauseOf,
  WAYS_TO_END_A_KILL,
  WAYS_TO_END_A_LATCH,
} from '../supervisor/view.js';
import type { Autopilot } from '../vehicle/autopilot.js';
import { AUTOPILOTS } from '../vehicle/identity.js';
import { fresh, isOnGround } from '../vehicle/state.js';
import { agentIsSilent } from './facts.js';
import { startOver, tell } from './tell.js';

/** In a longer absence the vehicle may have landed and taken off again. */
const MAX_ABSENCE_S = 60;
/** Two clocks that ran side by side agree this well. The share is for a simulator that lags. */
const [CLOCK_SLACK_S, CLOCK_SLACK_SHARE] = [5, 0.05];
const MOVING_MPS = 1;

type RememberedFlight = NonNullable<Memory['flight']>;

/** One digit for each of the pilot's switches. */
const positionsOf = ({ modes }: Supervisor) =>
  modes.switches.settled?.map(({ position }) => position).join('');

/** A setpoint mode is left out, since each setpoint of an operator's asks for it. */
const operatorsRequest = ({ modes }: Supervisor, autopilot: Autopilot) =>
  modes.pending.findLast(
    ({ by, mode }) => by.startsWith('operator') && autopilot.modeKind(mode) !== 'setpoint',
  )?.mode;

function storedCause({ killed, latch, flight }: Memory): LatchCause | undefined {
  if (killed) return flight ? 'kill_interrupted' : 'killed';
  const cause = latch ?? flight?.latch?.cause;
  return cause === undefined ? undefined : (LATCH_CAUSES.find((each) => each === cause) ?? 'guard_stopping');
}

/** Undefined while this run knows no better than the last one did. */
export function memoryOf(
  { vehicle, supervisor, detector, persisted, raw, awaited, flowTable }: GuardState,
  nowS: number,
): Memory | undefined {
  const { state, modes } = supervisor;
  const latch = latchOf(state);
  const { stoppedBy, flownBy } = flowTable;
  const stopped_by = stoppedBy.length > 0 ? stoppedBy : undefined;
  const bars = { killed: isKilled(supervisor), latch: latchCauseOf(supervisor), stopped_by };
  if (persisted) {
    const { memory } = persisted;
    if (latch?.cause === storedCause(memory) && stopped_by?.length === memory.stopped_by?.length)
      return undefined;
    return { ...memory, ...bars, flight: memory.flight && { ...memory.flight, latch: null } };
  }
  if (!vehicle || (vehicle.armed && !vehicle.attitude)) return undefined;
  const { bootS, atS } = vehicle.attitude ?? { bootS: 0, atS: 0 };
  const sinceBootS = Math.round(Math.max(0, bootS - atS + (latch?.sinceS ?? 0)) * 1e3) / 1e3;
  const flight: RememberedFlight = {
    mode: vehicle.mode,
    holder: holderOf(supervisor),
    agent_has_flown: modes.agentHasFlown,
    resume_mode: 'hold' in state ? state.hold.resumeMode : null,
    latch: latch
      ? { cause: latch.cause, fallback: endingOf(supervisor) ?? 'brake', since_boot_s: sinceBootS }
      : null,
    hold: latch ? undefined : holdUnderWay(supervisor)?.cause,
    aim: storedAim(raw),
    flown_by: flownBy,
    uses_gps: detector.gpsUse.state === 'in_use',
    switches: positionsOf(supervisor),
    operator_asked: operatorsRequest(supervisor, AUTOPILOTS[vehicle.identity.autopilot]),
  };
  return {
    autopilot: vehicle.identity.autopilot,
    system_id: vehicle.identity.systemId,
    awaited_system_id: awaited?.systemId,
    // The autopilot's clock runs on while it is not heard. This errs low, as the next run needs it to.
    autopilot_boot_s: bootS + (vehicle.armed ? Math.max(0, Math.floor(nowS - atS) - 1) : 0),
    ...bars,
    flight: vehicle.armed ? flight : null,
  };
}

function keepLatch(step: Step, cause: LatchCause, ways: string): void {
  startOver(step, { cause, sinceS: -Infinity });
  notify(step, 'warning', 'latch_kept', `agents are still barred, ${inWords(cause)}; ${ways}`);
}

/** A latch comes back at once, whatever vehicle is then found, and however much later. */
export function takePersisted(step: Step, persisted: PersistedState): void {
  step.state.persisted = { ...persisted, atS: step.nowS };
  step.state.awaited = { systemId: persisted.memory.awaited_system_id ?? persisted.memory.system_id };
  step.state.flowTable.stoppedBy = persisted.memory.stopped_by ?? [];
  const cause = storedCause(persisted.memory);
  if (cause) keepLatch(step, cause, persisted.memory.killed ? WAYS_TO_END_A_KILL : WAYS_TO_END_A_LATCH);
}

export function takeLostState(step: Step): void {
  keepLatch(step, 'state_unreadable', WAYS_TO_END_A_LATCH);
}

/** How long ago the memory was made, or NaN if it is of another vehicle or an earlier power-up. */
function absenceS({ vehicle }: Flight, { memory, age_s, atS }: PendingRestart): number {
  const { autopilot, systemId } = vehicle.identity;
  const byAutopilotS = (vehicle.attitude?.bootS ?? NaN) - memory.autopilot_boot_s;
  if (autopilot !== memory.autopilot || systemId !== memory.system_id || !(byAutopilotS >= 0)) return NaN;
  if (age_s === null) return byAutopilotS <= MAX_ABSENCE_S ? byAutopilotS : NaN;
  // As of the sample, which a stall may have left far behind.
  const disagreementS = Math.abs(byAutopilotS - (age_s + (vehicle.attitude?.atS ?? NaN) - atS));
  return disagreementS <= CLOCK_SLACK_S + CLOCK_SLACK_SHARE * byAutopilotS ? byAutopilotS : NaN;
}

/** What the last run knew, if this is the flight that it was guarding. */
export function rememberedFlight(flight: Flight): RememberedFlight | undefined {
  const { persisted } = flight.state;
  const isSame = persisted && flight.vehicle.armed && absenceS(flight, persisted) <= MAX_ABSENCE_S;
  return isSame ? (persisted.memory.flight ?? undefined) : undefined;
}

/** Call each cycle until the guard is ready, so that a mission's corners are known when the watch begins. */
export function readMissionBack(flight: Flight): void {
  const { download, mission } = flight.state.raw;
  if (!download && !mission && rememberedFlight(flight)?.aim?.task === 'mission') beginDownload(flight);
}

/** Whether it is too soon to tell if the fault is gone, or if the pilot has moved a switch. */
export function isCatchingUp(flight: Flight): boolean {
  const { state, vehicle, autopilot, config } = flight;
  const past = rememberedFlight(flight);
  if (!past) return false;
  // In a setpoint mode no switch has taken the vehicle, and a hold must not wait.
  const mayBePilots = past.switches !== undefined && autopilot.modeKind(vehicle.mode) !== 'setpoint';
  if (mayBePilots && !positionsOf(state.supervisor)?.length) return true;
  const isUnproven =
    state.detector.history.length < config.baud.min_outcomes || (past.uses_gps && !vehicle.hasFix);
  return state.level === 'known' && isUnproven === true;
}

/** Whether the mode answers an operator's request to the last run. Where there is a radio, it may be a pilot's. */
function isOperatorsMode({ vehicle, autopilot }: Flight, past: RememberedFlight): boolean {
  const { mode, failsafe, radio } = vehicle;
  const hasRadio = past.switches !== undefined || radio.heardS > -Infinity;
  // A request for the mode in force may have been refused, or overruled by Resume.
  const isAnswer = mode === past.operator_asked && (past.holder === 'operator' || mode !== past.mode);
  return isAnswer && !hasRadio && !failsafe && autopilot.modeKind(mode) !== 'manual';
}

function holderSince(
  flight: Flight,
  past: RememberedFlight,
): Exclude<RememberedFlight['holder'], 'nobody'> | undefined {
  const { state, vehicle, autopilot } = flight;
  const [took, takes] = [past.mode, vehicle.mode].map((mode) => autopilot.modeKind(mode) === 'setpoint');
  if (past.holder === 'nobody') return undefined;
  // A setpoint mode that is found, and was not seen to be chosen, ends no latch.
  if (takes && !took) return past.holder === 'agent' && !past.latch ? 'agent' : undefined;
  if (takes) return past.holder;
  if (isOperatorsMode(flight, past)) return 'operator';
  const [before = '', now = ''] = [past.switches, positionsOf(state.supervisor)];
  const hasSwitched = !before.startsWith(now) && !now.startsWith(before);
  // A pilot may have left the remembered mode, and this run may have seen it chosen again.
  const isUntouched = vehicle.mode === past.mode && !hasSwitched && !state.supervisor.modes.change;
  return isUntouched ? past.holder : undefined;
}

function recall(flight: Flight, past: RememberedFlight): void {
  const { state, vehicle, nowS } = flight;
  announce(flight, 'warning', 'restarted_in_flight', 'restarted in flight; guarding resumes');
  state.flowTable.flownBy = past.flown_by;
  const holder = holderSince(flight, past);
  const latch = latchOf(state.supervisor.state) && past.latch;
  const sinceS = latch ? nowS - ((vehicle.attitude?.bootS ?? NaN) - latch.since_boot_s) : nowS;
  tell(flight, {
    type: 'recalled',
    holder,
    agentHasFlown: past.agent_has_flown,
    resumeMode: past.resume_mode ?? undefined,
    latched: latch ? { fallback: latch.fallback, sinceS } : undefined,
    // The evidence against a slow fault died with the last run, so nothing could show that it has passed.
    lostEvidence: past.hold !== undefined && !showsAtOnce(past.hold),
  });
  const isStillWanted = past.aim?.task !== 'setpoints' || !agentIsSilent(flight);
  if (past.aim && holder === 'agent' && isStillWanted) restoreAim(flight, past.aim);
}

/** Nobody knows what this vehicle was last told, and ArduCopter would follow that for ever. */
function stopCoast(flight: Flight): void {
  const { state, vehicle, autopilot, nowS } = flight;
  if (
    state.raw.aim ||
    !isInOurCare(flight) ||
    isInterrupted(state.supervisor) ||
    autopilot.modeKind(vehicle.mode) !== 'setpoint'
  )
    return;
  const velocityNedMps = fresh(vehicle.position, nowS)?.velocityNedMps;
  if (!velocityNedMps || !(length(velocityNedMps) > MOVING_MPS)) return;
  if (!agentIsSilent(flight) && state.startLacks === undefined) return;
  announce(flight, 'warning', 'found_coasting', 'stopping a vehicle found coasting');
  tell(flight, { type: 'recalled', holder: 'agent', resumeMode: vehicle.mode });
}

/** As at a first start, a setpoint mode is taken for the agent's. That agent is barred, so the guard stops the vehicle. */
function recallNothing(flight: Flight): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const isLost = latchCauseOf(state.supervisor) === 'state_unreadable';
  if (isLost && !isOnGround(vehicle) && autopilot.modeKind(vehicle.mode) === 'setpoint')
    tell(flight, {
      type: 'recalled',
      holder: 'agent',
      resumeMode: undefined,
      latched: { fallback: 'brake', sinceS: nowS },
    });
}

/** Call in the cycle in which the guard becomes ready, before it decides. */
export function pickUpFlight(flight: Flight): void {
  const past = rememberedFlight(flight);
  flight.state.persisted = undefined;
  if (past) recall(flight, past);
  else recallNothing(flight);
  stopCoast(flight);
}
