// What the tracker knows, as answers: whose mode this is, and whether another may be asked for.
import type { Autopilot, NamedMode } from '../vehicle/autopilot.js';
import { isOurs, isPilotsManualMode, type ModeTracker, type PendingRequest } from './mode-tracker.js';

/** The link to the autopilot, now. */
export interface LinkFacts {
  readonly nowS: number;
  readonly blind: boolean;
  readonly roundTripS: number;
  /** Answers keep coming, so a request would not wait in a queue. */
  readonly uplinkIsLive: boolean;
}

const RETRY_S = 0.5;
const TRIES = 3;
/** For the time between two frames of the radio, and for jitter on the link. */
const DEBOUNCE_MARGIN_S = 0.04;
/** With no fresh sample of a live radio, a request waits this long. */
const RADIO_WAIT_S = 1;

export const fallbackMode = (autopilot: Autopilot, request: 'brake' | 'land' | 'return'): NamedMode => ({
  request,
  mode: autopilot.fallbackModes[request],
});

/** Our requests that are likely to act yet: not refused, nor overtaken by a later one. */
function awaited({ pending, change }: ModeTracker): PendingRequest[] {
  return pending.filter(
    (each) => isOurs(each) && !each.isDoubted && each.lastS > (change?.requestedS ?? -Infinity),
  );
}

/** The mode that the agent has the vehicle in, or has asked for. */
export function agentsMode(modes: ModeTracker): number {
  return awaited(modes).findLast(({ by }) => by !== 'guard')?.mode ?? modes.seen?.mode ?? NaN;
}

/** By telemetry alone: a request may be lost, refused, or meant for another vehicle. */
export function showsLanding({ seen }: ModeTracker, autopilot: Autopilot): boolean {
  return seen !== undefined && (seen.landing || autopilot.modeKind(seen.mode) === 'land');
}

/** Seen there, with no request of ours on its way that would take it out again. */
export function isIn(modes: ModeTracker, wanted: NamedMode, autopilot: Autopilot): boolean {
  const answer = modes.attempt?.mode === wanted.mode ? modes.attempt.answer : undefined;
  if (answer === 'withheld') return true;
  const isLeaving = awaited(modes).some(({ mode }) => mode !== wanted.mode);
  const mayFlyOn = wanted.request === 'brake' && autopilot.quirks.brakeFliesTargets && answer !== 'accepted';
  return modes.seen?.mode === wanted.mode && !isLeaving && !mayFlyOn;
}

/** Refused, or sent three times and known to be lost. A stalled link is no failure. */
export function hasFailed(modes: ModeTracker, wanted: NamedMode, autopilot: Autopilot): boolean {
  const { attempt, seen } = modes;
  if (attempt?.mode !== wanted.mode || !seen || isIn(modes, wanted, autopilot)) return false;
  const isLost = seen.mode !== wanted.mode && (attempt.sentS[TRIES - 1] ?? Infinity) < seen.settledS;
  return attempt.answer === 'refused' || isLost;
}

function readingIsFresh({ seen }: ModeTracker, link: LinkFacts, autopilot: Autopilot): boolean {
  if (!seen || link.blind || !link.uplinkIsLive) return false;
  return !seen.airborne || link.nowS - seen.atS < autopilot.maxModeAgeS + link.roundTripS;
}

/** A stale reading, or a switch that is on the move, may hide a pilot. Disarmed, anyone may choose a mode. */
export function whoseMode(modes: ModeTracker, link: LinkFacts, autopilot: Autopilot): ModeTracker['owner'] {
  if (!readingIsFresh(modes, link, autopilot) || modes.switches.move?.isPilots === false) return 'unknown';
  if (modes.seen?.armed === false) return 'ours';
  return modes.owner === 'ours' && isPilotsManualMode(modes, autopilot) ? 'unknown' : modes.owner;
}

/** Whether a request sent now lands before any switch that the last sample did not show. */
export function beatsSwitch(
  { switches: { liveS } }: ModeTracker,
  nowS: number,
  { radio }: Autopilot,
): boolean {
  return liveS === undefined || radio.isRepaired || nowS - liveS < radio.debounceS - DEBOUNCE_MARGIN_S;
}

