// The barometer and the GPS should climb together. Either may be the one at fault.
import { SCALE_HEIGHT_M } from '../../../geometry/atmosphere.js';
import type { Channel, Errors } from '../channel.js';
import { isChanging } from '../fix-steps.js';
import { follow, isContinuous } from '../series.js';

const SMOOTHING_S = 0.5;
const MEMORIES_S = [
  ['barometer_gps', 25],
  ['barometer_gps_long', 120],
] as const;
/** The part of a climb that a hot day or a cold one may hide from the barometer, or add. */
const CLIMB_SHARE = 0.05;
const MAX_DELAY_S = 0.3;
const MAX_PRESSURE_AGE_S = 0.5;

type Name = (typeof MEMORIES_S)[number][0];

interface State {
  pressure: { hpa: number; bootS: number } | undefined;
  /** Summed from pressure, from an arbitrary datum. */
  barometerM: number;
  climbMps: number;
  /** The barometer's height less the GPS's, smoothed. */
  gap: { m: number; bootS: number } | undefined;
  usual: Partial<Record<Name, { gapM: number; altitudeAmslM: number }>>;
}

const READS = ['global', 'barometer', 'gps'] as const;

export const barometerGps: Channel<State, Name, typeof READS> = {
  reads: READS,
  expects: {
    barometer_gps: { sigma: 2.2, leastSigma: 0.4, unit: 'm', suspects: 'height' },
    barometer_gps_long: { sigma: 2.7, leastSigma: 1, unit: 'm', suspects: 'height' },
  },
  initial: () => ({ pressure: undefined, barometerM: 0, climbMps: 0, gap: undefined, usual: {} }),

  observe(state, sample, moment) {
    const { bootS, aloft, widening } = moment;
    if (sample.type === 'global') state.climbMps = -sample.velocityNedMps[2] || 0;
    if (sample.type === 'barometer' && sample.pressureHpa > 100 && sample.pressureHpa < 1200) {
      const [lastHpa, hpa] = [state.pressure?.hpa ?? sample.pressureHpa, sample.pressureHpa];
      state.barometerM += (2 * SCALE_HEIGHT_M * (lastHpa - hpa)) / (lastHpa + hpa);
      state.pressure = { hpa, bootS };
    }
    if (sample.type !== 'gps') return undefined;
    if (!aloft || isChanging(moment.fixSteps, moment.nowS))
      Object.assign(state, { gap: undefined, usual: {} });
    const { altitudeAmslM, hasFix } = sample;
    const rawGapM = state.barometerM - altitudeAmslM;
    const hasPressure = bootS - (state.pressure?.bootS ?? NaN) < MAX_PRESSURE_AGE_S;
    if (!aloft || !hasFix || !hasPressure || !Number.isFinite(rawGapM)) return undefined;

    const gap = (state.gap ??= { m: rawGapM, bootS });
    const stepS = bootS - gap.bootS;
    gap.bootS = bootS;
    if (!isContinuous(stepS)) return undefined;
    gap.m = follow(gap.m, rawGapM, stepS, SMOOTHING_S);

    const errors: Errors<Name> = {};
    for (const [name, memoryS] of MEMORIES_S) {
      const usual = (state.usual[name] ??= { gapM: gap.m, altitudeAmslM });
      const excusedM =
        CLIMB_SHARE * Math.abs(altitudeAmslM - usual.altitudeAmslM) + MAX_DELAY_S * Math.abs(state.climbMps);
      const error = (errors[name] = Math.max(0, Math.abs(gap.m - usual.gapM) - excusedM) / widening);
      if (moment.isBad(name, error)) continue;
      usual.gapM = follow(usual.gapM, gap.m, stepS, memoryS);
      usual.altitudeAmslM = follow(usual.altitudeAmslM, altitudeAmslM, stepS, memoryS);
    }
    return errors;
  },
};
