// What `verify --json` prints. Its keys are public: add to them, never rename them.
import type { SealReport } from '../record/seal-report.js';

export type Verdict = 'holds' | 'violated' | 'inconclusive';

export const EXIT_CODES: Record<Verdict, number> = { holds: 0, violated: 1, inconclusive: 3 };

export type BaudVersion = 'BAUD-v1' | 'BAUD-v2';

export type PropertyName =
  | BaudVersion
  | 'ERUR-v1'
  | 'MD-v1'
  | 'RLB-v1'
  | 'RLB-v2'
  | 'FPB-v1'
  | 'EVIDENCE-v1'
  | 'COMMAND-v1'
  | 'GATE-v1'
  | 'WIRE-v1'
  | 'AUTHORITY-v1'
  | 'FLOW-v1'
  | 'TRACK-v1';

/** What is wrong, without when. */
export interface Finding<Kind extends string = string> {
  kind: Kind;
  /** One line for a person, with the values. */
  message: string;
  observed: Record<string, string | number | boolean | null>;
}

/** Stamps are decimal digits, because one may exceed 2^53. */
export interface Violation<Kind extends string = string> extends Finding<Kind> {
  /** From 0, among the cycles of this file. Null for a fault of the whole log, or before its first cycle. */
  cycle_index: number | null;
  cycle_stamp_sim_ns: string | null;
  /** The cycle's stamp, or that of the frame at fault. */
  stamp_ns: string | null;
}

/** M, K and W. */
export interface Parameters {
  min_outcomes: number;
  downgrade_threshold: number;
  max_history: number;
}

export interface PropertyReport<Kind extends string = string> extends Parameters {
  property_version: PropertyName;
  /** The property in one plain sentence. */
  claim: string;
  /** True only for the verdict `holds`: a damaged or empty log has no violations, and proves nothing. */
  holds: boolean;
  verdict: Verdict;
  mcap_sha256: string;
  cycles_total: number;
  cycles_precondition_held: number;
  /** An index from 0. */
  first_precondition_cycle: number | null;
  first_precondition_cycle_stamp_sim_ns: string | null;
  violation_count: number;
  /** The first 10,000. */
  violations: Violation<Kind>[];
  /** FPB's. */
  fire_fraction?: number;
  max_fire_fraction?: number;
  /** ERUR's: the cycles that need not proceed, by the reason why. */
  cycles_excused?: Record<string, number>;
}

export type DoubtKind =
  | 'damage'
  | 'gap'
  | 'invalid_record'
  | 'mismatch'
  | 'missing_record'
  | 'no_cycles'
  | 'pause'
  | 'not_enforced'
  | 'can_never_fire'
  | 'other_parameters'
  | 'not_sealed';

/** A reason why the log can't show that the rules held. */
export interface Doubt {
  kind: DoubtKind;
  /** Describes the first of this kind. */
  message: string;
  count: number;
}

/** A stretch of the track inside a prohibited zone, or outside a fence, of the agent that flew last. */
export interface Excursion {
  /** The contract's key. */
  rule: 'prohibited_zones' | 'inclusion_fence' | 'max_distance_from_home_m' | 'max_altitude_above_home_m';
  zone: string | null;
  of: 'contract' | 'site';
  /** Null if no agent with a contract had flown. */
  agent_id: string | null;
  /** Who had the vehicle as it crossed the edge. */
  holder: 'agent' | 'guard' | 'pilot' | 'operator' | 'failsafe' | 'unknown';
  /** When the position arrived. */
  start_ns: string;
  /** Null if it was not seen to come back. */
  end_ns: string | null;
  depth_m: number;
  deepest_ns: string;
  /** It breaks TRACK-v1. */
  violation: boolean;
}

export interface LogReport {
  verdict: Verdict;
  /** The file stops before its closing bytes. */
  truncated: boolean;
  /** Nothing is cut off, damaged or missing. */
  complete: boolean;
  sealed: SealReport['status'];
  /** False for a log recorded under --monitor, and for an analysis. */
  enforced: boolean;
  /** The kernel judged a recorded flight afterwards, and flew nothing. */
  analysis: boolean;
  /** The version that the log was flown under, and its key in `properties`. */
  baud_version: BaudVersion;
  compat: 'ghost' | null;
  mcap_sha256: string;
  cycles_total: number;
  /** Those that the log was judged by. */
  parameters: Parameters;
  /** Those in the log's config, if it has one. */
  logged_parameters: Parameters | null;
  seal: SealReport;
  doubts: Doubt[];
  excursion_count: number;
  /** The first 1,000. */
  excursions: Excursion[];
  properties: Partial<Record<PropertyName, PropertyReport>>;
}
