import { isOpen } from '../../schema/readings.js';
import { UsageError } from '../../schema/usage-error.js';
import { AgentTally } from './agent-tally.js';
import { type FileProblem, findRecords } from './fleet.js';
import { type Listener, readFlights } from './flights.js';
import { OrderTally } from './orders.js';
import type { AuditReport } from './report.js';
import { type FlowRow, openTables } from './tables.js';

/** Flows that may yet end in a later file. Past this many, the oldest is counted as it stands. */
const MAX_OPEN_FLOWS = 10_000;

export interface AuditOptions {
  /** Where to write the tables. */
  parquetDirectory?: string;
  onProgress?: (fraction: number) => void;
}

/** Gives each flow once, in its last state, though the record has it at every transition. */
class LastStates {
  readonly #open = new Map<string, FlowRow>();
  readonly #give: (row: FlowRow) => void;

  constructor(give: (row: FlowRow) => void) {
    this.#give = give;
  }

  take(row: FlowRow): void {
    const key = `${row.flight.record.vehicle} ${row.flow.dfid}`;
    this.#open.delete(key);
    if (isOpen(row.flow)) this.#open.set(key, row);
    else this.#give(row);
    this.release(MAX_OPEN_FLOWS);
  }

  release(keep = 0): void {
    for (const [key, row] of this.#open) {
      if (this.#open.size <= keep) return;
      this.#open.delete(key);
      this.#give(row);
    }
  }
}

function noRecords(folder: string, [first]: readonly FileProblem[]): UsageError {
  const why = first ? `${first.file}: ${first.message}` : 'it has no .mcap file';
  return new UsageError(`${folder} holds no flight record to audit (${why})`);
}

/** Reads every record under `folder`, one at a time. A bad file is a problem in the report, never an error. */
export async function auditFleet(folder: string, options: AuditOptions = {}): Promise<AuditReport> {
  const problems: FileProblem[] = [];
  const onProblem = (problem: FileProblem) => void problems.push(problem);
  const records = await findRecords(folder, onProblem);
  if (records.length === 0) throw noRecords(folder, problems);

  const tables = options.parquetDirectory === undefined ? undefined : openTables(options.parquetDirectory);
  const totals = { flights: 0, cycles: 0, flows: 0 };
  const tallies = new Map<string, AgentTally>();
  const flows = new LastStates((row) => {
    const { agent_id: agentId, contract_version: version } = row.flow;
    const key = `${agentId} ${version}`;
    const tally = tallies.get(key) ?? new AgentTally(agentId, version);
    tallies.set(key, tally);
    tally.add(row.flow, row.flight);
    tables?.flows.add(row);
    totals.flows++;
  });
  const orders = new OrderTally((row) => tables?.orders.add(row));
  const listener: Listener = {
    onCycle: (cycle) => tables?.cycles.add(cycle),
    onFlow: (flow, flight) => flows.take({ flow, flight }),
    onOrder: (order, flight, timeS) => orders.take({ order, flight, timeS }),
    onProblem,
  };

  try {
    for (const [index, record] of records.entries()) {
      options.onProgress?.(index / records.length);
      const reading = await readFlights(record, listener);
      for (const flight of reading.flights) {
        tables?.flights.add({ flight, reading });
        totals.flights++;
        totals.cycles += flight.cycles;
      }
    }
    flows.release();
    orders.release();
    for (const table of Object.values(tables ?? {})) table.finish();
  } finally {
    for (const table of Object.values(tables ?? {})) table.discard();
  }

  const sorted = [...tallies].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));
  return {
    records: records.length,
    vehicles: new Set(records.map(({ vehicle }) => vehicle)).size,
    ...totals,
    agents: sorted.map(([, tally]) => tally.result()),
    orders: orders.counts,
    problems,
  };
}
