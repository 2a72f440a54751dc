import type { Actuation, Assessment } from './evidence.js';

/** How many records may wait for their other half. In a log written in order, one does. */
const MAX_WAITING = 10_000;

export interface Cycle {
  /** From 0, in the order of the file. */
  index: number;
  stampNs: bigint;
  assessment: Assessment;
  /** `missing`: the log has none. `lost`: the log is cut or damaged just where it would be. */
  actuation: Actuation | 'missing' | 'lost';
}

/** Joins each assessment to the actuation with the same stamp, and hands on the cycles in order. */
export class CycleJoiner {
  readonly #onCycle: (cycle: Cycle) => void;
  readonly #onMismatch: (message: string) => void;
  /** In order, from the oldest cycle that has no actuation yet. */
  readonly #cycles = new Map<bigint, Cycle>();
  readonly #earlyActuations = new Map<bigint, Actuation>();
  #latest: Cycle | undefined;

  constructor(onCycle: (cycle: Cycle) => void, onMismatch: (message: string) => void) {
    this.#onCycle = onCycle;
    this.#onMismatch = onMismatch;
  }

  addAssessment(assessment: Assessment): void {
    const stampNs = assessment.raw_assessment.belief_stamp_sim_ns;
    const index = this.#latest ? this.#latest.index + 1 : 0;
    if (this.#latest && stampNs <= this.#latest.stampNs) {
      // Both are judged: letting one replace the other could hide a violation.
      this.#onMismatch(`cycle ${index} is not later than the cycle before it`);
      this.noteLoss();
      this.#release(0);
    }
    this.#latest = { index, stampNs, assessment, actuation: this.#earlyActuations.get(stampNs) ?? 'missing' };
    this.#earlyActuations.delete(stampNs);
    this.#cycles.set(stampNs, this.#latest);
    this.#release(MAX_WAITING);
  }

  addActuation(actuation: Actuation): void {
    const stampNs = actuation.directive_stamp_sim_ns;
    const cycle = this.#cycles.get(stampNs);
    if (cycle && typeof cycle.actuation === 'string') {
      cycle.actuation = actuation;
      this.#release(MAX_WAITING);
    } else if (this.#earlyActuations.has(stampNs) || this.#earlyActuations.size >= MAX_WAITING) {
      this.#reportStray(stampNs);
    } else {
      this.#earlyActuations.set(stampNs, actuation);
    }
  }

  /** Records are unreadable here, so the latest cycle is not to blame if it has no actuation. */
  noteLoss(): void {
    if (this.#latest?.actuation === 'missing') this.#latest.actuation = 'lost';
  }

  end(): void {
    this.#release(0);
    for (const stampNs of this.#earlyActuations.keys()) this.#reportStray(stampNs);
  }

  #release(mayWait: number): void {
    for (const [stampNs, cycle] of this.#cycles) {
      if (typeof cycle.actuation === 'string' && this.#cycles.size <= mayWait) return;
      this.#cycles.delete(stampNs);
      this.#onCycle(cycle);
    }
  }

  #reportStray(stampNs: bigint): void {
    this.#onMismatch(`the actuation stamped ${String(stampNs)} ns has no assessment of its own`);
  }
}
