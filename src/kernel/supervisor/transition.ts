// The state machine: one pure function from a state and an input to the next state and its commands.
import { cycle, withdrawTakeover } from './cycle.js';
import {
  agentFlies,
  beginKill,
  failed,
  firstFallback,
  holdOf,
  isAirborne,
  isLanding,
  kindSeen,
  latchUp,
  newHold,
} from './hold.js';
import { fallbackMode } from './mode-requests.js';
import { isPilotsManualMode } from './mode-tracker.js';
import { type Context, critical, info, type Input, inWords, type Transition, warning } from './signals.js';
import {
  type Human,
  isGuarded,
  isHumansStop,
  isKill,
  type Latch,
  latchOf,
  type State,
  type Trial,
} from './state.js';

type Of<Type extends Input['type']> = Extract<Input, { type: Type }>;

const FRESH_TURN: State = { name: 'agent_flies', holdsS: [] };

function takeOver(state: State, human: Human, { modes, autopilot }: Context, trial?: Trial): Transition {
  if (state.name === 'disarmed') return { state };
  if (state.name === 'killing') return { state: { ...state, human } };
  const mode = autopilot.modeName(modes.seen?.mode ?? NaN);
  const message = `the ${human} has the vehicle; it is in ${mode}, and the guard yields`;
  const land = 'land' in state ? state.land : undefined;
  return {
    state: { name: 'human_flies', human, latch: latchOf(state), trial, land },
    notice: isGuarded(state) ? warning('takeover', message) : undefined,
  };
}

function armed(state: State, { by, askedS = Infinity }: Of<'armed'>, context: Context): Transition {
  const latch = latchOf(state);
  // No agent can arm under a latch, unless it asked first.
  const human = by === 'agent' ? 'pilot' : by;
  if (state.name === 'killing') return { state: { ...state, human } };
  if (by === 'agent' && !latch) return { state: FRESH_TURN };
  if (by === 'agent' && latch && askedS <= latch.sinceS) return latchUp(state, latch, 'brake', context);
  return { state: { name: 'human_flies', human, latch } };
}

/** An operator's frame takes the vehicle at once, before any telemetry shows it. */
function operatorSteers(state: State, { by }: Of<'operator_steers'>, context: Context): Transition {
  const open = state.name === 'human_flies' && state.human === 'operator' ? state : undefined;
  if (by === 'setpoint') return takeOver(state, 'operator', context);
  // Sticks add nothing to a command that is on trial.
  if (by === 'sticks' && open?.trial && open.trial.by !== 'sticks') return { state };
  return takeOver(state, 'operator', context, {
    previous: open?.trial?.previous ?? state,
    atS: context.nowS,
    by,
  });
}

/** Nobody has checked what the vehicle was last told, so it stops until the agent speaks. A landing goes on. */
function returnToAgent(state: State, context: Context): State {
  const kind = kindSeen(context);
  if (!isAirborne(context) || kind === 'land' || kind === 'return') return FRESH_TURN;
  const hold = { ...newHold(state, 'handed_back', context), startsS: [] };
  const resumes = kind === 'setpoint' || isGuarded(state);
  return resumes
    ? { name: 'recovering', hold, sinceS: context.nowS, agentSpoke: false }
    : { name: 'parked', hold };
}

function noticeOfReturn(latch: Latch | undefined) {
  if (isKill(latch)) return info('kill_cleared', 'kill cleared; an operator sent Resume');
  if (latch) return info('latch_cleared', 'latch cleared; a human handed the vehicle back');
  return info('handback', 'the agent has the vehicle');
}

function handBack(
  state: State,
  { atS, changedMode, endsNoLatch }: Of<'handed_back'>,
  context: Context,
): Transition {
  const latch = latchOf(state);
  // A hand that moved before the latch began cannot have meant to end it.
  if (latch && (isKill(latch) || endsNoLatch || atS < latch.sinceS)) return { state };
  if (state.name === 'disarmed')
    return { state: { name: 'disarmed' }, notice: latch && noticeOfReturn(latch) };
  if (isGuarded(state) && !latch && state.name !== 'parked') return { state };
  return { state: changedMode ? FRESH_TURN : returnToAgent(state, context), notice: noticeOfReturn(latch) };
}

