// The estimator predicts each sensor, and reports the miss as a fraction of the gate at which it
// rejects that sensor. Healthy vehicles flown hard come close to 1 for a moment, but don't stay high.
import type { Channel, Errors } from '../channel.js';
import { follow, isContinuous } from '../series.js';

const SENSORS = ['velocity', 'position', 'height', 'compass'] as const;
type Sensor = (typeof SENSORS)[number];
type Name = `${Sensor}_ratio` | `${Sensor}_ratio_long`;

const LONG_S = 1.5;
const unit = 'of the gate';

interface State {
  bootS: number;
  means: Partial<Record<Sensor, number>>;
}

const READS = ['estimator'] as const;

export const testRatios: Channel<State, Name, typeof READS> = {
  reads: READS,
  expects: {
    velocity_ratio: { sigma: 0.34, leastSigma: 0.05, unit, suspects: 'position' },
    position_ratio: { sigma: 0.2, leastSigma: 0.05, unit, suspects: 'position' },
    height_ratio: { sigma: 0.34, leastSigma: 0.05, unit, suspects: 'height' },
    compass_ratio: { sigma: 0.34, leastSigma: 0.05, unit, suspects: 'heading' },
    velocity_ratio_long: { sigma: 0.14, leastSigma: 0.02, unit, suspects: 'position' },
    position_ratio_long: { sigma: 0.085, leastSigma: 0.02, unit, suspects: 'position' },
    height_ratio_long: { sigma: 0.09, leastSigma: 0.015, unit, suspects: 'height' },
    compass_ratio_long: { sigma: 0.11, leastSigma: 0.03, unit, suspects: 'heading' },
  },
  initial: () => ({ bootS: NaN, means: {} }),

  observe(state, sample, { bootS, airborne, aloft, widening }) {
    const stepS = bootS - state.bootS;
    state.bootS = bootS;
    if (!airborne) state.means = {};
    const errors: Errors<Name> = {};
    for (const sensor of SENSORS) {
      const ratio = Math.abs(sample.ratios[sensor]);
      // PX4 sends NaN for a sensor that it doesn't fuse, such as GPS indoors. That earns no score, good or bad.
      if (Number.isNaN(ratio) || (sensor === 'compass' && airborne && !aloft)) continue;
      errors[`${sensor}_ratio`] = ratio;
      if (!aloft || !isContinuous(stepS)) continue;
      // A spike is judged above, and must not linger here.
      const mean = follow(state.means[sensor] ?? 0, Math.min(ratio, 1) / widening, stepS, LONG_S);
      errors[`${sensor}_ratio_long`] = state.means[sensor] = mean;
    }
    return errors;
  },
};
