// A healthy fix steps by a few metres now and then: when RTK comes or goes, when the autopilot changes
// receivers, or when the satellites change. The estimate then follows it, and that is no fault either.
import { length, type Vector3 } from '../../geometry/vector.js';
import type { Prediction } from '../../schema/records.js';
import type { GpsSample } from '../../schema/samples.js';
import type { Evidence } from './receivers.js';

const RTK_FLOAT = 5;
/** After the receiver has told of a change, for this long its fix may move as far as a plain fix can be off. */
const CHANGE_S = 3;
export const TOLD_STEP_M = 8;
const TOLD_CLIMB_M = 5;
/** Steps that nothing tells of may add up to this. */
const UNTOLD_STEP_M = 3.6;
/** An estimator rejects a step for up to 10 s, and takes as long again to settle. */
const FOLLOWED_WITHIN_S = 20;

export interface FixSteps {
  /** The receiver in use, and whether it has RTK. */
  source: string | undefined;
  changedS: number;
  untold: { sizeM: number; atS: number };
  /** The last step that was not allowed for. A fix that steps back by as much is where it was. */
  jump?: { stepNedM: Vector3; atS: number };
}

export const newFixSteps = (): FixSteps => ({
  source: undefined,
  changedS: -Infinity,
  untold: { sizeM: 0, atS: -Infinity },
});

export function noteSource(
  steps: FixSteps,
  { receiver = 0, fixType = 0, hasFix }: GpsSample,
  nowS: number,
): void {
  if (!hasFix) return;
  const source = `${receiver} ${fixType >= RTK_FLOAT}`;
  if (source !== (steps.source ?? source)) steps.changedS = nowS;
  steps.source = source;
}

export const isChanging = (steps: FixSteps, nowS: number): boolean => nowS - steps.changedS <= CHANGE_S;

const followsChange = (steps: FixSteps, nowS: number) => nowS - steps.changedS <= FOLLOWED_WITHIN_S;

export const untoldStepM = ({ untold }: FixSteps, nowS: number): number =>
  nowS - untold.atS <= FOLLOWED_WITHIN_S ? untold.sizeM : 0;

/** Whether a healthy receiver could have made this step. If so, the estimate is let follow it. */
export function allowStep(steps: FixSteps, sizeM: number, nowS: number): boolean {
  if (isChanging(steps, nowS)) return sizeM <= TOLD_STEP_M;
  const totalM = untoldStepM(steps, nowS) + sizeM;
  if (totalM <= UNTOLD_STEP_M) steps.untold = { sizeM: totalM, atS: nowS };
  return totalM <= UNTOLD_STEP_M;
}

/** Whether the fix has made a step since then that no healthy receiver makes, and has not come back. */
export const hasLeaptSince = ({ jump }: FixSteps, sinceS: number): boolean =>
  jump !== undefined && jump.atS >= sinceS && length(jump.stepNedM) > TOLD_STEP_M;

/** For how long the estimate has had no step to follow. */
export const settledS = ({ changedS, untold }: FixSteps, nowS: number): number =>
  Math.max(0, nowS - Math.max(changedS, untold.atS) - FOLLOWED_WITHIN_S);

const HORIZONTAL: readonly Prediction[] = ['gps_position', 'position_velocity', 'position_velocity_long'];
const VERTICAL: readonly Prediction[] = ['height_velocity', 'height_velocity_long'];

/** How much of a prediction's miss may be only the estimate on its way to the fix. */
export function allowedMiss(steps: FixSteps, prediction: Prediction, nowS: number): number {
  if (!followsChange(steps, nowS)) return HORIZONTAL.includes(prediction) ? untoldStepM(steps, nowS) : 0;
  if (HORIZONTAL.includes(prediction)) return TOLD_STEP_M;
  return VERTICAL.includes(prediction) ? TOLD_CLIMB_M : 0;
}

/** The sample, without the test ratios that such a step raises. */
export function withoutStepRatios(steps: FixSteps, sample: Evidence, nowS: number): Evidence {
  if (sample.type !== 'estimator') return sample;
  if (followsChange(steps, nowS))
    return { ...sample, ratios: { ...sample.ratios, position: NaN, height: NaN } };
  return untoldStepM(steps, nowS) > 0 ? { ...sample, ratios: { ...sample.ratios, position: NaN } } : sample;
}
