// What each state does in a cycle. In each function the first line that fits wins.
import {
  agentFlies,
  amended,
  beginKill,
  failed,
  firstFallback,
  flyBlind,
  handOver,
  holdAttitude,
  isAirborne,
  isDisobeyed,
  isLanding,
  kindSeen,
  latchUp,
  newHold,
  type Now,
  reached,
} from './hold.js';
import { catching, descending, latched, takesLandOver, takesOperatorsLand } from './landing.js';
import { agentsMode, fallbackMode, hasFailed, modeToRepair } from './mode-requests.js';
import { critical, type Decision, info, inWords, type Transition, warning } from './signals.js';
import {
  type Guarded,
  type Hold,
  isKill,
  type LatchCause,
  type Named,
  type State,
  type Trial,
} from './state.js';

export const KILL_S = 3;
/** A heartbeat can be a second late to show that the vehicle is armed. */
const LEAST_KILL_S = 1;
const IDLE_STICKS_S = 2;
const [RECENT_HOLDS_S, MAX_RECENT_HOLDS] = [60, 2];
const MAX_BLIND_S = 1.5;
/** A level vehicle drifts with the wind, so the autopilot's brake takes over when it can be trusted. */
const LEVEL_BEFORE_BRAKE_S = 1;
/** The brake is asked for in time for a stop to be over within 2 s. */
const MAX_STOP_S = 1.7;

export const NOT_READY: Decision = { kind: 'abstain_uncertain', reason: 'not_ready' };
const ON_GROUND: Decision = { kind: 'abstain_uncertain', reason: 'on_ground' };
const PROCEED: Decision = { kind: 'proceed', reason: 'overall_known' };
const KILLED: Decision = { kind: 'engage_kill', reason: 'killed' };

const isTrusted = (now: Now) => now.level === 'known' && !now.blind;
const holdReason = ({ level }: Now) => (level === 'known' ? 'mode_unknown' : `overall_${level}`);

function disarmed({ latch }: Named<'disarmed'>, now: Now): Decision {
  if (latch) return isKill(latch) ? KILLED : { ...ON_GROUND, reason: `latched_${latch.cause}` };
  return !now.ready ? NOT_READY : now.level === 'known' ? PROCEED : ON_GROUND;
}

/** A refused command changed nothing, and must not leave the vehicle with nobody guarding it. */
export function withdrawTakeover({ previous, by }: Trial, nowS: number): Transition {
  const state = 'hold' in previous ? amended(previous, { obeyedS: nowS }) : previous;
  if (previous.name === 'human_flies') return { state };
  const why = by === 'mode_change' ? 'changed mode by itself' : "did not take the operator's command";
  return { state, notice: warning('handback', `guarding again; the autopilot ${why}`) };
}

function humanFlies(state: Named<'human_flies'>, now: Now): Transition {
  const { trial } = state;
  const { seen } = now.modes;
  // Sticks do nothing in a setpoint mode, so once they are idle nobody has that vehicle.
  const isIdle =
    trial?.by === 'sticks' && now.nowS - trial.atS >= IDLE_STICKS_S && kindSeen(now) === 'setpoint';
  if (isIdle && now.level !== 'known') return withdrawTakeover(trial, now.nowS);
  if (trial && typeof trial.by === 'object' && seen && trial.atS < seen.settledS) {
    const wasIgnored = (trial.by.mode ?? seen.mode) !== seen.mode;
    return wasIgnored ? withdrawTakeover(trial, now.nowS) : { state: { ...state, trial: undefined } };
  }
  if (takesOperatorsLand(state, now))
    return latchUp(state, state.latch ?? { cause: 'fault_persists', sinceS: now.nowS }, 'land', now);
  const mode = modeToRepair(now.modes, now.autopilot, state.latch?.sinceS);
  return { state, decision: { kind: 'yield_to_pilot', reason: `${state.human}_has_vehicle`, mode } };
}

/** The first cause to latch for. `hold` is the hold, while the state is in doubt. */
function latchCause(state: Guarded, hold: Hold | undefined, now: Now): LatchCause | undefined {
  const { nowS, modes } = now;
  if (hold && now.stopping) return 'guard_stopping';
  // All else that it seems to know is as old as the mode.
  if (now.blind) return nowS - (hold?.blindSinceS ?? nowS) >= MAX_BLIND_S ? 'mode_unknown' : undefined;
  // A level vehicle skims the ground. The landing that this starts must not be interrupted by a recovery.
  if (hold && now.tooLowToHold && (!now.mayBrake || failed(now, 'brake'))) return 'too_low_to_hold';
  if (modes.seen?.failsafe && !modes.acceptsFailsafe && kindSeen(now) === 'setpoint')
    return 'failsafe_in_setpoint_mode';
  if (state.name === 'parked' && failed(now, 'brake')) return 'brake_refused';
  if (!hold) return undefined;
  if (now.attitudeIsLost && nowS - hold.sinceS >= 1) return 'attitude_stale';
  if (isDisobeyed(hold, now)) return 'hold_had_no_effect';
  if (hold.startsS.length > MAX_RECENT_HOLDS) return 'third_hold_in_a_minute';
  return hold.sinceS <= now.overdueIfHeldByS ? 'fault_persists' : undefined;
}

