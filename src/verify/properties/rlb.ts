// Recovery Latency Bound: how long a bad outcome stays in the history. d is the count of bad outcomes there.
import type { Terms } from '../terms.js';
import { badCount } from '../window.js';
import { finding } from './observed.js';
import type { Property } from './property.js';

/** d returns to 0 exactly W outcomes after the last bad one. */
export function rlb({ parameters: { max_history: w } }: Terms): Property {
  let before = { stated: 0, due: 0 };
  return {
    name: 'RLB-v2',
    claim: 'A failed prediction is forgotten exactly W outcomes later, no sooner and no later.',

    precondition({ assessment, recounted, followsLoss }) {
      const now = { stated: badCount(assessment.calibration_history), due: badCount(recounted) };
      const recovers = (before.stated > 0 && now.stated === 0) || (before.due > 0 && now.due === 0);
      before = now;
      return recovers && !followsLoss;
    },

    brokenPostconditions(cycle) {
      const [stated, due] = [badCount(cycle.assessment.calibration_history), badCount(cycle.recounted)];
      if (stated > 0) {
        const message = `${w} outcomes have followed the last bad one, but the history still counts ${stated}`;
        return [finding(cycle, 'dirty_run_exceeds_window', message)];
      }
      const message = `the history counts no bad outcome, but the last ${w} outcomes include ${due}`;
      return due > 0 ? [finding(cycle, 'recovered_early', message)] : [];
    },
  };
}

/** Ghost's bound on a run of cycles with d > 0: L <= peak + W - 1. A correct window can break it. */
export function ghostRlb({ parameters: { max_history: w } }: Terms): Property {
  let run = { length: 0, peak: 0 };
  let ended = run;
  return {
    name: 'RLB-v1',
    claim: "A run of cycles with failed predictions ends within Ghost's bound, which correct logs can break.",

    precondition({ assessment }) {
      const d = badCount(assessment.calibration_history);
      ended = run;
      run = d > 0 ? { length: run.length + 1, peak: Math.max(run.peak, d) } : { length: 0, peak: 0 };
      return d === 0 && ended.length > 0;
    },

    brokenPostconditions(cycle) {
      const { length, peak } = ended;
      if (length <= peak + w - 1) return [];
      const message = `a run of ${length} cycles with a peak of ${peak} is over the bound of ${peak + w - 1}`;
      return [finding(cycle, 'dirty_run_exceeds_window', message, { run_length: length, peak })];
    },
  };
}
