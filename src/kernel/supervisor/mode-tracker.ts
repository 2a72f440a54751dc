// Whose mode is this? No autopilot says who changed its mode, so the tracker keeps what was asked for apart
// from what was seen. A change is ours only if a request of ours explains it.
import type { Autopilot, ModeSwitch } from '../vehicle/autopilot.js';
import { type Deferred, judgeDeferred } from './deferred.js';
import {
  answerByResume,
  landedFirst,
  NO_RADIO,
  overruled,
  seeSwitches,
  settleMove,
  type SwitchWatch,
  withoutMove,
} from './mode-switch.js';
import type { Human } from './state.js';

/** What telemetry shows. */
export interface Reading {
  readonly armed: boolean;
  readonly airborne: boolean;
  readonly landing: boolean;
  readonly failsafe: boolean;
  readonly mode: number;
  readonly intendedMode: number | undefined;
  /** When that was true, which may be long before it arrived. */
  readonly atS: number;
  /** Whatever was sent before this time has had its effect in this reading, or is lost. */
  readonly settledS: number;
  /** When the autopilot last said nothing against its radio receiver. */
  readonly radioSoundS: number;
  /** The autopilot or its radio has just started, and may be reading the switch for the first time. */
  readonly startingUp: boolean;
  readonly agentIsOnSticks: boolean;
  /** A radio is heard, though its switches may be unread, or it is too soon to tell. */
  readonly mayHaveRadio: boolean;
}

/** `operator_target` is a "fly here", which enters the setpoint mode for the operator's own target. */
export type Requester = 'guard' | 'agent' | 'agent_taking_over' | 'operator' | 'operator_target' | 'repair';

/** Sent, and neither seen nor settled. However long the link stalls, it may still act. */
export interface PendingRequest {
  readonly mode: number;
  readonly by: Requester;
  readonly command: number;
  readonly copies: number;
  readonly firstS: number;
  readonly lastS: number;
  /** A refusal has come that is likely its own. An acknowledgement does not say which request it answers. */
  readonly isDoubted?: boolean;
}

/** The guard's own tries for one mode. */
export interface Attempt {
  readonly mode: number;
  readonly command: number;
  readonly sentS: readonly number[];
  /** `withheld`: the guard only monitors, and reasons as if it had been obeyed. */
  readonly answer: 'none' | 'accepted' | 'refused' | 'withheld';
}

/** The last change of mode. */
interface Change {
  readonly from: number;
  readonly atS: number;
  /** When we first asked for it, if we did. */
  readonly requestedS?: number;
  /** Only this one's takeover can still prove to be none. */
  readonly isTakeover?: boolean;
}

export interface ModeTracker {
  readonly startedS: number;
  readonly seen: Reading | undefined;
  /** Of the mode that was seen. */
  readonly owner: 'ours' | Human | 'unknown';
  readonly pending: readonly PendingRequest[];
  readonly attempt: Attempt | undefined;
  readonly change: Change | undefined;
  readonly arming: { readonly byAgent: boolean; readonly sentS: number } | undefined;
  readonly disarmedS: number;
  /** When an operator last sent a setpoint or sticks. */
  readonly operatorStreamedS?: number;
  readonly switches: SwitchWatch;
  readonly deferred: Deferred | undefined;
  /** When a cycle last had a sample of the radio that was fresh enough to ask for a mode by. */
  readonly radioFreshS: number;
  /** A human gave the agent the vehicle in the failsafe that is still reported, or in its manual mode. */
  readonly acceptsFailsafe: boolean;
  readonly acceptsManual: boolean;
  readonly agentHasFlown: boolean;
}