function latchIfDue(state: Guarded, hold: Hold | undefined, now: Now): Transition | undefined {
  const cause = latchCause(state, hold, now);
  if (!cause) return undefined;
  const isLow = cause === 'too_low_to_hold';
  if (now.fallback === 'kill' && !isLow && !now.blind) return beginKill(state, inWords(cause), now);
  const fallback = isLow ? 'land' : state.name === 'ending' ? state.ending : firstFallback(now);
  return latchUp(state, { cause, sinceS: now.nowS }, fallback, now);
}

function beginHold(state: Guarded, now: Now): Transition {
  const cause = now.level === 'known' ? 'mode_unknown' : now.doubt;
  const { startsS, ...begun } = newHold(state, cause, now);
  const hold = { ...begun, startsS: [...startsS.filter((atS) => now.nowS - atS < RECENT_HOLDS_S), now.nowS] };
  // The agent's Land may be on its way, or lost. A hold would undo the one, and the other needs repeating.
  const isLandAsked = now.autopilot.modeKind(agentsMode(now.modes)) === 'land';
  return {
    state: isLandAsked ? { name: 'ending', hold, ending: 'land' } : { name: 'holding', hold },
    notice: critical('hold_started', `hold, ${inWords(cause)}; the agent's motion is refused`),
  };
}

/** Zero velocity until the vehicle leaves its setpoint mode, so that it is never left coasting. */
function stopUntil(state: State, now: Now, mode: NonNullable<Decision['mode']>): Transition {
  const coasts = kindSeen(now) === 'setpoint' && !reached(now, mode);
  const command = coasts ? ({ type: 'stop', why: 'for_silent_agent' } as const) : undefined;
  return { state, decision: { ...PROCEED, mode, command } };
}

function recovering(state: Named<'recovering'>, now: Now): Transition {
  const { autopilot, modes, nowS } = now;
  const { hold, agentSpoke } = state;
  // By now nobody may be at the sticks.
  const isUnmanned = autopilot.modeKind(hold.resumeMode) === 'manual' && !now.agentIsOnSticks;
  const mode = {
    request: 'restore',
    mode: isUnmanned ? autopilot.holdModes[0].mode : hold.resumeMode,
  } as const;
  const needsSetpoints = autopilot.modeKind(mode.mode) === 'setpoint';
  if (reached(now, mode) && (agentSpoke || !needsSetpoints)) return { state: agentFlies(state) };

  const parked: State = { name: 'parked', hold: { ...hold, resumeMode: mode.mode } };
  const isOverdue = nowS - state.sinceS >= MAX_STOP_S;
  if (hasFailed(modes, mode, autopilot) || (isOverdue && !reached(now, mode))) {
    const message = `braking; ${autopilot.modeName(mode.mode)} was not restored`;
    return { state: parked, notice: warning('restore_failed', message) };
  }
  if (!needsSetpoints) return stopUntil(state, now, mode);
  if (isOverdue || (kindSeen(now) === 'brake' && now.agentIsSilent && !agentSpoke)) {
    const message = 'braking, the agent is silent; its next setpoint resumes';
    return { state: parked, notice: warning('agent_silent', message) };
  }
  const command = agentSpoke ? undefined : ({ type: 'stop', why: 'for_silent_agent' } as const);
  return { state, decision: { ...PROCEED, mode, command } };
}

/** The states in which an agent's motion may pass. */
function agentsTurn(state: Named<'agent_flies' | 'recovering' | 'parked'>, now: Now): Transition {
  if (!now.ready) return { state, decision: NOT_READY };
  if (!isAirborne(now) || isLanding(now)) {
    if (state.name !== 'agent_flies') return { state: agentFlies(state) };
    if (isTrusted(now)) return { state, decision: PROCEED };
    if ((now.descent.isNeeded || now.descent.savesDrift) && takesLandOver(now, true))
      return latchUp(state, { cause: 'fault_persists', sinceS: now.nowS }, 'land', now);
    return { state, decision: isAirborne(now) ? { kind: 'engage_land', reason: 'landing' } : ON_GROUND };
  }
  if (!isTrusted(now)) return beginHold(state, now);
  const due = latchIfDue(state, undefined, now);
  if (due) return due;
  if (state.name === 'recovering') return recovering(state, now);
  if (state.name === 'parked' && now.lacksBrake && !now.stopping && kindSeen(now) === 'setpoint')
    return { state, decision: { ...PROCEED, command: { type: 'stop', why: 'for_silent_agent' } } };
  if (state.name === 'parked') return stopUntil(state, now, fallbackMode(now.autopilot, 'brake'));
  if (!now.atLimit) return { state, decision: PROCEED };
  return {
    state,
    decision: { ...PROCEED, reason: 'contract_limit', command: { type: 'stop', why: 'at_limit' } },
  };
}

