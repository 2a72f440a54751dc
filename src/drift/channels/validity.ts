// What was valid should stay valid. A sensor that the vehicle never had is no fault.
import type { Channel, Score } from '../channel.js';

/** A yes-or-no prediction has no sigma. A miss goes in the worst band. */
const MISS_SIGMAS = 10;
const GPS_SILENCE_S = 2.5;
/** A vehicle that stays disarmed this long without its fix may have been carried indoors. */
const FORGET_FIX_S = 20;

interface State {
  wasValid: boolean;
  fixS: number | undefined;
  gpsS: number;
}

function score(channel: string, held: boolean): Score {
  return { channel, sigmas: held ? 0 : MISS_SIGMAS, accuses: 'position' };
}

export const validity: Channel<State> = {
  initial: () => ({ wasValid: false, fixS: undefined, gpsS: -Infinity }),

  observe(state, sample, { nowS, armed }) {
    if (!armed && nowS - (state.fixS ?? nowS) > FORGET_FIX_S) state.fixS = undefined;

    if (sample.type === 'gps') {
      state.gpsS = nowS;
      if (sample.hasFix) state.fixS = nowS;
      return state.fixS === undefined ? [] : [score('gps_fix', sample.hasFix)];
    }
    if (sample.type !== 'estimator') return [];

    state.wasValid ||= sample.valid;
    const scores = state.wasValid ? [score('estimate_valid', sample.valid)] : [];
    if (state.fixS !== undefined && nowS - state.gpsS > GPS_SILENCE_S) scores.push(score('gps_fix', false));
    return scores;
  },
};
