// The ages behind a cycle's level, against the frames that really arrived.
import type { Cycle } from '../cycle.js';
import { finding } from '../properties/observed.js';
import type { Finding } from '../report.js';
import { rounded } from '../wording.js';
import type { Vehicle } from './vehicle.js';

/** Ages are recorded to the millisecond. */
const ROUNDING_S = 0.002;

export function faultsInAges({ heardNs }: Vehicle, cycle: Cycle): Finding[] {
  const raw = cycle.assessment.raw_assessment;
  if (!('inputs' in raw)) return [];
  return (['attitude', 'position', 'estimator'] as const).flatMap((stream) => {
    const statedS = raw.inputs[`${stream}_age_s`] ?? NaN;
    const silenceS = rounded((Number(cycle.stampNs) - (heardNs[stream] ?? NaN)) / 1e9);
    if (!(statedS < silenceS - ROUNDING_S)) return [];
    const message = `the ${stream} is said to be ${statedS} s old, but none had arrived for ${silenceS} s`;
    return [
      finding(cycle, 'telemetry_older_than_stated', message, { stated_s: statedS, silence_s: silenceS }),
    ];
  });
}
