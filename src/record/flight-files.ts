// Which files hold the flight in progress. A restart or a failed write leaves it in several.
import type { LogRecord, MessageOf } from '../schema/records.js';

/** Undefined until the guard has heard the vehicle. */
export const isArmed = ({ vehicle: { armed, mode } }: MessageOf<'/decisions'>): boolean | undefined =>
  armed || mode !== null ? armed : undefined;

/** Follows one run's files. */
export class FlightFiles {
  /** The newest file, and the first of this run that holds the same flight. */
  path = '';
  firstPath = '';
  /** That flight may have begun in the files of an earlier run. */
  continuesLastRun: boolean;
  #isArmed: boolean;

  constructor(continuesLastRun: boolean) {
    this.continuesLastRun = this.#isArmed = continuesLastRun;
  }

  noteRecord({ topic, message }: LogRecord): void {
    if (topic === '/decisions') this.#isArmed = isArmed(message) ?? this.#isArmed;
  }

  noteFile(path: string): void {
    if (path === this.path) return;
    this.path = path;
    this.continuesLastRun &&= this.#isArmed;
    if (!this.#isArmed || this.firstPath === '') this.firstPath = path;
  }
}
