import type { Outcome } from './flight.js';
import type { Plan } from './plan.js';

/** Takes out ever shorter runs of moves, as long as the flight still breaks the same rule. */
export async function shrink(
  plan: Plan,
  failed: Outcome,
  fly: (plan: Plan) => Promise<Outcome>,
): Promise<Outcome> {
  let moves = plan.moves.filter(({ atS }) => atS <= failed.flownS);
  for (let size = Math.ceil(moves.length / 2); size >= 1; size = Math.floor(size / 2)) {
    for (let end = moves.length; end > 0; end -= size) {
      const fewer = moves.toSpliced(Math.max(0, end - size), Math.min(size, end));
      const durationS = Math.min(failed.flownS + 10, (fewer.at(-1)?.atS ?? 0) + 60, plan.durationS);
      const outcome = await fly({ ...plan, moves: fewer, durationS });
      if (outcome.failure?.rule === failed.failure?.rule) [moves, failed] = [fewer, outcome];
    }
  }
  return failed;
}
