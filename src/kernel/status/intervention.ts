// Why the guard has stepped in, whether the vehicle follows it, and what comes next.
import type { GuardStatus } from '../../schema/views.js';
import { linkFacts } from '../control/tell.js';
import { hundredths } from '../flows/situation.js';
import { isObeyed } from '../hold/attitude-hold.js';
import { isSinking } from '../hold/landings.js';
import { holdTimeoutS, mayBrake, operatorWaitS } from '../hold/response.js';
import type { Flight } from '../step.js';
import { isHumansStop, latchOf } from '../supervisor/state.js';
import { holdUnderWay, isLatched } from '../supervisor/view.js';
import { settledS } from '../vehicle/link-clock.js';
import { hasParameters, isBlind, isOnGround } from '../vehicle/state.js';

type Intervention = NonNullable<GuardStatus['intervention']>;

/** A gust can hide for this long that the vehicle follows. */
const FOLLOWED_FOR_S = 1.5;

/** A hovering vehicle looks like one that holds, so it must also have heard the guard since the hold began. */
function takesSetpoints(flight: Flight): boolean {
  const { state, vehicle } = flight;
  const heardS = settledS(vehicle.clock, vehicle.attitude?.atS ?? -Infinity, hasParameters(vehicle));
  const hasHeard = heardS >= (holdUnderWay(state.supervisor)?.sinceS ?? Infinity);
  return hasHeard && linkFacts(flight).uplinkIsLive && isObeyed(flight);
}

function showsDecision(flight: Flight): boolean {
  const { state, vehicle, autopilot } = flight;
  const kind = autopilot.modeKind(vehicle.mode);
  const isSteered = kind === 'setpoint' && takesSetpoints(flight);
  switch (state.decision) {
    case 'hold':
      return (kind === 'brake' && linkFacts(flight).uplinkIsLive) || isSteered;
    case 'engage_land':
      return kind === 'land' || vehicle.landed?.state === 'landing' || (isSteered && isSinking(flight));
    case 'engage_rtl':
      return kind === 'return' || kind === 'land';
    default:
      return false;
  }
}

/** Whether telemetry shows the hold, the landing or the return that the guard has decided on. */
export function isFollowed({ state: { status, decision }, nowS }: Flight): boolean {
  return status.followed?.decision === decision && nowS - status.followed.atS < FOLLOWED_FOR_S;
}

function faultOf({ state, vehicle, nowS }: Flight): string | undefined {
  if (isOnGround(vehicle) || state.notReady !== undefined) return undefined;
  if (isBlind(vehicle, nowS)) return 'mode_unknown';
  if (state.level === 'known') return undefined;
  return state.levelReason === 'within_thresholds' ? state.detector.lastBad?.channel : state.levelReason;
}

const isUnderWay = ({ state: { supervisor } }: Flight) => !!holdUnderWay(supervisor) || isLatched(supervisor);

/** Call each cycle, after the decision. */
export function watchIntervention(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  const { status } = state;
  const isOver = state.level === 'known' && !isBlind(vehicle, nowS) && !isUnderWay(flight);
  status.cause = isOver ? undefined : (status.cause ?? faultOf(flight));
  if (!isBlind(vehicle, nowS) && showsDecision(flight))
    status.followed = { decision: state.decision, atS: nowS };
}

function stepAtLatch(flight: Flight): NonNullable<Intervention['next']>['step'] {
  const { fallback } = flight.config;
  if (fallback === 'kill') return 'kill';
  if (fallback === 'land' || !mayBrake(flight) || operatorWaitS(flight) === 0) return 'land';
  return fallback === 'rtl' ? 'return' : 'brake';
}

function nextStep(flight: Flight): Intervention['next'] {
  const { state, vehicle, nowS } = flight;
  const hold = holdUnderWay(state.supervisor);
  if (!hold || state.decision !== 'hold' || isBlind(vehicle, nowS)) return null;
  const latch = latchOf(state.supervisor.state);
  const dueS = latch ? latch.sinceS + operatorWaitS(flight) : hold.sinceS + holdTimeoutS(flight);
  if (isHumansStop(latch) || !Number.isFinite(dueS)) return null;
  return {
    step: latch ? 'land' : stepAtLatch(flight),
    in_s: hundredths(Math.max(0, dueS - nowS)),
    firm: !!latch || !state.status.hasJumped,
  };
}

export function interventionOf(flight: Flight): Intervention | null {
  const { cause = null } = flight.state.status;
  if (cause === null && !isUnderWay(flight)) return null;
  return { cause, followed: isFollowed(flight), next: nextStep(flight) };
}