export type ModeEvent =
  /** `askedS`: when the command to arm left, if the guard passed one. */
  | { type: 'armed'; by: 'agent' | Human; askedS?: number }
  | { type: 'disarmed' }
  | { type: 'taken'; by: Human; mayBeFinished?: boolean }
  /** The last takeover was none: the autopilot had finished a take-off, a mission or a landing. */
  | { type: 'finished' }
  /** A failsafe is reported, in a mode that it would fly. */
  | { type: 'failsafe_flies' }
  /** The pilot reached for the vehicle, and the autopilot refused that mode. */
  | { type: 'switch_refused' }
  /** `endsNoLatch`: it is an agent's doing, or a request that changes nothing in telemetry. */
  | { type: 'handed_back'; atS: number; changedMode: boolean; endsNoLatch?: boolean };

export type Tracked = [modes: ModeTracker, ...events: ModeEvent[]];

/** PX4 shows that a take-off or a mission is over up to this long after it has changed mode. */
const FINISH_S = 0.6;
/** Pre-arm checks may take this long, and PX4 goes back to its last mode this near a disarming. */
const ARMING_S = 1;
/** A switch that the autopilot has not followed by now was refused, or was no switch. */
const IGNORED_AFTER_S = 0.8;
/** If the autopilot says nothing of its receiver for this long, a switch is taken for the pilot's. */
const RECEIVER_TIMEOUT_S = 2;

export function newModeTracker(nowS: number): ModeTracker {
  return {
    startedS: nowS,
    seen: undefined,
    owner: 'unknown',
    pending: [],
    attempt: undefined,
    change: undefined,
    arming: undefined,
    disarmedS: -Infinity,
    switches: NO_RADIO,
    deferred: undefined,
    radioFreshS: -Infinity,
    acceptsFailsafe: false,
    acceptsManual: false,
    agentHasFlown: false,
  };
}

export const isOurs = ({ by }: PendingRequest): boolean => by === 'guard' || by.startsWith('agent');

/** A repair, too, may land after the pilot's next switch. */
const mayCross = (request: PendingRequest) => isOurs(request) || request.by === 'repair';

/** Call as a request for a mode leaves for the autopilot, whoever made it. */
export function noteRequest(
  modes: ModeTracker,
  { mode, by, command }: Pick<PendingRequest, 'mode' | 'by' | 'command'>,
  nowS: number,
): ModeTracker {
  const same = modes.pending.find((each) => each.mode === mode && each.by === by);
  const request = {
    mode,
    by,
    command,
    copies: (same?.copies ?? 0) + 1,
    firstS: same?.firstS ?? nowS,
    lastS: nowS,
  };
  const isOursAlready = isOurs(request) && modes.seen?.armed === false && modes.seen.mode === mode;
  const pending = [...modes.pending.filter((each) => each !== same), request];
  // A hand-back means nothing once an operator has steered after it.
  const isSpent = modes.switches.move?.mode === mode && by === 'operator_target';
  const switches = overruled(modes.switches, isSpent);
  return { ...modes, pending, switches, owner: isOursAlready ? 'ours' : modes.owner };
}

/** `toGuard`: the acknowledgement may be of the guard's own request. It proves no mode: PX4 may still refuse. */
export function noteAnswer(
  modes: ModeTracker,
  command: number,
  accepted: boolean,
  toGuard: boolean,
): ModeTracker {
  const refused = accepted ? undefined : modes.pending.findLast((each) => each.command === command);
  const pending = modes.pending.map((each) => (each === refused ? { ...each, isDoubted: true } : each));
  const { attempt } = modes;
  if (!toGuard || attempt?.command !== command) return { ...modes, pending };
  return { ...modes, pending, attempt: { ...attempt, answer: accepted ? 'accepted' : 'refused' } };
}

