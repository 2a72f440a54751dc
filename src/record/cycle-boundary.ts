import type { LogRecord } from '../schema/records.js';

/** Tells where a stream of records may be cut without parting the records of one cycle. */
export class CycleBoundary {
  #openCycleNs: number | undefined;

  /** Whether a cut just before `record` is allowed. Call it once for every record, in order. */
  precedes({ topic, timeNs }: LogRecord): boolean {
    const isInsideCycle = timeNs === this.#openCycleNs;
    switch (topic) {
      case '/predictions/outcomes':
      case '/self_assessment/calibrated':
        this.#openCycleNs = timeNs;
        break;
      case '/actuations':
        this.#openCycleNs = undefined;
        break;
      default:
    }
    return !isInsideCycle;
  }
}