/** It ends any latch, but takes no manual mode from the hands on the sticks. */
function resume(state: State, context: Context): Transition {
  const latch = latchOf(state);
  const notice = latch && noticeOfReturn(latch);
  const { seen, switches } = context.modes;
  if (!seen?.armed) return { state: { name: 'disarmed' }, notice };
  if (isGuarded(state) && !latch) return { state };
  const human = 'human' in state ? state.human : undefined;
  const { mode, intendedMode, mayHaveRadio } = seen;
  // PX4 shows when somebody has chosen the mode that its failsafe was already in.
  const isFailsafes = human === 'failsafe' && intendedMode !== mode;
  const isUnmanned = isFailsafes && switches.liveS === undefined && !mayHaveRadio;
  if (human && kindSeen(context) === 'manual' && isAirborne(context) && !isUnmanned)
    return { state: { name: 'human_flies', human }, notice };
  return { state: returnToAgent(state, context), notice: noticeOfReturn(latch) };
}

function stopOrLand(state: State, command: 'stop' | 'land', operator: string, context: Context): Transition {
  const isComingDown = 'latch' in state && (state.name !== 'latched' || state.fallback === 'land');
  const last = latchOf(state);
  const latch =
    last && isKill(last) ? last : ({ cause: `operator_${command}`, sinceS: context.nowS } as const);
  // The agent's arming is on its way, and no heartbeat has shown it yet.
  if (state.name === 'disarmed' && context.modes.arming?.byAgent) return { state: { ...state, latch } };
  if (!isGuarded(state) || isComingDown) return { state };
  return latchUp(state, latch, command === 'stop' ? 'brake' : 'land', context, `${command} by ${operator}`);
}

/** An unchanged agent doesn't know that the guard stopped the vehicle, and just sends its next target. */
function agentSteers(
  state: State,
  { isTarget, mode }: Of<'agent_steers'>,
  { autopilot, nowS }: Context,
): State {
  if (state.name !== 'recovering' && state.name !== 'parked') return state;
  const takesSetpoints = autopilot.modeKind(mode ?? state.hold.resumeMode) === 'setpoint';
  if (mode !== undefined) {
    // Asking for a setpoint mode gives no target, so a stop that is under way goes on.
    const goesOn = state.name === 'recovering' && takesSetpoints && !isTarget;
    return goesOn ? { ...state, hold: { ...state.hold, resumeMode: mode } } : agentFlies(state);
  }
  if (!isTarget || !takesSetpoints) return state;
  return {
    name: 'recovering',
    hold: state.hold,
    sinceS: 'sinceS' in state ? state.sinceS : nowS,
    agentSpoke: true,
  };
}

function agentEnds(state: State, ending: 'land' | 'return', context: Context): State {
  if (state.name === 'latched' && state.fallback !== 'land' && !isHumansStop(state.latch))
    return { ...state, fallback: ending };
  if (!isGuarded(state) || latchOf(state) || (state.name === 'ending' && state.ending === ending))
    return state;
  return {
    name: 'ending',
    hold: holdOf(state, 'asked_by_agent', context),
    ending,
    mayDescend: ending === 'land',
  };
}

function recall(state: State, recalled: Of<'recalled'>, context: Context): Transition {
  const { holder, resumeMode, latched, lostEvidence } = recalled;
  const isUntouched =
    state.name === 'agent_flies' || (state.name === 'human_flies' && state.human !== 'operator');
  if (!isUntouched || !holder) return { state };
  const kept = latchOf(state);
  if (holder !== 'agent') return { state: { name: 'human_flies', human: holder, latch: kept } };
  if (isPilotsManualMode(context.modes, context.autopilot)) return { state };
  const begun = newHold(FRESH_TURN, 'restarted', context);
  const hold = { ...begun, resumeMode: resumeMode ?? begun.resumeMode };
  if (kept || lostEvidence) {
    const latch = { cause: kept?.cause ?? 'restarted_in_hold', sinceS: latched?.sinceS ?? context.nowS };
    const message = `${kept ? 'still ' : ''}latched, ${inWords(latch.cause)}; only a human can hand the vehicle back`;
    const fallback = latched?.fallback ?? firstFallback(context);
    return { state: { name: 'latched', hold, latch, fallback }, notice: critical('latched', message) };
  }
  if (resumeMode === undefined) return { state: FRESH_TURN };
  if (kindSeen(context) !== 'setpoint') return { state: { name: 'parked', hold } };
  return { state: { name: 'recovering', hold, sinceS: context.nowS, agentSpoke: false } };
}

