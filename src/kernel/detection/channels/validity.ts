// What was valid should stay valid. A sensor that the vehicle never had is no fault.
import { type Channel, type Errors, YES_OR_NO } from '../channel.js';

/** A vehicle that stays disarmed this long without its fix may have been carried indoors. */
const FORGET_FIX_S = 20;
/** PX4 may blame its compass for a GPS outage, which is no news about the compass. */
const AFTER_OUTAGE_S = 10;

interface State {
  wasValid: boolean;
  fixS: number | undefined;
  gpsS: number;
  noFixS: number;
  /** When the compass was last fused in this flight. */
  compassS: number | undefined;
}

type Name = 'estimate_valid' | 'gps_fix' | 'compass_in_use';

export const validity: Channel<State, Name> = {
  expects: {
    estimate_valid: YES_OR_NO,
    gps_fix: YES_OR_NO,
    // PX4 sets a disturbed compass aside without a word, and a healthy one for a moment near steel.
    compass_in_use: { sigma: 3, leastSigma: 1, unit: 's', suspects: 'heading' },
  },
  initial: () => ({
    wasValid: false,
    fixS: undefined,
    gpsS: -Infinity,
    noFixS: -Infinity,
    compassS: undefined,
  }),

  observe(state, sample, { nowS, armed, airborne, aloft, maxGpsAgeS }) {
    if (!armed && nowS - (state.fixS ?? nowS) > FORGET_FIX_S) state.fixS = undefined;

    if (sample.type === 'gps') {
      state.gpsS = nowS;
      if (sample.hasFix) state.fixS = nowS;
      else if (state.fixS !== undefined) state.noFixS = nowS;
      return state.fixS === undefined ? undefined : { gps_fix: Number(!sample.hasFix) };
    }
    if (sample.type !== 'estimator') return undefined;

    const errors: Errors<Name> = {};
    state.wasValid ||= sample.valid;
    // ArduCopter may have no position until it is armed, which says nothing of the flight that follows.
    if (state.wasValid && airborne) errors.estimate_valid = Number(!sample.valid);
    if (state.fixS !== undefined && nowS - state.gpsS > maxGpsAgeS) errors.gps_fix = 1;

    if (!aloft || nowS - state.noFixS < AFTER_OUTAGE_S) state.compassS = undefined;
    else if (!Number.isNaN(sample.ratios.compass)) state.compassS = nowS;
    if (state.compassS !== undefined) errors.compass_in_use = nowS - state.compassS;
    return errors;
  },
};