export function noteSwitches(
  modes: ModeTracker,
  switches: readonly ModeSwitch[] | undefined,
  atS: number,
  autopilot: Autopilot,
): ModeTracker {
  const { seen, change, pending } = modes;
  const { radio } = autopilot;
  const crossedSince = (afterS: number) => {
    const hasLanded = seen && change?.requestedS !== undefined && change.atS >= afterS + radio.debounceS;
    return [...pending.filter(mayCross).map(({ mode }) => mode), ...(hasLanded ? [seen.mode] : [])];
  };
  const isTakeover = (mode?: number) => mode === seen?.mode && autopilot.modeKind(mode ?? NaN) !== 'setpoint';
  const watch = seeSwitches(modes.switches, switches, atS, { radio, isTakeover, crossedSince });
  const { move } = watch;
  // PX4's heartbeat may show a switch before its channel does.
  const isFollowed = change && change.requestedS === undefined && move && change.atS >= move.afterS;
  const isPilots = isFollowed && move.mode === seen?.mode && !seen?.failsafe;
  return { ...modes, switches: isPilots ? settleMove(watch, true) : watch };
}

/** A human gives the vehicle to the agent, in the mode that it is in. A later take-off by hand is a pilot's. */
export function adoptMode(modes: ModeTracker, byResume: boolean, { radio }: Autopilot): ModeTracker {
  const { failsafe = false, airborne = false, mode = NaN, atS = NaN } = modes.seen ?? {};
  const inForce = { mode, isPilots: modes.owner === 'pilot' };
  return {
    ...modes,
    switches: byResume ? answerByResume(modes.switches, inForce, atS - radio.actsWithinS) : modes.switches,
    deferred: undefined,
    owner: 'ours',
    acceptsFailsafe: failsafe,
    acceptsManual: byResume && airborne,
  };
}

/** A failsafe goes on being reported after a pilot has switched to a mode that no failsafe flies. */
function failsafeChose(before: Reading, now: Reading, autopilot: Autopilot): boolean {
  const isPilotsKind = ['manual', 'other'].includes(autopilot.modeKind(now.mode));
  const wasIntended = autopilot.announcesModes || now.mode === now.intendedMode;
  return now.failsafe && !(before.failsafe && isPilotsKind && wasIntended);
}

/** Whether a setpoint mode that no known request explains may have come without a human's hand. */
function mayBeUnchosen(modes: ModeTracker, before: Reading, now: Reading, autopilot: Autopilot): boolean {
  // A request of the guard's last run may still be on its way.
  if (before.settledS < modes.startedS || now.startingUp) return true;
  // PX4 goes back to Offboard when a failsafe clears, and as it disarms.
  const isDisarming = now.armed ? !now.airborne : now.atS - modes.disarmedS < ARMING_S;
  const hasLanded = isDisarming && autopilot.modeKind(before.mode) !== 'manual';
  return autopilot.needsSetpointsFirst && (before.intendedMode === now.mode || hasLanded);
}

function followOwnChange(
  modes: ModeTracker,
  request: PendingRequest,
  now: Reading,
  autopilot: Autopilot,
): Tracked {
  const { move } = modes.switches;
  const attempt =
    modes.attempt?.mode === now.mode ? ({ ...modes.attempt, answer: 'accepted' } as const) : modes.attempt;
  const next: ModeTracker = { ...modes, owner: 'ours', attempt };
  if (move?.isPilots && move.mode !== now.mode)
    return [
      { ...next, owner: 'pilot' },
      { type: 'taken', by: 'pilot' },
    ];
  if (move && now.atS < move.afterS + autopilot.radio.debounceS)
    return [{ ...next, switches: landedFirst(modes.switches, now.mode) }];
  if (request.by !== 'agent_taking_over') return [next];
  return [next, { type: 'handed_back', atS: now.atS, changedMode: true, endsNoLatch: true }];
}

