// Position should move by the integral of velocity, whatever the manoeuvre. It doesn't when the
// estimator is being dragged by a sensor that disagrees with the others, or jumps.
import { add, horizontalLength, length, scale, subtract, type Vector3 } from '../../geometry/vector.js';
import type { PositionSample } from '../../schema/samples.js';
import type { Channel } from '../channel.js';

const WINDOW_S = 1;
const MAX_STEP_S = 1.5;
/** Keeps the window small however fast positions stream. */
const MIN_SPACING_S = 0.04;
const SIGMA_M = 0.3;
/** Covers stamps that are a few tens of milliseconds off. */
const SIGMA_PER_SPEED_S = 0.03;

interface State {
  last: PositionSample | undefined;
  /** Position less integrated velocity, which a healthy estimate keeps nearly constant. Oldest first. */
  residuals: { bootS: number; nedM: Vector3 }[];
  travelledNedM: Vector3;
}

export const positionVelocity: Channel<State> = {
  initial: () => ({ last: undefined, residuals: [], travelledNedM: [0, 0, 0] }),

  observe(state, sample, { airborne }) {
    if (sample.type !== 'position' || sample.bootS === state.last?.bootS) return [];
    const { last } = state;
    const { bootS, positionNedM, velocityNedMps } = sample;
    if (!Number.isFinite(length(positionNedM) + length(velocityNedMps))) {
      state.last = undefined;
      return airborne ? [{ channel: 'position_velocity', sigmas: NaN, accuses: 'position' }] : [];
    }

    state.last = sample;
    const stepS = bootS - (last?.bootS ?? NaN);
    const announcedReset = sample.quality?.resetCount !== last?.quality?.resetCount;
    // On the ground the estimator moves its origin and its height datum at will.
    if (!last || !airborne || announcedReset || !(stepS > 0 && stepS <= MAX_STEP_S)) {
      state.travelledNedM = [0, 0, 0];
      state.residuals = [{ bootS, nedM: positionNedM }];
      return [];
    }

    state.travelledNedM = add(
      state.travelledNedM,
      scale(add(last.velocityNedMps, velocityNedMps), stepS / 2),
    );
    const nedM = subtract(positionNedM, state.travelledNedM);
    while (bootS - (state.residuals[1]?.bootS ?? bootS) >= WINDOW_S) state.residuals.shift();
    const errorNedM = subtract(nedM, state.residuals[0]?.nedM ?? nedM);
    if (bootS - (state.residuals.at(-1)?.bootS ?? -Infinity) >= MIN_SPACING_S)
      state.residuals.push({ bootS, nedM });

    // Between slow samples the path of the velocity is unknown, up to about its whole change.
    const unseenM = (length(subtract(velocityNedMps, last.velocityNedMps)) * stepS) / 4;
    const sigmaM = SIGMA_M + SIGMA_PER_SPEED_S * length(velocityNedMps) + unseenM;
    return [
      { channel: 'position_velocity', sigmas: horizontalLength(errorNedM) / sigmaM, accuses: 'position' },
      { channel: 'height_velocity', sigmas: Math.abs(errorNedM[2]) / sigmaM, accuses: 'height' },
    ];
  },
};
