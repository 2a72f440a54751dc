import { BusyError } from './peer.js';

/** Runs jobs one at a time, in order. A job that finds the lane full fails with `BusyError`. */
export class Lane {
  readonly #maxJobs: number;
  #jobs = 0;
  #last: Promise<unknown> = Promise.resolve();

  constructor(maxJobs: number) {
    this.#maxJobs = maxJobs;
  }

  run<T>(job: () => Promise<T>): Promise<T> {
    if (this.#jobs >= this.#maxJobs) return Promise.reject(new BusyError('too many requests are waiting'));
    this.#jobs += 1;
    const result = this.#last.then(job).finally(() => (this.#jobs -= 1));
    this.#last = result.catch(() => undefined);
    return result;
  }
}
