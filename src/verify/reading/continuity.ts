// Finds records that are missing from a file whose bytes are all in order.
import { isDeepStrictEqual } from 'node:util';
import type { Doubts } from '../doubts.js';
import { seconds } from '../wording.js';
import type { JoinedCycle } from './joiner.js';

/** Ghost doesn't number its cycles, so a step this many times the mean is taken for a gap. */
const GAP_IN_MEAN_STEPS = 4;

export class Continuity {
  readonly #doubts: Doubts;
  readonly #beginsRun: boolean;
  #firstStampNs: bigint | undefined;
  #previous: JoinedCycle | undefined;

  /** `beginsRun`: the log's opening says that no file came before it. */
  constructor(doubts: Doubts, beginsRun: boolean) {
    this.#beginsRun = beginsRun;
    this.#doubts = doubts;
  }

  /** Returns whether outcomes before this cycle may be missing from the file. Call it for every cycle. */
  isBrokenBefore(cycle: JoinedCycle): boolean {
    const previous = this.#previous;
    this.#previous = cycle;
    this.#firstStampNs ??= cycle.stampNs;
    if (!cycle.precedesLoss && !(cycle.decision && cycle.actuation)) {
      this.#doubts.add(
        'missing_record',
        `cycle ${cycle.index} has no ${cycle.decision ? 'actuation' : 'decision'}`,
      );
    }
    const isOwn = 'inputs' in cycle.assessment.raw_assessment;
    const isBroken = isOwn ? this.#skipsNumbers(previous, cycle) : this.#skipsTime(previous, cycle);
    if (isBroken || cycle.followsLoss) return true;
    // In a log of ours the recount goes on, so that a history which was made up is still a violation.
    return this.#lacksOutcome(previous, cycle) && !isOwn;
  }

  /** A later file of a run starts where the one before ended, which is no gap. */
  #skipsNumbers(previous: JoinedCycle | undefined, cycle: JoinedCycle): boolean {
    const [last, number] = [previous?.decision?.cycle, cycle.decision?.cycle];
    if (!previous) {
      if (number && this.#beginsRun)
        this.#doubts.add('gap', `the first ${number} cycles of the run are missing`);
      return number !== 0;
    }
    if (last === undefined || number === undefined) return true;
    if (number !== last + 1)
      this.#doubts.add('gap', `the guard's count of cycles jumps from ${last} to ${number}`);
    return number !== last + 1;
  }

  #skipsTime(previous: JoinedCycle | undefined, { stampNs, outcomes }: JoinedCycle): boolean {
    if (!previous) return false;
    const meanStepNs = Number(previous.stampNs - (this.#firstStampNs ?? 0n)) / previous.index;
    const predictedInBetween = outcomes.some((outcome) => {
      const sourceNs = 'prediction' in outcome ? outcome.prediction.source_belief_stamp_sim_ns : stampNs;
      return sourceNs > previous.stampNs && sourceNs < stampNs;
    });
    const skips = predictedInBetween || Number(stampNs - previous.stampNs) > GAP_IN_MEAN_STEPS * meanStepNs;
    if (skips) {
      this.#doubts.add(
        'gap',
        `cycles are missing between ${seconds(previous.stampNs)} and ${seconds(stampNs)}`,
      );
    }
    return skips;
  }

  #lacksOutcome(previous: JoinedCycle | undefined, { index, outcomes, assessment }: JoinedCycle): boolean {
    const before = previous?.assessment.calibration_history;
    const now = assessment.calibration_history;
    const grew = now.outcomes_considered - (before?.outcomes_considered ?? 0) > outcomes.length;
    const changedUnfed = before !== undefined && outcomes.length === 0 && !isDeepStrictEqual(before, now);
    if (grew || changedUnfed) {
      this.#doubts.add(
        'missing_record',
        `the history of cycle ${index} counts an outcome that the log lacks`,
      );
    }
    return grew || changedUnfed;
  }
}