function followChange(
  last: ModeTracker,
  before: Reading,
  now: Reading,
  autopilot: Autopilot,
  finished: (previousMode: number) => boolean,
): Tracked {
  const matches = last.pending.filter(({ mode }) => mode === now.mode);
  const request = matches.findLast((each) => !isOurs(each)) ?? matches[0];
  const pending = last.pending.flatMap((each) =>
    each !== request ? each : each.copies > 1 ? { ...each, copies: each.copies - 1 } : [],
  );
  const requestedS = request && mayCross(request) ? request.firstS : undefined;
  const change = { from: before.mode, atS: now.atS, requestedS };
  let modes: ModeTracker = {
    ...last,
    pending,
    change,
    acceptsManual: false,
    deferred: last.deferred?.type === 'switch_refused' ? last.deferred : undefined,
  };
  if (request && isOurs(request)) return followOwnChange(modes, request, now, autopilot);

  const { move } = modes.switches;
  const isSetpoint = autopilot.modeKind(now.mode) === 'setpoint';
  const byFailsafe = !isSetpoint && failsafeChose(before, now, autopilot);
  const bySwitch = move?.mode === now.mode && !byFailsafe;
  if (bySwitch) modes = { ...modes, switches: settleMove(modes.switches, true) };
  else if (move?.isPilots && request?.by !== 'repair')
    modes = { ...modes, switches: withoutMove(modes.switches) };

  if (isSetpoint) {
    const isChosen = request
      ? request.by !== 'operator_target'
      : !mayBeUnchosen(modes, before, now, autopilot);
    if (!isChosen && !bySwitch) return [modes];
    const mayBeFound = !request && !bySwitch && !now.armed;
    if (mayBeFound) return [{ ...modes, deferred: { type: 'handed_back', atS: now.atS } }];
    return [modes, { type: 'handed_back', atS: now.atS, changedMode: true }];
  }
  const mayBeFinished = !request && !bySwitch && !now.failsafe;
  // A mode that had nothing left to do may be over before a reading shows it.
  const hasRun = mayBeFinished ? pending.findLast(({ mode }) => finished(mode)) : undefined;
  if (hasRun ? isOurs(hasRun) : mayBeFinished && finished(before.mode)) return [modes];
  const cause = request ?? hasRun;
  const by = byFailsafe ? 'failsafe' : cause && cause.by !== 'repair' ? 'operator' : 'pilot';
  return [
    { ...modes, owner: by, change: { ...change, isTakeover: true } },
    { type: 'taken', by, mayBeFinished },
  ];
}

/** What a switch meant, if no change of mode has shown it. */
function followSwitch(modes: ModeTracker, now: Reading, autopilot: Autopilot): Tracked {
  const { move } = modes.switches;
  if (!move) return [modes];
  if (move.isPilots) {
    const isOver =
      !modes.pending.some(mayCross) && (now.mode === move.mode || !move.crossed.includes(now.mode));
    return [isOver ? { ...modes, switches: withoutMove(modes.switches) } : modes];
  }
  const { actsWithinS, lossShowsWithinS } = autopilot.radio;
  const ageS = now.atS - move.atS;
  const isSound = now.radioSoundS >= move.atS + lossShowsWithinS || ageS >= RECEIVER_TIMEOUT_S;
  if (ageS < actsWithinS || !isSound) return [modes];

  const pilots = { ...modes, switches: settleMove(modes.switches, true) };
  if (now.mode === move.mode && autopilot.modeKind(now.mode) === 'setpoint')
    return [pilots, { type: 'handed_back', atS: move.atS, changedMode: false }];
  const wasCrossed = move.mode !== undefined && move.crossed.includes(now.mode);
  if (now.mode === move.mode || wasCrossed)
    return [
      { ...pilots, owner: 'pilot' },
      { type: 'taken', by: 'pilot' },
    ];
  if (ageS < IGNORED_AFTER_S) return [modes];
  const isReach = move.mode !== undefined && autopilot.modeKind(move.mode) !== 'setpoint';
  const deferred = isReach ? ({ type: 'switch_refused', atS: move.atS } as const) : undefined;
  return [{ ...modes, switches: settleMove(modes.switches, false), deferred }];
}

