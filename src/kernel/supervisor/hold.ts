// What the states in which the guard has taken the vehicle have in common.
import type { NamedMode } from '../vehicle/autopilot.js';
import { agentsMode, fallbackMode, hasFailed, isIn, showsLanding } from './mode-requests.js';
import {
  type Command,
  type Context,
  critical,
  type Decision,
  type Facts,
  inWords,
  type Transition,
} from './signals.js';
import {
  endingIn,
  type Fallback,
  type Guarded,
  type Hold,
  isGuarded,
  type Latch,
  type State,
} from './state.js';

export type Now = Context & Facts;
type WithHold = Extract<State, { hold: Hold }>;

const TRY_NEXT_MODE_S = 1.2;
const MAX_DISOBEDIENCE_S = 1.5;
/** ArduCopter's GUID_TIMEOUT. One stop that arrives is enough, and whoever has the vehicle may want Guided. */
const BLIND_STOP_S = 3;

const FIRST_FALLBACK = { auto: 'brake', brake: 'brake', rtl: 'return', land: 'land', kill: 'land' } as const;
export const firstFallback = ({ fallback }: Context): Fallback => FIRST_FALLBACK[fallback];

export const kindSeen = ({ modes, autopilot }: Context) => autopilot.modeKind(modes.seen?.mode ?? NaN);
export const isAirborne = ({ modes }: Context): boolean => modes.seen?.airborne ?? false;
export const reached = ({ modes, autopilot }: Context, mode: NamedMode) => isIn(modes, mode, autopilot);
export const failed = ({ modes, autopilot }: Context, request: Fallback): boolean =>
  hasFailed(modes, fallbackMode(autopilot, request), autopilot);
export const isDisobeyed = (hold: Hold, { nowS }: Context): boolean =>
  nowS - hold.obeyedS > MAX_DISOBEDIENCE_S;

export const isLanding = ({ modes, autopilot }: Context): boolean => showsLanding(modes, autopilot);

/** Keeps the mode to go back to, if the last hold's recovery has not ended. */
export function newHold(state: State, cause: string, { nowS, modes, autopilot }: Context): Hold {
  const last = 'hold' in state ? state.hold : undefined;
  return {
    cause,
    sinceS: nowS,
    startsS: last?.startsS ?? (state.name === 'agent_flies' ? state.holdsS : []),
    resumeMode: last?.resumeMode ?? (isGuarded(state) ? agentsMode(modes) : autopilot.holdModes[0].mode),
    modeIndex: 0,
    obeyedS: nowS,
    // A Resume gives a blind guard no more time to send stops.
    blindSinceS: last?.blindSinceS,
    triedBrake: false,
  };
}

/** The hold that is under way, or else a new one. */
export function holdOf(state: State, cause: string, context: Context): Hold {
  const isOver = state.name === 'recovering' || state.name === 'parked';
  return 'hold' in state && !isOver ? state.hold : newHold(state, cause, context);
}

export function agentFlies(state: Guarded): State {
  return state.name === 'agent_flies' ? state : { name: 'agent_flies', holdsS: state.hold.startsS };
}

export function latchUp(
  state: State,
  latch: Latch,
  fallback: Fallback,
  context: Context,
  why?: string,
): Transition {
  const message = `latched, ${why ?? inWords(latch.cause)}; only a human can hand the vehicle back`;
  return {
    state: { name: 'latched', hold: holdOf(state, latch.cause, context), latch, fallback },
    notice: critical('latched', message),
  };
}

export function beginKill(state: State, why: string, { nowS }: Context): Transition {
  const human = 'human' in state ? state.human : undefined;
  const wasLanding = state.name === 'killing' ? state.wasLanding : endingIn(state) === 'land';
  const message = `killing, ${why}; agents are barred until an operator sends Resume`;
  return {
    state: { name: 'killing', latch: { cause: 'killed', sinceS: nowS }, human, wasLanding },
    notice: state.name === 'killing' ? undefined : critical('killed', message),
  };
}

export function amended<S extends WithHold>(state: S, changes: Partial<Hold>): S {
  return { ...state, hold: { ...state.hold, ...changes } };
}

/** The attitude hold, in the first hold mode that has not been refused, or entered to no effect. */
export function holdAttitude(
  state: WithHold,
  now: Now,
  { kind, reason }: Decision,
  command: Command & { type: 'hold' } = { type: 'hold' },
): Transition {
  const { nowS, modes, autopilot } = now;
  const { holdModes } = autopilot;
  let { modeIndex, obeyedS } = state.hold;
  // In Guided, ArduCopter's estimator failsafe would soon swap a leaning hold for a Land that drifts.
  const isSteady = now.leans || command.sinks === true;
  if (now.paused || (isSteady && !now.mayBrake)) modeIndex = holdModes.length - 1;
  modeIndex = Math.max(
    modeIndex,
    holdModes.findIndex(({ mode }) => mode === modes.seen?.mode),
  );
  let mode = holdModes[modeIndex] ?? holdModes[0];
  const next = holdModes[modeIndex + 1];
  if (next && (hasFailed(modes, mode, autopilot) || nowS - obeyedS > TRY_NEXT_MODE_S))
    [mode, modeIndex, obeyedS] = [next, modeIndex + 1, nowS];
  // A request that waits for the pilot's switch is no disobedience.
  if ((now.obeys && reached(now, mode)) || modes.switches.move) obeyedS = nowS;
  return { state: amended(state, { modeIndex, obeyedS }), decision: { kind, reason, mode, command } };
}

const KINDS = { brake: 'hold', land: 'engage_land', return: 'engage_rtl' } as const;

/** Holds until the autopilot is in that mode: silence would leave an old target or a coast in force. */
export function handOver(
  state: WithHold,
  now: Now,
  request: Fallback,
  reason: string,
  level?: boolean,
): Transition {
  const mode = fallbackMode(now.autopilot, request);
  const holds = now.ready && kindSeen(now) === 'setpoint' && !reached(now, mode) && !now.tooLowToHold;
  return {
    state: amended(state, { obeyedS: now.nowS }),
    decision: { kind: KINDS[request], reason, mode, command: holds ? { type: 'hold', level } : undefined },
  };
}

/**
 * A guard that cannot see the mode asks for none. ArduCopter would fly its last target for ever, so it gets a
 * stop, which a pilot's modes ignore. PX4 gets nothing: silence starts its failsafe, and a setpoint could
 * bring Offboard back over a pilot.
 */
export function flyBlind(state: WithHold, now: Now, reason: string): Transition {
  const { nowS, modes, autopilot } = now;
  const { blindSinceS = nowS } = state.hold;
  const mayBeIn = [modes.seen?.mode ?? NaN, ...modes.pending.map(({ mode }) => mode)];
  const steered = mayBeIn.filter((mode) => autopilot.modeKind(mode) === 'setpoint');
  const sends = !autopilot.needsSetpointsFirst && steered.length > 0 && nowS - blindSinceS < BLIND_STOP_S;
  const takesStop = !now.drifting && steered.every((mode) => mode === autopilot.holdModes[0].mode);
  const command: Command = takesStop ? { type: 'stop', why: 'while_blind' } : { type: 'hold', level: true };
  return {
    state: amended(state, { blindSinceS, obeyedS: nowS }),
    decision: { kind: 'hold', reason, command: sends ? command : undefined },
  };
}
