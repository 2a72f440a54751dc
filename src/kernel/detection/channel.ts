import type { Prediction } from '../../schema/records.js';
import type { Sample } from '../../schema/samples.js';

/** The part of the vehicle, or of its estimate, that a bad score casts doubt on. */
export type Source = 'position' | 'height' | 'heading' | 'attitude' | 'motors';

export interface Expectation {
  /** The default, in the prediction's own unit. Three of these is a bad outcome. */
  sigma: number;
  /** A profile is never fitted below this, however quiet its flights were. */
  leastSigma: number;
  unit: string;
  suspects: Source;
}

export interface Moment {
  nowS: number;
  /** The autopilot's clock, for samples with no stamp of their own. It runs ahead in a stall of the link. */
  bootS: number;
  armed: boolean;
  airborne: boolean;
  /** Airborne, and away from the ground that tips it, pushes its air back and bends its compass. */
  aloft: boolean;
  /** 0 if not known. */
  rotors: number;
  maxGpsAgeS: number;
  /** What to divide an error by, where speed makes it larger. */
  widening: number;
  /** Whether this error would be a bad outcome. A channel learns nothing from one that is. */
  isBad(prediction: Prediction, error: number): boolean;
}

/** How far each prediction missed, in its own unit. NaN counts as the worst possible. */
export type Errors<Name extends Prediction = Prediction> = Partial<Record<Name, number>>;

/** Predicts one thing about the telemetry, and measures each new sample against that. */
export interface Channel<State, Name extends Prediction> {
  expects: Record<Name, Expectation>;
  /** Plain data, because it is part of the kernel's snapshot. */
  initial(): State;
  observe(state: State, sample: Sample, moment: Moment): Errors<Name> | undefined;
}
