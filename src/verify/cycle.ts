import type { Doubts } from './doubts.js';
import { Continuity } from './reading/continuity.js';
import type { JoinedCycle } from './reading/joiner.js';
import type { History } from './reading/records.js';
import type { Terms } from './terms.js';
import { badCount, OutcomeWindow, type Recount } from './window.js';

/** `mode_unknown`: telemetry is too old to show who has the vehicle. */
export type Hindrance = 'kill' | 'mode_unknown';

/** A cycle's records, with what the verifier works out from them. */
export interface Cycle extends JoinedCycle {
  /** The last W outcomes, for the W that the log is judged by. */
  recounted: Recount;
  /** The same for the W of the log's own config, which is what the cycle's history must equal. */
  recountedAsConfigured: Recount;
  /** The history that meets the drift precondition, if one does: n >= M and d >= K. */
  drift: History | undefined;
  /** From the frames before it. */
  hindrance: Hindrance | undefined;
}

/** Works out each cycle's windows and precondition. */
export class Recounter {
  readonly #terms: Terms;
  readonly #continuity: Continuity | undefined;
  #windows: [asJudged: OutcomeWindow, asConfigured: OutcomeWindow];

  constructor(terms: Terms, doubts: Doubts) {
    this.#terms = terms;
    this.#continuity = terms.compat
      ? undefined
      : new Continuity(doubts, terms.opening?.previous_file === null);
    this.#windows = this.#newWindows(true);
  }

  complete(cycle: JoinedCycle, hindrance: Hindrance | undefined): Cycle {
    const followsLoss = this.#continuity?.isBrokenBefore(cycle) ?? false;
    if (followsLoss) this.#windows = this.#newWindows(false);
    // After a loss, the outcomes that waited may be from either side of it.
    const outcomes = followsLoss ? cycle.outcomes.slice(-1) : cycle.outcomes;
    const recounted = this.#windows[0].advance(outcomes);
    const recountedAsConfigured = this.#windows[1].advance(outcomes);
    const drift = this.#drift(cycle.assessment.calibration_history, recounted);
    return Object.assign(cycle, { followsLoss, recounted, recountedAsConfigured, drift, hindrance });
  }

  /** A history that hides bad outcomes excuses nothing, so the recount can meet the precondition too. */
  #drift(stated: History, recounted: Recount): History | undefined {
    const { parameters, compat, isWindowStated } = this.#terms;
    const fires = (history: History) =>
      history.outcomes_considered >= parameters.min_outcomes &&
      badCount(history) >= parameters.downgrade_threshold;
    if (fires(stated)) return stated;
    const isSameWindow = isWindowStated || recounted.outcomes_considered <= stated.outcomes_considered;
    return !compat && isSameWindow && fires(recounted) ? recounted : undefined;
  }

  #newWindows(isFromStart: boolean): [OutcomeWindow, OutcomeWindow] {
    const { parameters, opening } = this.#terms;
    return [
      new OutcomeWindow(parameters.max_history, isFromStart),
      new OutcomeWindow((opening?.config.baud ?? parameters).max_history, isFromStart),
    ];
  }
}
