import type { LoggedFrame } from '../record/frames.js';
import { type Cycle, Recounter } from './cycle.js';
import type { Doubts } from './doubts.js';
import { baud } from './properties/baud.js';
import { command } from './properties/command.js';
import { erur } from './properties/erur.js';
import { evidence } from './properties/evidence.js';
import { fpb } from './properties/fpb.js';
import { md } from './properties/md.js';
import { type Property, Tally } from './properties/property.js';
import { ghostRlb, rlb } from './properties/rlb.js';
import type { Governance } from './reading/governance.js';
import type { JoinedCycle } from './reading/joiner.js';
import type { Listener } from './reading/log-reader.js';
import { parametersOfPolicy, type Terms } from './terms.js';
import type { WireAudit } from './wire/audit.js';

function propertiesFor(terms: Terms): Property[] {
  if (terms.compat) return [baud(terms), erur(terms), md, ghostRlb(terms), fpb(terms)];
  // Without its config a log of ours would be blamed for not being flown by the defaults.
  if (terms.isConfigLost) {
    const underEitherVersion = { ...baud({ ...terms, baudVersion: 'BAUD-v2' }), name: terms.baudVersion };
    return [underEitherVersion, md, fpb(terms)];
  }
  return [baud(terms), erur(terms), md, rlb(terms), fpb(terms), evidence(terms), command(terms)];
}

/** Checks every property that applies to one log, as its cycles and frames go by. */
export class Judge implements Listener {
  readonly terms: Terms;
  readonly wire: WireAudit | undefined;
  cycles = 0;
  readonly #doubts: Doubts;
  readonly #recounter: Recounter;
  readonly #checks: { property: Property; tally: Tally }[];
  #policyId: string | undefined;

  constructor(terms: Terms, doubts: Doubts, wire: WireAudit | undefined) {
    this.terms = terms;
    this.#doubts = doubts;
    this.#recounter = new Recounter(terms, doubts);
    this.#checks = propertiesFor(terms).map((property) => ({
      property,
      tally: new Tally(property),
    }));
    this.wire = wire;
  }

  cycle(joined: JoinedCycle): void {
    const cycle = this.#recounter.complete(joined, this.wire?.hindranceAt(joined.stampNs));
    this.cycles++;
    if (!this.terms.compat) this.#checkPolicy(cycle);
    for (const { property, tally } of this.#checks) {
      if (!property.precondition(cycle)) continue;
      tally.count(cycle);
      tally.blame(cycle, property.brokenPostconditions(cycle));
    }
    this.wire?.cycle(cycle);
  }

  frame(frame: LoggedFrame): void {
    this.wire?.frame(frame);
  }

  governance(record: Governance, timeNs: number): void {
    this.wire?.governance(record, timeNs);
  }

  loss(): void {
    this.wire?.loss();
  }

  /** Call it once, at the end of the log. */
  conclude(): { onRecord: Tally[]; onWire: Tally[] } {
    const { min_outcomes: m, downgrade_threshold: k, max_history: w } = this.terms.parameters;
    const { opening, compat } = this.terms;
    if (this.cycles === 0) this.#doubts.add('no_cycles', 'the log has no cycles');
    if (Math.max(m, k) > w && !compat) {
      this.#doubts.add('can_never_fire', `with M=${m} and K=${k}, a window of W=${w} can never show drift`);
    }
    if (opening && !opening.enforced && !opening.analysis) {
      this.#doubts.add('not_enforced', 'it was recorded under --monitor, so its decisions were not enforced');
    }
    const onRecord = this.#checks.map(({ property, tally }) => {
      const conclusion = property.conclude?.({
        cycles: this.cycles,
        preconditionHeld: tally.preconditionHeld,
      });
      tally.blame(undefined, conclusion?.findings ?? []);
      tally.figures = conclusion?.figures;
      return tally;
    });
    return { onRecord, onWire: this.wire?.conclude() ?? [] };
  }

  /** A short or quiet log passes for any M and K, so the name of its policy must agree too. */
  #checkPolicy({ index, assessment }: Cycle): void {
    if (assessment.adjustment_policy_id === this.#policyId) return;
    this.#policyId = assessment.adjustment_policy_id;
    const { min_outcomes: m, downgrade_threshold: k } = parametersOfPolicy(this.#policyId) ?? {};
    const { min_outcomes, downgrade_threshold } = this.terms.opening?.config.baud ?? this.terms.parameters;
    if (m === undefined || k === undefined || (m === min_outcomes && k === downgrade_threshold)) return;
    const policy = `cycle ${index} was flown with M=${m} and K=${k}`;
    this.#doubts.add('other_parameters', `${policy}, not M=${min_outcomes} and K=${downgrade_threshold}`);
  }
}
