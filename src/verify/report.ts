// What `verify --json` prints. Its keys are public: add to them, never rename them.
import type { BaudViolation } from './baud.js';

export type Verdict = 'holds' | 'violated' | 'inconclusive';

export const EXIT_CODES: Record<Verdict, number> = { holds: 0, violated: 1, inconclusive: 3 };

export interface BaudReport {
  property_version: 'BAUD-v1';
  /** True only for the verdict `holds`: a damaged or empty log has no violations, and proves nothing. */
  holds: boolean;
  verdict: Verdict;
  mcap_sha256: string;
  min_outcomes: number;
  downgrade_threshold: number;
  cycles_total: number;
  cycles_precondition_held: number;
  /** An index from 0. */
  first_precondition_cycle: number | null;
  first_precondition_cycle_stamp_sim_ns: string | null;
  violations: BaudViolation[];
}

/** M, K and W. */
export interface Parameters {
  min_outcomes: number;
  downgrade_threshold: number;
  max_history: number;
}

/** A reason why the log can't show that a property holds. */
export interface Doubt {
  kind: 'damage' | 'gap' | 'invalid_record' | 'mismatch' | 'no_cycles' | 'not_enforced';
  /** Describes the first of this kind. */
  message: string;
  count: number;
}

export interface LogReport {
  verdict: Verdict;
  /** The file stops before its closing bytes. */
  truncated: boolean;
  /** Nothing is cut off, damaged or missing. */
  complete: boolean;
  sealed: 'absent';
  /** False for a log recorded under --monitor. */
  enforced: boolean;
  parameters: Parameters;
  doubts: Doubt[];
  properties: { 'BAUD-v1': BaudReport };
}
