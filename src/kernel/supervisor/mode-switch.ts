// The pilot's mode switches, as the radio's channels show them. A switch shows before the autopilot acts
// on it, and also when it selects the mode that is already in force, which no heartbeat shows.
import type { ModeSwitch, Radio } from '../vehicle/autopilot.js';

export interface SwitchMove {
  readonly to: readonly ModeSwitch[];
  /** What it selects, if anything. */
  readonly mode: number | undefined;
  /** It moved between these two samples. */
  readonly afterS: number;
  readonly atS: number;
  /** The modes of our own requests that may land after it. */
  readonly crossed: readonly number[];
  /** Known to be a pilot's hand, and no receiver's failsafe value or bounce. */
  readonly isPilots: boolean;
}

export interface SwitchWatch {
  /** Where the autopilot is known to have them. It outlasts a loss of the radio. */
  readonly settled: readonly ModeSwitch[] | undefined;
  /** The last sample, while the radio is live. */
  readonly liveS: number | undefined;
  readonly move: SwitchMove | undefined;
  /** A pilot's mode that Resume has answered, while the radio has yet to show the switch that chose it. */
  readonly answeredMode?: number;
}

export const NO_RADIO: SwitchWatch = { settled: undefined, liveS: undefined, move: undefined };

function movedSwitch(from: readonly ModeSwitch[], to: readonly ModeSwitch[]): ModeSwitch | undefined {
  return to.findLast((now) => from.some((was) => was.name === now.name && was.position !== now.position));
}

export interface Surroundings {
  readonly radio: Radio;
  /** Whether a switch to this mode takes the vehicle with nothing else to show it: the mode is in force. */
  readonly isTakeover: (mode: number | undefined) => boolean;
  /** Our requests that a move may have met. */
  readonly crossedSince: (afterS: number) => number[];
}

/** A switch that is back within this time has not moved. */
function bounceS(mode: number | undefined, { radio, isTakeover }: Surroundings): number {
  // Where a lost receiver's values look like a switch, one that comes back was the radio: the autopilot would
  // have followed a hand. Only if its mode is in force can nothing tell, and then the pilot has the benefit.
  return radio.lossShowsWithinS > 0 && !isTakeover(mode) ? Infinity : radio.debounceS;
}

/** A takeover that waits for word of the receiver outlasts the values of one that is lost just after it. */
function awaitsProof(move: SwitchMove, isBack: boolean, atS: number, around: Surroundings): boolean {
  if (move.isPilots || around.radio.lossShowsWithinS <= 0 || !around.isTakeover(move.mode)) return false;
  return !isBack || atS - move.atS > around.radio.unreportedLossS;
}

/** `switches` is undefined without a live radio. */
export function seeSwitches(
  watch: SwitchWatch,
  switches: readonly ModeSwitch[] | undefined,
  atS: number,
  around: Surroundings,
): SwitchWatch {
  if (!switches) return { ...watch, liveS: undefined, move: undefined };
  const { settled = switches, move } = watch;
  const moved = movedSwitch(move?.to ?? settled, switches);
  if (!moved) return { settled: move ? settled : switches, liveS: atS, move };
  if (moved.mode !== undefined && moved.mode === watch.answeredMode)
    return { settled: switches, liveS: atS, move: undefined };
  const isBack = !movedSwitch(settled, switches);
  if (move && awaitsProof(move, isBack, atS, around)) return { settled, liveS: atS, move };
  if (move && isBack && atS - move.afterS < bounceS(moved.mode, around))
    return { settled, liveS: atS, move: undefined };

  const afterS = watch.liveS ?? atS;
  const crossed = [...new Set([...(move?.crossed ?? []), ...around.crossedSince(afterS)])];
  return {
    settled,
    liveS: atS,
    move: { to: switches, mode: moved.mode, afterS, atS, crossed, isPilots: false },
  };
}

export const withoutMove = (watch: SwitchWatch): SwitchWatch => ({ ...watch, move: undefined });

/** The autopilot has the switches where the move left them. A pilot's move is kept while a request may cross it. */
export function settleMove(watch: SwitchWatch, isPilots: boolean): SwitchWatch {
  const { move } = watch;
  return move ? { ...watch, settled: move.to, move: isPilots ? { ...move, isPilots } : undefined } : watch;
}

/** Our request for this mode has landed before the switch acted. */
export function landedFirst(watch: SwitchWatch, mode: number): SwitchWatch {
  const { move } = watch;
  return move
    ? { ...watch, move: { ...move, crossed: move.crossed.filter((each) => each !== mode) } }
    : watch;
}

/**
 * Whoever asks for a mode now has the last word, so nothing is left to repair. A move that `isSpent` selects nothing
 * any more, but may still prove to be a lost receiver's.
 */
export function overruled(watch: SwitchWatch, isSpent: boolean): SwitchWatch {
  const { move } = watch;
  if (!move || move.isPilots) return withoutMove(watch);
  return { ...watch, move: { ...move, crossed: [], mode: isSpent ? undefined : move.mode } };
}

/** A switch whose mode had come before Resume is answered by it. One that had moved by `actedByS` has acted. */
export function answerByResume(
  watch: SwitchWatch,
  { mode, isPilots }: { mode: number; isPilots: boolean },
  actedByS: number,
): SwitchWatch {
  const { settled, liveS, move } = watch;
  // A move that is found as the radio comes back may be of any age.
  const hasActed = move && (move.isPilots || move.atS <= actedByS || (isPilots && move.afterS === move.atS));
  if (hasActed && move.mode === mode) return settleMove(watch, false);
  const isUnseen = isPilots && liveS === undefined && settled?.every((each) => each.mode !== mode);
  return isUnseen ? { ...watch, answeredMode: mode } : watch;
}
