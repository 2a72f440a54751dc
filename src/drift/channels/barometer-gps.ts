// The barometer and the GPS should climb together. Either may be the one at fault.
import { horizontalLength } from '../../geometry/vector.js';
import type { Channel } from '../channel.js';
import { follow, isContinuous } from '../series.js';

/** Metres per unit of relative pressure, in the standard atmosphere at sea level. */
const SCALE_HEIGHT_M = 8434;
const SMOOTHING_S = 0.5;
const MEMORY_S = 25;
/** Airflow lowers the pressure at the sensor by the square of speed, and doubles the sigma at this one. */
const DOUBLING_SPEED_MPS = 10;
/** The part of a climb that a hot day, a cold one or a late fix may hide from one of the two. */
const CLIMB_SHARE = 0.05;
const MAX_DELAY_S = 0.3;

interface State {
  pressure: { hpa: number; bootS: number } | undefined;
  /** Summed from pressure, from an arbitrary datum. */
  barometerM: number;
  climbMps: number;
  flight: { bootS: number; gapM: number; usualGapM: number; usualAltitudeM: number } | undefined;
}

export const barometerGps: Channel<State, 'barometer_gps'> = {
  expects: { barometer_gps: { sigma: 1.5, leastSigma: 0.4, unit: 'm', accuses: 'height' } },
  initial: () => ({ pressure: undefined, barometerM: 0, climbMps: 0, flight: undefined }),

  observe(state, sample, moment) {
    if (sample.type === 'barometer' && sample.pressureHpa > 100 && sample.pressureHpa < 1200) {
      const [lastHpa, hpa] = [state.pressure?.hpa ?? sample.pressureHpa, sample.pressureHpa];
      state.barometerM += (2 * SCALE_HEIGHT_M * (lastHpa - hpa)) / (lastHpa + hpa);
      state.pressure = { hpa, bootS: moment.bootS };
    }
    if (sample.type === 'global') state.climbMps = -sample.velocityNedMps[2] || 0;
    if (!moment.aloft) state.flight = undefined;
    if (sample.type !== 'gps' || !sample.hasFix || !moment.aloft || !state.pressure) return undefined;
    const { bootS } = moment;
    const { altitudeAmslM } = sample;
    const gapM = state.barometerM - altitudeAmslM;
    if (!(bootS - state.pressure.bootS < 0.5) || !Number.isFinite(gapM)) return undefined;

    const flight = (state.flight ??= { bootS, gapM, usualGapM: gapM, usualAltitudeM: altitudeAmslM });
    const stepS = bootS - flight.bootS;
    flight.bootS = bootS;
    if (!isContinuous(stepS)) return undefined;
    flight.gapM = follow(flight.gapM, gapM, stepS, SMOOTHING_S);

    const speedShare = horizontalLength([...sample.velocityNeMps, 0]) / DOUBLING_SPEED_MPS || 0;
    const excusedM =
      CLIMB_SHARE * Math.abs(altitudeAmslM - flight.usualAltitudeM) + MAX_DELAY_S * Math.abs(state.climbMps);
    const error =
      Math.max(0, Math.abs(flight.gapM - flight.usualGapM) - excusedM) / (1 + speedShare * speedShare);
    if (!moment.isBad('barometer_gps', error)) {
      flight.usualGapM = follow(flight.usualGapM, flight.gapM, stepS, MEMORY_S);
      flight.usualAltitudeM = follow(flight.usualAltitudeM, altitudeAmslM, stepS, MEMORY_S);
    }
    return { barometer_gps: error };
  },
};
