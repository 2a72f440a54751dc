// The Parquet tables. Their columns are public: add to them, never rename them.
import { type AuditedCycle, dateAt, type AuditedFlight, type RecordReading } from './flights.js';
import { succeeded } from './measures.js';
import type { AuditedFlow } from './audited-flow.js';
import type { OrderRow } from './orders.js';
import { type Columns, ParquetTable } from './parquet-table.js';

export interface FlowRow {
  flow: AuditedFlow;
  flight: AuditedFlight;
}

const FLIGHTS: Columns<{ flight: AuditedFlight; reading: RecordReading }> = {
  flight_id: ['STRING', ({ flight }) => flight.id],
  vehicle: ['STRING', ({ flight }) => flight.record.vehicle],
  file: ['STRING', ({ flight }) => flight.record.name],
  start_time: ['TIMESTAMP', ({ flight }) => dateAt(flight, flight.startS)],
  start_s: ['DOUBLE', ({ flight }) => flight.startS],
  duration_s: ['DOUBLE', ({ flight }) => flight.endS - flight.startS],
  armed_s: ['DOUBLE', ({ flight }) => flight.armedS],
  cycles: ['INT32', ({ flight }) => flight.cycles],
  holds: ['INT32', ({ flight }) => flight.holds],
  enforced: ['BOOLEAN', ({ flight }) => flight.record.opening.enforced],
  complete: ['BOOLEAN', ({ reading }) => reading.complete],
  sealed: ['STRING', ({ reading }) => reading.sealed],
  package_version: ['STRING', ({ flight }) => flight.record.opening.package_version],
};

const CYCLES: Columns<AuditedCycle> = {
  flight_id: ['STRING', ({ flight }) => flight.id],
  cycle: ['INT32', ({ decision }) => decision.cycle],
  time_s: ['DOUBLE', ({ timeS }) => timeS],
  decision: ['STRING', ({ decision }) => decision.decision.kind],
  decision_reason: ['STRING', ({ decision }) => decision.decision.reason],
  holder: ['STRING', ({ decision }) => decision.holder],
  latch: ['STRING', ({ decision }) => decision.latch],
  armed: ['BOOLEAN', ({ decision }) => decision.vehicle.armed],
  mode: ['STRING', ({ decision }) => decision.vehicle.mode],
  landed_state: ['STRING', ({ decision }) => decision.vehicle.landed_state],
  height_m: ['DOUBLE', ({ decision }) => decision.vehicle.height_m],
  worst_channel: ['STRING', ({ outcome }) => outcome?.channel],
  worst_score: ['DOUBLE', ({ outcome }) => outcome?.score],
};

const nearestLimit = ({ usage }: AuditedFlow) => Object.entries(usage).sort((a, b) => b[1] - a[1])[0];

// JSON is stored as text, because not every warehouse reads Parquet's own JSON type.
const FLOWS: Columns<FlowRow> = {
  dfid: ['STRING', ({ flow }) => flow.dfid],
  flight_id: ['STRING', ({ flight }) => flight.id],
  agent_id: ['STRING', ({ flow }) => flow.agent_id],
  contract_version: ['STRING', ({ flow }) => flow.contract_version],
  source: ['STRING', ({ flow }) => flow.source],
  opened_time: ['TIMESTAMP', ({ flow, flight }) => dateAt(flight, flow.opened_ns / 1e9)],
  opened_s: ['DOUBLE', ({ flow }) => flow.opened_ns / 1e9],
  changed_s: ['DOUBLE', ({ flow }) => flow.changed_ns / 1e9],
  state: ['STRING', ({ flow }) => flow.state],
  reasons_json: ['STRING', ({ flow }) => JSON.stringify(flow.reasons)],
  action_type: ['STRING', ({ flow }) => flow.proposal?.action.type],
  action_json: ['STRING', ({ flow }) => flow.proposal && JSON.stringify(flow.proposal.action)],
  justification: ['STRING', ({ flow }) => flow.proposal?.justification],
  confidence: ['DOUBLE', ({ flow }) => flow.proposal?.confidence],
  succeeded: ['BOOLEAN', ({ flow }) => succeeded(flow)],
  escalated: ['BOOLEAN', ({ flow }) => flow.escalation !== null],
  escalation_reasons_json: [
    'STRING',
    ({ flow }) => flow.escalation && JSON.stringify(flow.escalation.reasons),
  ],
  ruling: ['STRING', ({ flow }) => flow.ruling?.ruling],
  operator: ['STRING', ({ flow }) => flow.ruling?.operator],
  nearest_limit: ['STRING', ({ flow }) => nearestLimit(flow)?.[0]],
  nearest_limit_usage: ['DOUBLE', ({ flow }) => nearestLimit(flow)?.[1]],
  usage_json: ['STRING', ({ flow }) => JSON.stringify(flow.usage)],
  duration_s: ['DOUBLE', ({ flow }) => flow.receipt?.duration_s],
  miss_m: ['DOUBLE', ({ flow }) => flow.receipt?.miss_m],
  frames_sent: ['INT32', ({ flow }) => flow.receipt?.frames_sent],
  frames_refused: ['INT32', ({ flow }) => flow.receipt?.frames_refused],
};

const ORDERS: Columns<OrderRow> = {
  flight_id: ['STRING', ({ flight }) => flight.id],
  time_s: ['DOUBLE', ({ timeS }) => timeS],
  operator: ['STRING', ({ order }) => order.operator],
  command: ['STRING', ({ order }) => order.order.command],
  agent_id: ['STRING', ({ order }) => order.order.agent_id],
  state: ['STRING', ({ order }) => order.state],
  message: ['STRING', ({ order }) => order.message],
};

export const openTables = (directory: string) => ({
  flights: new ParquetTable(directory, 'flights', FLIGHTS),
  cycles: new ParquetTable(directory, 'cycles', CYCLES),
  flows: new ParquetTable(directory, 'flows', FLOWS),
  orders: new ParquetTable(directory, 'orders', ORDERS),
});