function followDeferred(modes: ModeTracker, now: Reading, { radio }: Autopilot): Tracked {
  const { deferred } = modes;
  const verdict = deferred && judgeDeferred(deferred, now, modes.switches, radio);
  if (!deferred || verdict === 'open') return [modes];
  const next = { ...modes, deferred: undefined };
  if (verdict === 'disproved') return [next];
  const { type, atS } = deferred;
  return [next, type === 'handed_back' ? { type, atS, changedMode: true } : { type }];
}

/** In the air it is a pilot's, whoever armed the vehicle or asked for the mode. */
export function isPilotsManualMode(modes: ModeTracker, autopilot: Autopilot): boolean {
  const { seen, acceptsManual } = modes;
  if (!seen?.airborne || autopilot.modeKind(seen.mode) !== 'manual') return false;
  return !seen.agentIsOnSticks && !acceptsManual;
}

/** What holds for as long as a reading shows it, with no change of mode. */
function followSteadyMode(modes: ModeTracker, now: Reading, autopilot: Autopilot): Tracked {
  if (modes.owner !== 'ours' || !now.armed) return [modes];
  const isLeaving = modes.pending.some((each) => isOurs(each) && autopilot.modeKind(each.mode) !== 'manual');
  if (isPilotsManualMode(modes, autopilot) && !isLeaving)
    return [
      { ...modes, owner: 'pilot' },
      { type: 'taken', by: 'pilot' },
    ];
  const failsafeFlies = now.failsafe && !modes.acceptsFailsafe && autopilot.failsafeFlies(now.mode);
  return failsafeFlies ? [modes, { type: 'failsafe_flies' }] : [modes];
}

function followArming(modes: ModeTracker, now: Reading, autopilot: Autopilot): Tracked {
  const isNewChoice = modes.change?.atS === now.atS;
  const armedByAgent = modes.arming?.byAgent === true && !isNewChoice;
  const isAgents = armedByAgent || modes.owner === 'ours' || autopilot.modeKind(now.mode) === 'setpoint';
  const isOperators = modes.owner === 'operator' && autopilot.modeKind(now.mode) !== 'manual';
  const human = now.failsafe ? 'failsafe' : isOperators ? 'operator' : 'pilot';
  return [
    { ...modes, owner: isAgents ? 'ours' : human, arming: undefined },
    { type: 'armed', by: isAgents ? 'agent' : human, askedS: modes.arming?.sentS },
  ];
}

/** `finished`: whether the vehicle has left that mode by itself, having done what it was asked to. */
export function noteReading(
  last: ModeTracker,
  now: Reading,
  autopilot: Autopilot,
  finished: (previousMode: number) => boolean,
): Tracked {
  const before = last.seen;
  let modes: ModeTracker = { ...last, seen: now, acceptsFailsafe: last.acceptsFailsafe && now.failsafe };
  const events: ModeEvent[] = [];
  const take = ([next, ...more]: Tracked) => {
    modes = next;
    events.push(...more);
  };

  if (before?.armed && !now.armed)
    take([{ ...modes, owner: 'unknown', disarmedS: now.atS, agentHasFlown: false }, { type: 'disarmed' }]);
  const { change } = modes;
  if (before && now.mode !== before.mode) take(followChange(modes, before, now, autopilot, finished));
  else if (change?.isTakeover && now.atS - change.atS <= FINISH_S && finished(change.from))
    take([modes, { type: 'finished' }]);
  take(followSwitch(modes, now, autopilot));
  take(followDeferred(modes, now, autopilot));
  if (now.armed && !before?.armed) take(followArming(modes, now, autopilot));

  const pending = modes.pending.filter(({ lastS }) => lastS >= now.settledS);
  const arming = modes.arming && modes.arming.sentS + ARMING_S >= now.settledS ? modes.arming : undefined;
  take(followSteadyMode({ ...modes, pending, arming }, now, autopilot));
  return [modes, ...events];
}
