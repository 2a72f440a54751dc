// What `audit --json` prints: add keys, never rename them. A mean of nothing is null.
import type { LoggedOrder } from '../../record/entries.js';
import type { FileProblem } from './fleet.js';
import type { Measure } from './measures.js';
import type { Trend } from './trend.js';

export interface LimitUse {
  flows: number;
  /** The value over the limit. */
  mean_usage: number;
  hugging: number;
  over: number;
}

export interface ConfidenceBand {
  from: number;
  to: number;
  flows: number;
  mean_confidence: number;
  success_rate: number;
}

export interface Drift {
  flagged: boolean;
  ordered_by: 'file_number' | 'gps_time';
  /** Flights with no GPS time to order them by. */
  flights_left_out: number;
  /** Null: too few flights. */
  trends: Record<Measure, Trend | null>;
}

export interface AgentAudit extends Record<Measure, number | null> {
  agent_id: string;
  contract_version: string;
  vehicles: number;
  flights: number;
  flows: number;
  escalations: number;
  /** Each of these four counts flows. */
  sources: Record<string, number>;
  states: Record<string, number>;
  reasons: Record<string, number>;
  rulings: Record<string, number>;
  limits: Record<string, LimitUse>;
  confidence: { flows: number; brier_score: number | null; bands: ConfidenceBand[] };
  drift: Drift;
}

export interface AuditReport {
  records: number;
  vehicles: number;
  flights: number;
  cycles: number;
  flows: number;
  agents: AgentAudit[];
  /** By command, the orders that ended in each state. */
  orders: Record<string, Record<LoggedOrder['state'], number>>;
  problems: FileProblem[];
}