/** It runs as little as it can: it latches, and asks for the fallback's mode. */
function failClosed(state: State, mayBrake: boolean, context: Context): Transition {
  if (!isGuarded(state) || !isAirborne(context) || isLanding(context)) return { state };
  const latch = latchOf(state) ?? { cause: 'internal_error', sinceS: context.nowS };
  const wanted = state.name === 'latched' ? state.fallback : latchOf(state) ? 'land' : firstFallback(context);
  const fallback = mayBrake && !failed(context, wanted) ? wanted : 'land';
  return {
    state: { name: 'latched', hold: holdOf(state, latch.cause, context), latch, fallback },
    decision: { kind: 'hold', reason: 'internal_error', mode: fallbackMode(context.autopilot, fallback) },
  };
}

export function transition(state: State, input: Input, context: Context): Transition {
  const latch = latchOf(state);
  const trial = state.name === 'human_flies' ? state.trial : undefined;
  switch (input.type) {
    case 'cycle':
      // Two spreads would cost more than all the rest of the cycle.
      return cycle(state, Object.assign({}, context, input.facts));
    case 'armed':
      return armed(state, input, context);
    case 'disarmed':
      return { state: state.name === 'killing' ? state : { name: 'disarmed', latch } };
    case 'taken': {
      const mayRevert = input.mayBeFinished && isGuarded(state);
      const onTrial = mayRevert
        ? ({ previous: state, atS: context.nowS, by: 'mode_change' } as const)
        : undefined;
      return takeOver(state, input.by, context, onTrial);
    }
    case 'finished':
      return trial?.by === 'mode_change' ? withdrawTakeover(trial, context.nowS) : { state };
    case 'failsafe_flies':
      // The fallback's landing is still the fallback's when a failsafe agrees with it.
      if (!isGuarded(state) || (latch && kindSeen(context) === 'land')) return { state };
      return takeOver(state, 'failsafe', context);
    case 'switch_refused':
      if (!isGuarded(state) || latch || !isAirborne(context)) return { state };
      return latchUp(
        state,
        { cause: input.type, sinceS: context.nowS },
        'brake',
        context,
        "the autopilot refused the pilot's mode",
      );
    case 'handed_back':
      return handBack(state, input, context);
    case 'operator_steers':
      return operatorSteers(state, input, context);
    case 'command_refused': {
      const isOnTrial = typeof trial?.by === 'object' && trial.by.command === input.command;
      return trial && isOnTrial ? withdrawTakeover(trial, context.nowS) : { state };
    }
    case 'stop':
    case 'land':
      return stopOrLand(state, input.type, input.operator, context);
    case 'kill':
      return beginKill(state, `by ${input.operator}`, context);
    case 'resume':
      return resume(state, context);
    case 'agent_steers':
      return { state: agentSteers(state, input, context) };
    case 'agent_ends':
      return { state: agentEnds(state, input.ending, context) };
    case 'park': {
      const mayPark = (state.name === 'agent_flies' || state.name === 'recovering') && isAirborne(context);
      return { state: mayPark ? { name: 'parked', hold: newHold(state, 'parked', context) } : state };
    }
    case 'release':
      return { state: state.name === 'recovering' || state.name === 'parked' ? agentFlies(state) : state };
    case 'recalled':
      return recall(state, input, context);
    case 'failed':
      return failClosed(state, input.mayBrake, context);
  }
}
