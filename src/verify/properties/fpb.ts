// False Positive Bound: the drift precondition is met in at most a fraction F of the cycles.
import type { Terms } from '../terms.js';
import { rounded } from '../wording.js';
import type { Property } from './property.js';

export function fpb({ maxFireFraction }: Terms): Property {
  return {
    name: 'FPB-v1',
    claim: 'Drift is declared in no more than the allowed fraction of cycles.',
    precondition: (cycle) => cycle.drift !== undefined,
    brokenPostconditions: () => [],
    conclude({ cycles, preconditionHeld: fired }) {
      const fraction = cycles === 0 ? 0 : fired / cycles;
      const figures = { fire_fraction: fraction, max_fire_fraction: maxFireFraction };
      if (fraction <= maxFireFraction) return { figures };
      const message = `${fired} of ${cycles} cycles show drift: ${rounded(fraction)} is over ${maxFireFraction}`;
      return { figures, findings: [{ kind: 'fire_fraction_exceeds_bound', message, observed: figures }] };
    },
  };
}
