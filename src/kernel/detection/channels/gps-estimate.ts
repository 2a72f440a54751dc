// A raw GPS fix should lie on the estimate's recent path, in position and in velocity. The receiver's
// delay is unknown, so any point of that path will do.
import { offsetNedM } from '../../../geometry/place.js';
import { distanceToPath, horizontal, scale, add, ZERO } from '../../../geometry/vector.js';
import type { GlobalSample } from '../../../schema/samples.js';
import type { Channel, Errors } from '../channel.js';
import { remember } from '../series.js';

const MAX_DELAY_S = 0.35;
/** An older estimate cannot be carried forward to the fix. */
const MAX_AGE_S = 0.3;

interface State {
  recent: { atS: number; estimate: GlobalSample }[];
  /** A receiver that the estimate never followed, as in a vision flight by a window, is no witness. */
  agreed: boolean;
}

type Name = 'gps_position' | 'gps_velocity';

const READS = ['global', 'gps'] as const;

export const gpsEstimate: Channel<State, Name, typeof READS> = {
  reads: READS,
  expects: {
    gps_position: { sigma: 1, leastSigma: 0.15, unit: 'm', suspects: 'position' },
    gps_velocity: { sigma: 0.8, leastSigma: 0.1, unit: 'm/s', suspects: 'position' },
  },
  initial: () => ({ recent: [], agreed: false }),

  observe(state, sample, moment) {
    if (sample.type === 'global')
      remember(state.recent, { atS: sample.bootS, estimate: sample }, MAX_DELAY_S);
    const newest = state.recent.at(-1)?.estimate;
    if (sample.type !== 'gps' || !sample.hasFix || !newest) return undefined;
    const ageS = moment.bootS - newest.bootS;
    if (!(ageS <= MAX_AGE_S)) return undefined;

    const aheadNedM = scale(horizontal(newest.velocityNedMps), Math.max(ageS, 0));
    const path = [
      ...state.recent.map(({ estimate }) => offsetNedM(sample, estimate)),
      add(offsetNedM(sample, newest), aheadNedM),
    ];
    const { widening } = moment;
    const missM = distanceToPath(ZERO, path) / widening;
    state.agreed = !moment.isMiss('gps_position', missM) || (state.agreed && moment.armed);
    if (!state.agreed || !moment.airborne) return undefined;

    const errors: Errors<Name> = { gps_position: missM };
    const [northMps, eastMps] = sample.velocityNeMps;
    if (!Number.isNaN(northMps + eastMps)) {
      const velocities = state.recent.map(({ estimate }) => horizontal(estimate.velocityNedMps));
      errors.gps_velocity = distanceToPath([northMps, eastMps, 0], velocities) / widening;
    }
    return errors;
  },
};
