import { dirname } from 'node:path';
import { inFileOrder } from './fleet.js';
import { dateAt, type AuditedFlight } from './flights.js';
import { byMeasure, forecastOf, hugs, type Measure, MEASURES } from './measures.js';
import type { AuditedFlow } from './audited-flow.js';
import type { AgentAudit, Drift, LimitUse } from './report.js';
import { meanOf, type Share, trendOf } from './trend.js';

const CONFIDENCE_BANDS = 5;

const noShares = () => byMeasure(() => ({ sum: 0, count: 0 }));

function entryOf<K, V>(map: Map<K, V>, key: K, blank: () => V): V {
  const entry = map.get(key) ?? blank();
  map.set(key, entry);
  return entry;
}

function count(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

const commonestFirst = (counts: Map<string, number>) =>
  Object.fromEntries([...counts].sort((a, b) => b[1] - a[1]));

/** A Pi's own date can't be trusted. One vehicle's folder has its file numbers; all else needs GPS time. */
function inOrderFlown(flights: AuditedFlight[]): { by: Drift['ordered_by']; ordered: AuditedFlight[] } {
  const byFile = flights.toSorted((a, b) => inFileOrder(a.record, b.record) || a.startS - b.startS);
  const places = new Set(flights.map(({ record }) => `${record.vehicle} ${dirname(record.name)}`));
  if (places.size === 1 && flights.every(({ record }) => /\bflight-\d+\.mcap$/.test(record.name))) {
    return { by: 'file_number', ordered: byFile };
  }
  const startMs = (flight: AuditedFlight) => dateAt(flight, flight.startS)?.getTime() ?? NaN;
  const dated = byFile.filter((flight) => !Number.isNaN(startMs(flight)));
  return { by: 'gps_time', ordered: dated.sort((a, b) => startMs(a) - startMs(b)) };
}

/** The sums of one agent under one version of its contract. It keeps no flow. */
export class AgentTally {
  readonly #agentId: string;
  readonly #version: string;
  readonly #flights = new Map<AuditedFlight, Record<Measure, Share>>();
  readonly #sources = new Map<string, number>();
  readonly #states = new Map<string, number>();
  readonly #reasons = new Map<string, number>();
  readonly #rulings = new Map<string, number>();
  readonly #limits = new Map<string, LimitUse>();
  readonly #bands = new Map<number, { flows: number; confidence: number; successes: number }>();
  readonly #squaredError: Share = { sum: 0, count: 0 };
  #flows = 0;
  #escalations = 0;

  constructor(agentId: string, version: string) {
    this.#agentId = agentId;
    this.#version = version;
  }

  /** Takes each flow once, in its last state. */
  add(flow: AuditedFlow, flight: AuditedFlight): void {
    count(this.#sources, flow.source);
    const shares = entryOf(this.#flights, flight, noShares);
    // The guard opens these when the agent has gone quiet, so they are not the agent's decisions.
    if (flow.source === 'silence' || flow.source === 'battery') return;
    this.#flows++;
    if (flow.escalation) this.#escalations++;
    if (flow.ruling) count(this.#rulings, flow.ruling.ruling);
    count(this.#states, flow.state);
    for (const code of new Set([...(flow.escalation?.reasons ?? []), ...flow.reasons]))
      count(this.#reasons, code);
    for (const [limit, usage] of Object.entries(flow.usage)) this.#addUsage(limit, usage);
    this.#addForecast(flow);
    for (const [measure, share] of Object.entries(shares) as [Measure, Share][]) {
      const value = MEASURES[measure](flow);
      if (value === undefined) continue;
      share.sum += value;
      share.count++;
    }
  }

  result(): AgentAudit {
    const flights = [...this.#flights.keys()];
    const orNull = (mean: number) => (Number.isNaN(mean) ? null : mean);
    const bands = [...this.#bands].sort(([a], [b]) => a - b);
    return {
      agent_id: this.#agentId,
      contract_version: this.#version,
      vehicles: new Set(flights.map(({ record }) => record.vehicle)).size,
      flights: flights.length,
      flows: this.#flows,
      escalations: this.#escalations,
      ...byMeasure((measure) => orNull(meanOf(this.#sharesOf(flights, measure)))),
      sources: commonestFirst(this.#sources),
      states: commonestFirst(this.#states),
      reasons: commonestFirst(this.#reasons),
      rulings: commonestFirst(this.#rulings),
      limits: Object.fromEntries(this.#limits),
      confidence: {
        flows: this.#squaredError.count,
        brier_score: orNull(meanOf([this.#squaredError])),
        bands: bands.map(([index, { flows, confidence, successes }]) => ({
          from: index / CONFIDENCE_BANDS,
          to: (index + 1) / CONFIDENCE_BANDS,
          flows,
          mean_confidence: confidence / flows,
          success_rate: successes / flows,
        })),
      },
      drift: this.#drift(flights),
    };
  }

  #addUsage(limit: string, usage: number): void {
    const use = entryOf(this.#limits, limit, () => ({ flows: 0, mean_usage: 0, hugging: 0, over: 0 }));
    use.mean_usage += (usage - use.mean_usage) / ++use.flows;
    if (hugs(usage)) use.hugging++;
    if (usage > 1) use.over++;
  }

  #addForecast(flow: AuditedFlow): void {
    const forecast = forecastOf(flow);
    if (!forecast) return;
    const index = Math.min(Math.floor(forecast.confidence * CONFIDENCE_BANDS), CONFIDENCE_BANDS - 1);
    const band = entryOf(this.#bands, index, () => ({ flows: 0, confidence: 0, successes: 0 }));
    band.flows++;
    band.confidence += forecast.confidence;
    band.successes += forecast.success;
    this.#squaredError.sum += (forecast.confidence - forecast.success) ** 2;
    this.#squaredError.count++;
  }

  #sharesOf(flights: readonly AuditedFlight[], measure: Measure): Share[] {
    return flights.flatMap((flight) => this.#flights.get(flight)?.[measure] ?? []);
  }

  #drift(flights: AuditedFlight[]): Drift {
    const { by, ordered } = inOrderFlown(flights);
    const trends = byMeasure((measure) => trendOf(this.#sharesOf(ordered, measure)) ?? null);
    return {
      flagged: Object.values(trends).some((trend) => trend?.flagged),
      ordered_by: by,
      flights_left_out: flights.length - ordered.length,
      trends,
    };
  }
}
