// Position should move by the integral of velocity, whatever the manoeuvre. It doesn't when the
// estimator is being dragged by a sensor that disagrees with the others, or jumps.
import {
  add,
  horizontalLength,
  length,
  scale,
  subtract,
  type Vector3,
  ZERO,
} from '../../../geometry/vector.js';
import type { PositionSample } from '../../../schema/samples.js';
import type { Channel } from '../channel.js';
import { followVector, isContinuous, remember } from '../series.js';

/** Over a second, so that even at 1 Hz a jump is scored twice. */
const SHORT_S = 1.1;
const LONG_S = 6;

interface State {
  last: PositionSample | undefined;
  /** With nothing to fix its position, an estimator's is no prediction of anything. */
  isUnaided: boolean;
  /** Movement less integrated velocity, which a healthy estimate keeps nearly constant. */
  slipNedM: Vector3;
  recent: { atS: number; slipNedM: Vector3 }[];
  usualSlipNedM: Vector3;
  /** How much of the long slip may be only the path of the velocity between slow samples. */
  unseenM: number;
}

const initial = (): State => ({
  last: undefined,
  isUnaided: false,
  slipNedM: ZERO,
  recent: [],
  usualSlipNedM: ZERO,
  unseenM: 0,
});

type Name = 'position_velocity' | 'height_velocity' | 'position_velocity_long' | 'height_velocity_long';

const READS = ['gps', 'estimator', 'position'] as const;

export const positionVelocity: Channel<State, Name, typeof READS> = {
  reads: READS,
  expects: {
    position_velocity: { sigma: 0.55, leastSigma: 0.05, unit: 'm', suspects: 'position' },
    height_velocity: { sigma: 0.5, leastSigma: 0.06, unit: 'm', suspects: 'height' },
    position_velocity_long: { sigma: 1.4, leastSigma: 0.2, unit: 'm', suspects: 'position' },
    height_velocity_long: { sigma: 1.1, leastSigma: 0.15, unit: 'm', suspects: 'height' },
  },
  initial,

  observe(state, sample, { airborne, widening }) {
    // What the estimator corrects once a lost fix is back is no news.
    if (sample.type === 'gps' && !sample.hasFix) state.usualSlipNedM = state.slipNedM;
    if (sample.type === 'estimator') state.isUnaided = !sample.valid;
    if (sample.type !== 'position' || sample.bootS === state.last?.bootS) return undefined;
    const { last, isUnaided } = state;
    const { bootS, positionNedM, velocityNedMps } = sample;
    if (!Number.isFinite(length(positionNedM) + length(velocityNedMps))) {
      state.last = undefined;
      return airborne ? { position_velocity: NaN } : undefined;
    }

    const stepS = bootS - (last?.bootS ?? NaN);
    // On the ground the estimator moves its origin and its height datum at will.
    if (!last || !airborne || !isContinuous(stepS)) {
      Object.assign(state, initial(), { last: sample, isUnaided, recent: [{ atS: bootS, slipNedM: ZERO }] });
      return undefined;
    }
    state.last = sample;
    // A step that the estimator announces is a reset. Any other is a jump.
    if (sample.quality?.resetCount !== last.quality?.resetCount) return undefined;

    const travelledNedM = scale(add(last.velocityNedMps, velocityNedMps), stepS / 2);
    const slipNedM = add(state.slipNedM, subtract(subtract(positionNedM, last.positionNedM), travelledNedM));
    state.slipNedM = slipNedM;
    remember(state.recent, { atS: bootS, slipNedM }, SHORT_S);
    state.usualSlipNedM = followVector(state.usualSlipNedM, slipNedM, stepS, LONG_S);
    const shortNedM = subtract(slipNedM, state.recent[0]?.slipNedM ?? slipNedM);
    const longNedM = subtract(slipNedM, state.usualSlipNedM);

    // Between slow samples the path of the velocity is unknown, up to about its whole change.
    const unseenM = (length(subtract(velocityNedMps, last.velocityNedMps)) * stepS) / 2;
    state.unseenM = Math.max(unseenM, state.unseenM * (1 - stepS / LONG_S));
    const beyond = (missM: number, excusedM: number) => Math.max(0, missM - excusedM) / widening;
    const ofHeight = {
      height_velocity: beyond(Math.abs(shortNedM[2]), unseenM),
      height_velocity_long: beyond(Math.abs(longNedM[2]), state.unseenM),
    };
    if (isUnaided) return ofHeight;
    return {
      position_velocity: beyond(horizontalLength(shortNedM), unseenM),
      position_velocity_long: beyond(horizontalLength(longNedM), state.unseenM),
      ...ofHeight,
    };
  },
};
