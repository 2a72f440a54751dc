import type { Cycle } from '../cycle.js';
import type { Finding, PropertyName, PropertyReport, Violation } from '../report.js';

/** A log that is wrong in every cycle must not fill the memory. */
const MAX_LISTED_VIOLATIONS = 10_000;

export interface Claim {
  name: PropertyName;
  claim: string;
}

/** In each cycle that meets the precondition, no postcondition is broken. Both are called in order. */
export interface Property<Kind extends string = string> extends Claim {
  precondition(cycle: Cycle): boolean;
  brokenPostconditions(cycle: Cycle): Finding<Kind>[];
  /** What can be said only of the whole log. */
  conclude?(totals: { cycles: number; preconditionHeld: number }): {
    findings?: Finding<Kind>[];
    figures?: Pick<PropertyReport, 'fire_fraction' | 'max_fire_fraction' | 'cycles_excused'>;
  };
}

type Moment = Pick<Cycle, 'index' | 'stampNs'>;

/** What was found of one property. */
export class Tally {
  readonly claim: Claim;
  readonly violations: Violation[] = [];
  violationCount = 0;
  preconditionHeld = 0;
  first: Moment | undefined;
  figures: Partial<PropertyReport> | undefined;
  #lastIndex = -1;

  constructor(claim: Claim) {
    this.claim = claim;
  }

  /** Counts a cycle as checked, once however often it is named. */
  count(cycle: Moment | undefined): void {
    if (!cycle || cycle.index === this.#lastIndex) return;
    this.#lastIndex = cycle.index;
    this.preconditionHeld++;
    this.first ??= cycle;
  }

  blame(cycle: Moment | undefined, findings: readonly Finding[], stampNs?: number): void {
    for (const finding of findings) {
      if (++this.violationCount > MAX_LISTED_VIOLATIONS) continue;
      this.violations.push({
        cycle_index: cycle?.index ?? null,
        cycle_stamp_sim_ns: cycle?.stampNs.toString() ?? null,
        stamp_ns: (stampNs ?? cycle?.stampNs)?.toString() ?? null,
        ...finding,
      });
    }
  }
}
