// What was valid should stay valid. A sensor that the vehicle never had is no fault.
import type { Channel, Errors } from '../channel.js';

const GPS_SILENCE_S = 1.5;
/** A vehicle that stays disarmed this long without its fix may have been carried indoors. */
const FORGET_FIX_S = 20;
/** A yes-or-no prediction misses by 1, which this puts in the worst band. */
const YES_OR_NO = { sigma: 0.1, leastSigma: 0.1, unit: 'miss', accuses: 'position' } as const;

interface State {
  wasValid: boolean;
  fixS: number | undefined;
  gpsS: number;
  /** The wait between the last two GPS samples, so that a slow stream is not taken for a silent one. */
  gpsStepS: number;
  /** When the compass was last fused in this flight. */
  compassS: number | undefined;
}

type Name = 'estimate_valid' | 'gps_fix' | 'compass_in_use';

export const validity: Channel<State, Name> = {
  expects: {
    estimate_valid: YES_OR_NO,
    gps_fix: YES_OR_NO,
    // PX4 sets a disturbed compass aside without a word, and a healthy one for a moment near steel.
    compass_in_use: { sigma: 3, leastSigma: 1, unit: 's', accuses: 'heading' },
  },
  initial: () => ({ wasValid: false, fixS: undefined, gpsS: -Infinity, gpsStepS: 1, compassS: undefined }),

  observe(state, sample, { nowS, armed, aloft }) {
    if (!armed && nowS - (state.fixS ?? nowS) > FORGET_FIX_S) state.fixS = undefined;

    if (sample.type === 'gps') {
      state.gpsStepS = Math.min(nowS - state.gpsS, 1);
      state.gpsS = nowS;
      if (sample.hasFix) state.fixS = nowS;
      return state.fixS === undefined ? undefined : { gps_fix: Number(!sample.hasFix) };
    }
    if (sample.type !== 'estimator') return undefined;

    const errors: Errors<Name> = {};
    state.wasValid ||= sample.valid;
    if (state.wasValid) errors.estimate_valid = Number(!sample.valid);
    if (state.fixS !== undefined && nowS - state.gpsS > GPS_SILENCE_S + state.gpsStepS) errors.gps_fix = 1;

    if (!aloft) state.compassS = undefined;
    else if (!Number.isNaN(sample.ratios.compass)) state.compassS = nowS;
    if (state.compassS !== undefined) errors.compass_in_use = nowS - state.compassS;
    return errors;
  },
};
