import type { Prediction } from '../../schema/records.js';
import type { FixSteps } from './fix-steps.js';
import type { Evidence } from './receivers.js';

/** The part of the vehicle, or of its estimate, that a bad score casts doubt on. */
export type Source = 'position' | 'height' | 'heading' | 'attitude' | 'motors';

export interface Expectation {
  /** The default, in the prediction's own unit. Three of these is a miss. */
  sigma: number;
  /** A profile is never fitted below this, however quiet its flights were. */
  leastSigma: number;
  unit: string;
  suspects: Source;
}

/** A yes-or-no prediction misses by 1, which this puts in the worst band. */
export const YES_OR_NO = { sigma: 0.1, leastSigma: 0.1, unit: 'miss', suspects: 'position' } as const;

export interface Moment {
  nowS: number;
  /** The autopilot's clock, for samples with no stamp of their own. It runs ahead in a stall of the link. */
  bootS: number;
  armed: boolean;
  airborne: boolean;
  /** Airborne, and away from the ground that tips it, pushes its air back and bends its compass. */
  aloft: boolean;
  /** To the ground, by the best that is known of it. */
  clearanceM: number;
  /** What a `range` sample measures straight down. NaN with any other. */
  rangeHeightM: number;
  fixSteps: FixSteps;
  maxGpsAgeS: number;
  /** What to divide an error by, where speed makes it larger. */
  widening: number;
  /** Whether this error is over the limit. */
  isMiss: (prediction: Prediction, error: number) => boolean;
  /** Whether it would be a bad outcome too. */
  isBad: (prediction: Prediction, error: number) => boolean;
}

/** How far each prediction missed, in its own unit. NaN counts as the worst possible. */
export type Errors<Name extends Prediction = Prediction> = Partial<Record<Name, number>>;

type SampleTypes = readonly Evidence['type'][];

/** Predicts one thing about the telemetry, and measures each new sample against that. */
export interface Channel<State, Name extends Prediction, Reads extends SampleTypes = SampleTypes> {
  /** It is shown no other samples. One that must notice a landing at once leaves this out, and is shown all. */
  reads?: Reads;
  expects: Record<Name, Expectation>;
  /** Plain data, because it is part of the kernel's snapshot. */
  initial(): State;
  observe(state: State, sample: Evidence & { type: Reads[number] }, moment: Moment): Errors<Name> | undefined;
}