/** Whether a request for a mode may leave now, while the mode is `owner`'s. */
export function mayRequest(
  modes: ModeTracker,
  link: LinkFacts,
  autopilot: Autopilot,
  owner: 'ours' | 'pilot' = 'ours',
): boolean {
  const hasWaited = link.nowS - modes.radioFreshS >= RADIO_WAIT_S;
  return (
    whoseMode(modes, link, autopilot) === owner && (hasWaited || beatsSwitch(modes, link.nowS, autopilot))
  );
}

/**
 * The same for an agent's request, which cannot wait for the next sample of the radio. So it is held only to
 * the age that this link's samples have when none is missing.
 */
export function mayPass(
  modes: ModeTracker,
  link: LinkFacts,
  autopilot: Autopilot,
  owner: 'ours' | 'pilot',
): boolean {
  const usualAgeS = link.roundTripS + 2 / autopilot.radio.streamHz;
  const isUsual = link.nowS - (modes.switches.liveS ?? NaN) < usualAgeS;
  return isUsual ? whoseMode(modes, link, autopilot) === owner : mayRequest(modes, link, autopilot, owner);
}

/** The pilot's mode, if a request of ours landed after the switch and the autopilot is one to be repaired. */
export function modeToRepair(
  { switches: { move }, seen }: ModeTracker,
  autopilot: Autopilot,
  latchedS = -Infinity,
): NamedMode | undefined {
  if (!autopilot.radio.isRepaired || !move?.isPilots || move.mode === undefined || !seen || seen.failsafe)
    return undefined;
  // A hand-back from before a latch must not end it.
  if (autopilot.modeKind(move.mode) === 'setpoint' && move.atS < latchedS) return undefined;
  const isOverridden = seen.mode !== move.mode && move.crossed.includes(seen.mode);
  return isOverridden ? { request: 'pilot', mode: move.mode } : undefined;
}

/** Whether the guard should ask for a mode that it wants: that is needed, due and safe. */
export function isRequestDue(
  modes: ModeTracker,
  wanted: NamedMode,
  link: LinkFacts,
  autopilot: Autopilot,
): boolean {
  if (wanted.request === 'pilot') return mayRequest(modes, link, autopilot, 'pilot');
  if (isIn(modes, wanted, autopilot) || !mayRequest(modes, link, autopilot)) return false;
  const lastS = modes.attempt?.mode === wanted.mode ? modes.attempt.sentS.at(-1) : undefined;
  if (lastS === undefined) return true;
  // With no fresh sample each request is a risk, so it is repeated only once it is known to be lost.
  const isLost = lastS < (modes.seen?.settledS ?? -Infinity);
  return link.nowS - lastS >= RETRY_S && (isLost || beatsSwitch(modes, link.nowS, autopilot));
}

/** Call each cycle, with the mode that it wants. Tries count only while that stays the same and is not reached. */
export function noteWanted(
  modes: ModeTracker,
  wanted: NamedMode | undefined,
  nowS: number,
  autopilot: Autopilot,
): ModeTracker {
  let attempt = modes.attempt?.mode === wanted?.mode ? modes.attempt : undefined;
  if (attempt && wanted && isIn(modes, wanted, autopilot)) attempt = { ...attempt, sentS: [] };
  return { ...modes, attempt, radioFreshS: beatsSwitch(modes, nowS, autopilot) ? nowS : modes.radioFreshS };
}

/** Call as the guard asks for a mode. */
export function noteTry(
  modes: ModeTracker,
  { mode, command, withheld }: { mode: number; command: number; withheld: boolean },
  nowS: number,
): ModeTracker {
  const last = modes.attempt?.mode === mode ? modes.attempt : undefined;
  const sentS = [...(last?.sentS.slice(0, TRIES) ?? []), nowS];
  const answer = withheld ? 'withheld' : last?.answer === 'refused' && sentS.length > 1 ? 'refused' : 'none';
  return { ...modes, attempt: { mode, command, sentS, answer } };
}
