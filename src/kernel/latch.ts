// A latch keeps the agent out until a human hands the vehicle back, or it lands and disarms.
import type { RawAssessment } from '../schema/records.js';
import { isOnGround } from './vehicle/state.js';
import { failsafeIsNew, isLanding } from './authority.js';
import { beginDescent, type Descent, descentOrder } from './hold/descent.js';
import { endingOrder } from './ending.js';
import {
  brakeOrder,
  type Intervention,
  isDisobeyed,
  isTooLowToHold,
  newIntervention,
} from './intervention.js';
import { fallbackMode, hasFailed } from './mode-change.js';
import { announce, inWords } from './output/notices.js';
import type { Order } from './order.js';
import { mayBrake, holdTimeoutS, responseTo } from './hold/response.js';
import type { Flight, Step } from './step.js';
import { catchOrder } from './hold/stepped-landing.js';

const MAX_ATTITUDE_AGE_S = 2;
const MAX_RECENT_HOLDS = 2;

interface Situation extends Flight {
  raw: RawAssessment;
  /** The hold, while the level is not `known`. */
  hold: Intervention | undefined;
}

const brakeFailed = (flight: Flight) => hasFailed(flight, fallbackMode(flight, 'brake'));

/** The first that is true latches. */
const CONDITIONS = {
  // A level vehicle skims the ground. The landing that this starts must not be interrupted by a recovery.
  too_low_to_hold: (now: Situation) =>
    now.hold !== undefined && isTooLowToHold(now) && (!mayBrake(now) || brakeFailed(now)),

  guard_stopping: ({ hold, state }: Situation) => hold !== undefined && state.stopping,

  failsafe_in_setpoint_mode: (now: Situation) =>
    failsafeIsNew(now) && now.autopilot.modeKind(now.vehicle.mode) === 'setpoint',

  attitude_stale: ({ raw }: Situation) => !((raw.inputs.attitude_age_s ?? NaN) < MAX_ATTITUDE_AGE_S),

  hold_had_no_effect: (now: Situation) => now.hold !== undefined && isDisobeyed(now, now.hold),

  brake_refused: (now: Situation) => now.state.intervention?.phase === 'parked' && brakeFailed(now),

  third_hold_in_a_minute: ({ hold, state }: Situation) =>
    hold !== undefined && state.recentHoldsS.length > MAX_RECENT_HOLDS,

  // Bad outcomes that have stopped but are still in the window do not count.
  fault_persists: (now: Situation) => {
    const { hold, state, raw, nowS } = now;
    const faultS = raw.overall_level === 'known' ? (state.detector.lastBad?.atS ?? -Infinity) : nowS;
    return hold !== undefined && faultS - hold.sinceS >= holdTimeoutS(now);
  },
};

const OTHER_CAUSES = ['operator_stop', 'operator_land', 'internal_error', 'kill_interrupted'] as const;

export interface Latch {
  cause: keyof typeof CONDITIONS | (typeof OTHER_CAUSES)[number];
  sinceS: number;
  /** It only ever changes to `land`. */
  fallback: 'brake' | 'return' | 'land';
  /** Set if the guard flies the landing itself. */
  descent?: Descent;
}

const FIRST_FALLBACK = { auto: 'brake', brake: 'brake', rtl: 'return', land: 'land', kill: 'land' } as const;

export const firstFallback = ({ config }: Step): Latch['fallback'] => FIRST_FALLBACK[config.fallback];

export function isLatchCause(cause: string): cause is Latch['cause'] {
  return Object.hasOwn(CONDITIONS, cause) || OTHER_CAUSES.some((each) => each === cause);
}

export function kill(step: Step, cause: string): void {
  if (step.state.killedS === undefined) {
    announce(
      step,
      'critical',
      'killed',
      `killed, ${cause}; arming is refused until an operator sends Resume`,
    );
  }
  step.state.killedS = step.nowS;
}

/** Call each cycle in which the agent has a vehicle that is in the air and not landing. */
export function reviewLatch(flight: Flight, raw: RawAssessment): void {
  const { state, config, nowS } = flight;
  const situation = { ...flight, raw, hold: state.level === 'known' ? undefined : state.intervention };
  const causes = Object.keys(CONDITIONS) as (keyof typeof CONDITIONS)[];
  const cause = causes.find((each) => CONDITIONS[each](situation));
  if (!cause) return;

  const fallback = cause === 'too_low_to_hold' ? 'land' : firstFallback(flight);
  state.latch = { cause, sinceS: nowS, fallback };
  if (state.intervention?.phase !== 'holding') state.intervention = newIntervention(flight);
  announce(
    flight,
    'critical',
    'latched',
    `latched, ${inWords(cause)}; only a human can hand the vehicle back`,
  );
  if (config.fallback === 'kill' && cause !== 'too_low_to_hold') kill(flight, 'as the fallback');
}

/** An operator's Stop waits for ever, unless the position cannot be trusted. */
export function latchByOrder(flight: Flight, command: 'stop' | 'land', operator: string): void {
  const { state, nowS } = flight;
  if (state.latch?.fallback === 'land') return;
  state.latch = {
    cause: `operator_${command}`,
    sinceS: nowS,
    fallback: command === 'stop' ? 'brake' : 'land',
  };
  state.ending = undefined;
  if (state.intervention?.phase !== 'holding') state.intervention = newIntervention(flight);
  announce(
    flight,
    'critical',
    'latched',
    `latched, ${command} by ${operator}; only a human can hand the vehicle back`,
  );
}

function mustLand(flight: Flight, latch: Latch): boolean {
  const { config, nowS } = flight;
  const waitS = responseTo(flight).wait * config.operator_wait_s;
  const waitedOut =
    config.fallback === 'auto' && latch.cause !== 'operator_stop' && nowS - latch.sinceS >= waitS;
  return waitedOut || !mayBrake(flight) || hasFailed(flight, fallbackMode(flight, latch.fallback));
}

export function fallbackOrder(flight: Flight, latch: Latch): Order {
  const { state, config } = flight;
  const reason = `latched_${latch.cause}`;
  const catching =
    state.intervention && !isOnGround(flight.vehicle) && catchOrder(flight, state.intervention, reason);
  if (catching) return catching;
  if (isLanding(flight)) return { kind: 'engage_land', reason };
  if (isOnGround(flight.vehicle)) {
    if (!latch.descent || latch.descent.over) return { kind: 'abstain_uncertain', reason };
    // The autopilot felt the ground first. Land disarms it.
    latch.descent.over = true;
    return { kind: 'engage_land', reason, mode: fallbackMode(flight, 'land') };
  }
  const hold = (state.intervention ??= newIntervention(flight));
  if (latch.descent) return descentOrder(flight, hold, latch.descent, reason);
  if (state.ending) return endingOrder(flight, state.ending.mode, reason);

  if (latch.fallback !== 'land' && mustLand(flight, latch)) {
    latch.fallback = 'land';
    if (config.fallback === 'auto' && !state.stopping) latch.descent = beginDescent(flight, hold);
    if (latch.descent) return descentOrder(flight, hold, latch.descent, reason);
  }
  return latch.fallback === 'brake'
    ? brakeOrder(flight, hold, reason)
    : endingOrder(flight, latch.fallback, reason);
}
