// An accelerometer that is shaken hard gives the estimator a false climb rate.
import type { Channel } from '../channel.js';

const READS = ['vibration'] as const;

export const vibration: Channel<null, 'vibration', typeof READS> = {
  reads: READS,
  // ArduPilot's guide calls over 60 m/s² nearly always a problem.
  expects: { vibration: { sigma: 20, leastSigma: 8, unit: 'm/s²', suspects: 'height' } },
  initial: () => null,

  observe(_, sample, { airborne, widening }) {
    const isLevel = Number.isFinite(sample.levelMps2);
    return isLevel && airborne ? { vibration: sample.levelMps2 / widening } : undefined;
  },
};
