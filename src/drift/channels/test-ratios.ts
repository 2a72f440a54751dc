// The estimator predicts each sensor, and reports the miss as a fraction of the gate at which it
// rejects that sensor. Healthy vehicles flown hard come close to 1, so only a rejection is bad.
import type { Channel, Source } from '../channel.js';

const SIGMA = 1 / 3;

const RATIOS = [
  ['velocity', 'position'],
  ['position', 'position'],
  ['height', 'height'],
  ['compass', 'heading'],
] as const satisfies [string, Source][];

export const testRatios: Channel<null> = {
  initial: () => null,

  observe(_state, sample) {
    if (sample.type !== 'estimator') return [];
    // PX4 sends NaN for a sensor that it doesn't fuse, such as GPS indoors. That earns no score, good or bad.
    return RATIOS.filter(([sensor]) => !Number.isNaN(sample.ratios[sensor])).map(([sensor, accuses]) => ({
      channel: `${sensor}_ratio`,
      sigmas: Math.abs(sample.ratios[sensor]) / SIGMA,
      accuses,
    }));
  },
};
