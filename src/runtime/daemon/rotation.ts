/** A disk that stays full must not be given a new file ten times a second. */
const MIN_ERROR_INTERVAL_NS = 5e9;

/** Decides when the record goes on in a new file. */
export class Rotation {
  #errorRotationNs = -Infinity;

  /** Whether to start a file now. The caller must then do so. */
  claim(wanted: 'size' | 'error' | undefined, armed: boolean, timeNs: number): boolean {
    switch (wanted) {
      case undefined:
        return false;
      case 'size':
        // A flight stays in one file.
        return !armed;
      case 'error':
        if (timeNs - this.#errorRotationNs < MIN_ERROR_INTERVAL_NS) return false;
        this.#errorRotationNs = timeNs;
        return true;
    }
  }
}
