// A receiver measures velocity by Doppler shift and position by range, and the two should agree. They
// don't when the position jumps, walks off or freezes, even if the estimator has followed it.
import { offsetNedM } from '../../../geometry/place.js';
import {
  add,
  distanceToPath,
  length,
  scale,
  subtract,
  type Vector3,
  ZERO,
} from '../../../geometry/vector.js';
import type { GpsSample } from '../../../schema/samples.js';
import type { Channel } from '../channel.js';
import { allowStep, isChanging, TOLD_STEP_M, untoldStepM } from '../fix-steps.js';
import { follow, followVector, isContinuous } from '../series.js';

const MEMORY_S = 10;
const RATIO_SMOOTHING_S = 1.5;
/** A fix waits up to this long in the autopilot before it is sent. */
const MAX_WAIT_S = 0.2;
/** From one fix to the next, more than this is a step and less is a slip. */
const LEAST_STEP_M = 1.5;
/** After that it is for the estimator's channels to say whether the estimate has come to agree with the fix. */
const LEAP_LASTS_S = 2;

interface State {
  last: { fix: GpsSample; velocityNedMps: Vector3; bootS: number } | undefined;
  /** Movement less integrated velocity, fading. A walk keeps it up, and a step does not. */
  slipNedM: Vector3;
  /** A jump that no healthy receiver makes. It is kept out of the slip, as it is news only for a moment. */
  leap: { stepNedM: Vector3; atS: number } | undefined;
  unseenM: number;
  /** The estimator's position test ratio, smoothed. */
  ratio: { mean: number; bootS: number };
}

const READS = ['estimator', 'gps'] as const;

export const gpsTrack: Channel<State, 'gps_track' | 'gps_walk' | 'gps_step', typeof READS> = {
  reads: READS,
  expects: {
    gps_track: { sigma: 0.9, leastSigma: 0.3, unit: 'm', suspects: 'position' },
    // The geometric mean of that slip and the estimator's doubt. Healthy flights raise one or the other.
    gps_walk: { sigma: 0.17, leastSigma: 0.13, unit: '√m', suspects: 'position' },
    gps_step: { sigma: 0.9, leastSigma: 0.9, unit: 'm', suspects: 'position' },
  },
  initial: () => ({
    last: undefined,
    slipNedM: ZERO,
    leap: undefined,
    unseenM: 0,
    ratio: { mean: 0, bootS: NaN },
  }),

  observe(state, sample, moment) {
    if (sample.type === 'estimator') {
      const stepS = moment.bootS - state.ratio.bootS;
      const ratio = Math.min(Math.abs(sample.ratios.position), 1) / moment.widening || 0;
      const mean = isContinuous(stepS) ? follow(state.ratio.mean, ratio, stepS, RATIO_SMOOTHING_S) : 0;
      state.ratio = { mean, bootS: moment.bootS };
    }
    if (sample.type !== 'gps') return undefined;
    const { last } = state;
    const { bootS } = moment;
    const velocityNedMps: Vector3 = [...sample.velocityNeMps, 0];
    const stepS = bootS - (last?.bootS ?? NaN);
    const usable =
      sample.hasFix &&
      moment.airborne &&
      Number.isFinite(length(velocityNedMps) + sample.latitudeDeg + sample.longitudeDeg);
    // The first fix after a stall on the link is timed late. Waiting for the clock to pass it undoes that.
    if (usable && (stepS === 0 || isContinuous(-stepS))) return undefined;
    state.last = usable ? { fix: sample, velocityNedMps, bootS } : undefined;
    if (!moment.airborne) state.slipNedM = ZERO;
    if (!usable || !last || !isContinuous(stepS)) return undefined;

    const travelledNedM = scale(add(last.velocityNedMps, velocityNedMps), stepS / 2);
    const movedNedM = subtract(offsetNedM(last.fix, sample), travelledNedM);
    const unseenM = (length(subtract(velocityNedMps, last.velocityNedMps)) * stepS) / 2;
    state.unseenM = Math.max(unseenM, state.unseenM * (1 - stepS / MEMORY_S));

    const waitedNedM = scale(velocityNedMps, MAX_WAIT_S);
    const beyondWaitM = (slipNedM: Vector3) => distanceToPath(slipNedM, [scale(waitedNedM, -1), waitedNedM]);
    const { fixSteps, nowS } = moment;
    const isStep = isChanging(fixSteps, nowS) || beyondWaitM(movedNedM) - unseenM > LEAST_STEP_M;
    const isAllowed = isStep && allowStep(fixSteps, length(movedNedM), nowS);
    const isJump = isStep && !isAllowed;
    const { jump } = fixSteps;
    const isBack = isJump && jump && beyondWaitM(add(jump.stepNedM, movedNedM)) < LEAST_STEP_M;
    const isLeap = isJump && !isBack && length(movedNedM) > TOLD_STEP_M;
    if (isJump) fixSteps.jump = isBack ? undefined : { stepNedM: movedNedM, atS: nowS };
    if (isLeap) state.leap = fixSteps.jump;
    else if (!isAllowed) state.slipNedM = isBack ? ZERO : add(state.slipNedM, movedNedM);
    if (isBack || nowS - (state.leap?.atS ?? nowS) > LEAP_LASTS_S) state.leap = undefined;

    const missNedM = add(state.slipNedM, state.leap?.stepNedM ?? ZERO);
    const error = Math.max(0, beyondWaitM(missNedM) - state.unseenM) / moment.widening;
    state.slipNedM = followVector(state.slipNedM, ZERO, stepS, MEMORY_S);
    const errors = { gps_track: error, gps_walk: Math.sqrt(error * state.ratio.mean) };
    return isAllowed ? { ...errors, gps_step: untoldStepM(fixSteps, nowS) / moment.widening } : errors;
  },
};