function holdingOrBraking(state: Named<'holding' | 'braking'>, now: Now): Transition {
  const { hold } = state;
  const braking: State = { name: 'braking', hold: { ...hold, triedBrake: true } };
  if (now.tooLowToHold)
    return state.name === 'braking' ? handOver(state, now, 'brake', 'too_low_to_hold') : { state: braking };
  if (state.name === 'braking') {
    const keepsBrake = now.mayBrake && !failed(now, 'brake');
    return keepsBrake ? handOver(state, now, 'brake', holdReason(now)) : { state: { name: 'holding', hold } };
  }
  if (
    !hold.triedBrake &&
    now.mayBrake &&
    (now.brakesAtOnce || now.nowS - hold.sinceS >= LEVEL_BEFORE_BRAKE_S)
  )
    return { state: braking };
  return holdAttitude(state, now, { kind: 'hold', reason: holdReason(now) });
}

function ending(state: Named<'ending'>, now: Now): Transition {
  // Once the state is trusted again, or the latch has come, this descent is Land's or the latch's.
  if (state.mayDescend && now.descent.isBetter && !isTrusted(now))
    return holdAttitude(
      state,
      now,
      { kind: 'engage_land', reason: 'asked_by_agent' },
      { type: 'hold', sinks: true },
    );
  const mode = fallbackMode(now.autopilot, state.ending);
  const isTaken = reached(now, mode);
  const hold = isTaken ? { ...state.hold, resumeMode: mode.mode } : state.hold;
  if (isTaken && isTrusted(now)) return { state: agentFlies(state) };
  const isUnsafe = state.ending === 'return' && !now.positionTrusted;
  if (isUnsafe || failed(now, state.ending)) return { state: { name: 'holding', hold } };
  return handOver({ ...state, hold, mayDescend: false }, now, state.ending, 'asked_by_agent');
}

/** The states from which the agent gets the vehicle back by itself. */
function inHold(state: Named<'holding' | 'braking' | 'ending'>, now: Now): Transition {
  const { hold } = state;
  if (!isAirborne(now) || isLanding(now)) return { state: agentFlies(state) };
  if (state.name !== 'ending' && (isTrusted(now) || !now.ready)) {
    if (now.ready && now.isDisplaced)
      return latchUp(state, { cause: 'position_stays_wrong', sinceS: now.nowS }, firstFallback(now), now);
    return {
      state: { name: 'recovering', hold, sinceS: now.nowS, agentSpoke: false },
      notice: now.ready ? info('recovered', 'recovered; the agent may fly again') : undefined,
    };
  }
  const due = now.ready && latchIfDue(state, isTrusted(now) ? undefined : hold, now);
  if (due) return due;
  if (now.blind) return flyBlind(state, now, holdReason(now));
  if (state.name === 'ending') return ending(state, now);
  return holdingOrBraking(state, now);
}

/** A Kill that waited for a cut link to come back would drop the vehicle wherever it then was. */
function killing(state: Named<'killing'>, now: Now): Transition {
  const { latch, human } = state;
  const { seen } = now.modes;
  const forS = now.nowS - latch.sinceS;
  const isDisarmed = seen?.armed !== true;
  if (isDisarmed && forS >= (now.blind ? KILL_S : LEAST_KILL_S))
    return { state: { name: 'disarmed', latch } };
  if (forS < KILL_S) return { state, decision: { ...KILLED, command: { type: 'kill' } } };
  const interrupted = { cause: 'kill_interrupted', sinceS: now.nowS } as const;
  if (human) return { state: { name: 'human_flies', human, latch: interrupted } };
  const next = latchUp(
    state,
    interrupted,
    state.wasLanding ? 'land' : firstFallback(now),
    now,
    'kill not confirmed',
  );
  // A Kill gives a blind guard no more time to send stops. One that sees drops this time at once.
  return 'hold' in next.state ? { ...next, state: amended(next.state, { blindSinceS: seen?.atS }) } : next;
}

export function cycle(last: State, now: Now): Transition {
  const sees = 'hold' in last && last.hold.blindSinceS !== undefined && !now.blind;
  const state = sees ? amended(last, { blindSinceS: undefined }) : last;
  switch (state.name) {
    case 'disarmed':
      return { state, decision: disarmed(state, now) };
    case 'human_flies':
      return humanFlies(state, now);
    case 'agent_flies':
    case 'recovering':
    case 'parked':
      return agentsTurn(state, now);
    case 'holding':
    case 'braking':
    case 'ending':
      return inHold(state, now);
    case 'latched':
      return latched(state, now);
    case 'descending':
      return descending(state, now);
    case 'catching':
      return catching(state, now);
    case 'killing':
      return killing(state, now);
  }
}
