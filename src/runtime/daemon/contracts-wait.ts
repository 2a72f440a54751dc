import { errorText } from '../../record/error-text.js';
import { BusyError } from '../threads/peer.js';
import { within } from '../threads/within.js';

/** The ledger's thread must load its code too, which takes seconds on a busy Pi. */
const PATIENCE_MS = { inFlight: 5000, onGround: 30_000 };

/**
 * The start's wait for the contracts. A stalled ledger must not leave the vehicle unguarded and its operators cut
 * off, so the start goes on without it. No agent may be heard until then, since nothing would limit it.
 */
export class ContractsWait {
  readonly #started: Promise<unknown>;
  #isOver = false;

  /** @param started Resolves once the kernel has the contracts. */
  constructor(started: Promise<void>) {
    this.#started = started.then(() => (this.#isOver = true));
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  /** Throws what `started` throws, if that comes in time. */
  async patiently(inFlight: boolean): Promise<void> {
    await within(PATIENCE_MS[inFlight ? 'inFlight' : 'onGround'], this.#started).catch((error: unknown) => {
      if (!(error instanceof BusyError)) throw error;
    });
  }

  /** Calls `onOver` now, or else says why not, and calls it later. A problem of null is over. */
  report(onProblem: (problem: string | null) => void, onOver: () => void): void {
    if (this.#isOver) {
      onOver();
      return;
    }
    onProblem('the ledger does not answer; guarding goes on, but no agent is heard until it does');
    this.#started.then(
      () => {
        onProblem(null);
        onOver();
      },
      (error: unknown) => onProblem(`${errorText(error)}; no agent is heard in this run`),
    );
  }
}
