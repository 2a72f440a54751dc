// Monotonic Degradation: calibration never adds confidence.
import { finding } from './observed.js';
import type { Property } from './property.js';

const CONFIDENCE = { known: 2, uncertain: 1, unknown: 0 };

export const md: Property = {
  name: 'MD-v1',
  claim: 'Past predictions can only lower the trust in the state, never raise it.',
  precondition: () => true,
  brokenPostconditions(cycle) {
    const raw = cycle.assessment.raw_assessment.overall_level;
    const adjusted = cycle.assessment.adjusted_overall_level;
    if (CONFIDENCE[adjusted] <= CONFIDENCE[raw]) return [];
    return [
      finding(cycle, 'adjusted_level_more_confident_than_raw', `the level ${raw} was raised to ${adjusted}`),
    ];
  },
};
