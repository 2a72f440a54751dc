import type { Sample } from '../schema/samples.js';

/** The part of the estimate that a bad score casts doubt on. */
export type Source = 'position' | 'height' | 'heading';

export interface Score {
  /** What was predicted, as the record names it. */
  channel: string;
  /** The prediction's error over its sigma. NaN counts as the worst possible. */
  sigmas: number;
  accuses: Source;
}

export interface Moment {
  nowS: number;
  armed: boolean;
  airborne: boolean;
}

/** Predicts one thing about the telemetry, and scores each new sample against that. */
export interface Channel<State> {
  /** Plain data, because it is part of the kernel's snapshot. */
  initial(): State;
  observe(state: State, sample: Sample, moment: Moment): Score[];
}
