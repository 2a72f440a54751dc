import type { Autopilot } from '../firmware/firmware.js';
import { serve } from '../lockstep/pool.js';
import { compare, type SITUATIONS } from './differential.js';
import { confirmFaults } from './known-faults.js';

export interface Trial {
  autopilot: Autopilot;
  part: (typeof SITUATIONS)[number] | 'faults';
  seed: number;
  draws: number;
}

serve(async ({ autopilot, part, seed, draws }: Trial) =>
  part === 'faults' ? { rows: await confirmFaults(autopilot, seed) } : compare(autopilot, part, seed, draws),
);
