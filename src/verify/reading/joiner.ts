import type { Doubts } from '../doubts.js';
import { seconds } from '../wording.js';
import type { Actuation, Assessment, Decision, Outcome } from './records.js';

/** How many cycles may wait for their records, and records for their cycle. In a log in order, one does. */
const [MAX_WAITING_CYCLES, MAX_WAITING] = [5000, 10_000];

/** The records that share a stamp. */
export interface JoinedCycle {
  /** From 0, in the order of the file. */
  index: number;
  stampNs: bigint;
  /** Those since the cycle before. */
  outcomes: Outcome[];
  assessment: Assessment;
  decision: Decision | undefined;
  actuation: Actuation | undefined;
  /** Records may be lost just before this cycle. */
  followsLoss: boolean;
  /** The log is cut or damaged just after its assessment, so it is not to blame for a missing record. */
  precedesLoss: boolean;
}

/** Records of one topic that wait, in the order of their stamps, for their cycle. */
class Queue<T> {
  readonly #records: T[] = [];
  /** Those before it are taken. They are removed together, because each removal moves all the rest. */
  #next = 0;
  readonly #stampOf: (record: T) => bigint;
  readonly #onStray: (stampNs: bigint) => void;

  constructor(stampOf: (record: T) => bigint, onStray: (stampNs: bigint) => void) {
    this.#stampOf = stampOf;
    this.#onStray = onStray;
  }

  add(record: T): void {
    if (this.#next > 0) this.#records.splice(0, this.#next);
    this.#next = 0;
    if (this.#records.length < MAX_WAITING) this.#records.push(record);
    else this.#onStray(this.#stampOf(record));
  }

  /** Whether this topic has gone past the stamp, so that nothing more is to come for it. */
  isPast(stampNs: bigint): boolean {
    const newest = this.#records.at(-1);
    return newest !== undefined && this.#stampOf(newest) > stampNs;
  }

  takeUntil(stampNs: bigint): T[] {
    const due = [];
    for (let record; (record = this.#records[this.#next]) && this.#stampOf(record) <= stampNs; this.#next++) {
      due.push(record);
    }
    return due;
  }

  /** The first with this stamp. A second never replaces it, because that could hide a violation. */
  takeAt(stampNs: bigint): T | undefined {
    const due = this.takeUntil(stampNs);
    const own = due.find((record) => this.#stampOf(record) === stampNs);
    for (const record of due) if (record !== own) this.#onStray(this.#stampOf(record));
    return own;
  }

  end(): void {
    for (const record of this.#records.splice(this.#next)) this.#onStray(this.#stampOf(record));
  }
}

/** Joins the records of each cycle by their stamp, and hands on the cycles in order. */
export class CycleJoiner {
  readonly outcomes: Queue<Outcome>;
  readonly decisions: Queue<Decision>;
  readonly actuations: Queue<Actuation>;
  readonly #doubts: Doubts;
  readonly #onCycle: (cycle: JoinedCycle) => void;
  readonly #awaited: readonly Pick<Queue<unknown>, 'isPast'>[];
  readonly #waiting: JoinedCycle[] = [];
  #latest: JoinedCycle | undefined;
  #followsLoss = false;

  /** `onlyActuations`: the other topics are not being read. */
  constructor(doubts: Doubts, onlyActuations: boolean, onCycle: (cycle: JoinedCycle) => void) {
    const stray = (name: string) => (stampNs: bigint) =>
      doubts.add('mismatch', `the ${name} at ${seconds(stampNs)} is a repeat, or belongs to no cycle`);
    this.outcomes = new Queue((outcome) => outcome.actual_belief_stamp_sim_ns, stray('outcome'));
    this.decisions = new Queue((decision) => decision.belief_stamp_sim_ns, stray('decision'));
    this.actuations = new Queue((actuation) => actuation.directive_stamp_sim_ns, stray('actuation'));
    this.#awaited = onlyActuations ? [this.actuations] : [this.outcomes, this.decisions, this.actuations];
    this.#doubts = doubts;
    this.#onCycle = onCycle;
  }

  /** Each assessment is a cycle, even if it repeats a stamp. */
  addAssessment(assessment: Assessment): void {
    const stampNs = assessment.raw_assessment.belief_stamp_sim_ns;
    const index = this.#latest ? this.#latest.index + 1 : 0;
    if (this.#latest && stampNs <= this.#latest.stampNs) {
      this.#doubts.add('mismatch', `cycle ${index} is not later than the cycle before it`);
      this.noteLoss();
      this.releaseAll();
    }
    this.#releaseSettled();
    this.#latest = {
      index,
      stampNs,
      outcomes: [],
      assessment,
      decision: undefined,
      actuation: undefined,
      followsLoss: this.#followsLoss,
      precedesLoss: false,
    };
    this.#followsLoss = false;
    this.#waiting.push(this.#latest);
  }

  noteLoss(): void {
    if (this.#latest) this.#latest.precedesLoss = true;
    this.#followsLoss = true;
  }

  releaseAll(): void {
    this.#release(Infinity);
  }

  /** Ghost reads by stamp, so a log for it may hold its topics in any order. */
  #releaseSettled(): void {
    const unsettled = this.#waiting.findIndex(
      ({ stampNs }) => !this.#awaited.every((queue) => queue.isPast(stampNs)),
    );
    const excess = this.#waiting.length > MAX_WAITING_CYCLES ? MAX_WAITING_CYCLES / 10 : 0;
    this.#release(unsettled < 0 ? Infinity : Math.max(unsettled, excess));
  }

  #release(count: number): void {
    for (const cycle of this.#waiting.splice(0, count)) {
      cycle.outcomes = this.outcomes.takeUntil(cycle.stampNs);
      cycle.decision = this.decisions.takeAt(cycle.stampNs);
      cycle.actuation = this.actuations.takeAt(cycle.stampNs);
      this.#onCycle(cycle);
    }
  }

  /** An outcome may be left: the cycle that would have counted it never ran, or was cut off. */
  end(): void {
    this.releaseAll();
    this.decisions.end();
    this.actuations.end();
  }
}
