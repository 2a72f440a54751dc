// The pilot's mode switches, as the radio's channels show them. A switch shows before the autopilot acts
// on it, and also when it selects the mode that is already in force, which no heartbeat shows.
import type { ModeSwitch } from '../vehicle/autopilot.js';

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
}

export const NO_RADIO: SwitchWatch = { settled: undefined, liveS: undefined, move: undefined };

function movedSwitch(from: readonly ModeSwitch[], to: readonly ModeSwitch[]): ModeSwitch | undefined {
  return to.findLast((now) => from.some((was) => was.name === now.name && was.position !== now.position));
}

/**
 * `switches` is undefined without a live radio. A switch that is back within `bounceS` has not moved.
 * `crossedSince` gives our requests that a move may have met.
 */
export function seeSwitches(
  watch: SwitchWatch,
  switches: readonly ModeSwitch[] | undefined,
  atS: number,
  bounceS: number,
  crossedSince: (afterS: number) => number[],
): SwitchWatch {
  if (!switches) return { ...NO_RADIO, settled: watch.settled };
  const { settled = switches, move } = watch;
  const moved = movedSwitch(move?.to ?? settled, switches);
  if (!moved) return { settled: move ? settled : switches, liveS: atS, move };
  if (move && !movedSwitch(settled, switches) && atS - move.afterS < bounceS)
    return { settled, liveS: atS, move: undefined };

  const afterS = watch.liveS ?? atS;
  const crossed = [...new Set([...(move?.crossed ?? []), ...crossedSince(afterS)])];
  return {
    settled,
    liveS: atS,
    move: { to: switches, mode: moved.mode, afterS, atS, crossed, isPilots: false },
  };
}
