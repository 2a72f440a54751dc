// Each flow as it last was. The flight record has every transition, and keeps what is pruned here.
import type { ApiFlow, FlowPage } from '../../schema/api.js';
import type { Database } from './database.js';

const MAX_FLOW_BYTES = 32e6;
/** Flows between two prunings. */
const PRUNE_EVERY = 100;
const MAX_SEARCH_WORDS = 8;

export interface FlowFilter {
  agentId?: string;
  search?: string;
  before?: number;
  limit: number;
}

// Not schema/flow.ts's `isOpen`, which would load zod into the ledger's thread.
const OPEN_STATES: readonly ApiFlow['state'][] = ['VALIDATING', 'ESCALATED', 'EXECUTING'];

export function saveFlow(database: Database, flow: ApiFlow): void {
  const json = JSON.stringify(flow);
  const words = wordsOf(flow);
  const values = [Number(OPEN_STATES.includes(flow.state)), Buffer.byteLength(json + words), words, json];
  const update = 'UPDATE flows SET is_open = ?, bytes = ?, words = ?, flow = ? WHERE dfid = ?';
  if (database.run(update, ...values, flow.dfid) > 0) return;
  const [row] = database.all<{ sequence: number }>(
    'INSERT INTO flows (is_open, bytes, words, flow, dfid, agent_id) VALUES (?, ?, ?, ?, ?, ?) RETURNING sequence',
    ...values,
    flow.dfid,
    flow.agent_id,
  );
  if (row && row.sequence % PRUNE_EVERY === 0) pruneFlows(database, MAX_FLOW_BYTES);
}

/** Deletes the oldest flows that have ended, until the rest of them fit. */
export function pruneFlows(database: Database, maxBytes: number): void {
  database.run(
    `DELETE FROM flows WHERE is_open = 0 AND sequence <= (
       SELECT sequence FROM (
         SELECT sequence, sum(bytes) OVER (ORDER BY sequence DESC) AS total FROM flows WHERE is_open = 0
       ) WHERE total > ? LIMIT 1)`,
    maxBytes,
  );
}

export function findFlow(database: Database, dfid: string): ApiFlow | undefined {
  return database.all<Row>('SELECT flow FROM flows WHERE dfid = ?', dfid).map(parse)[0];
}

export function openFlows(database: Database): ApiFlow[] {
  return database.all<Row>('SELECT flow FROM flows WHERE is_open = 1').map(parse);
}

export function listFlows(database: Database, { agentId, search = '', before, limit }: FlowFilter): FlowPage {
  const words = folded(search).split(' ').filter(Boolean).slice(0, MAX_SEARCH_WORDS);
  const owner = agentId === undefined ? [] : [agentId];
  const conditions = [
    'sequence < ?',
    ...owner.map(() => 'agent_id = ?'),
    ...words.map(() => 'instr(words, ?)'),
  ];
  const rows = database.all<Row & { sequence: number }>(
    `SELECT sequence, flow FROM flows WHERE ${conditions.join(' AND ')} ORDER BY sequence DESC LIMIT ?`,
    before ?? Number.MAX_SAFE_INTEGER,
    ...owner,
    ...words,
    limit + 1,
  );
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { flows: rows.slice(0, limit).map(parse), next: last?.sequence ?? null };
}

interface Row {
  flow: string;
}

const parse = ({ flow }: Row) => JSON.parse(flow) as ApiFlow;

function wordsOf({ dfid, agent_id, state, source, action, reasons, escalation, proposal, ruling }: ApiFlow) {
  const findings = [...reasons, ...(escalation?.reasons ?? [])].flatMap(({ code, message }) => [
    code,
    message,
  ]);
  const rulingWords = [ruling?.ruling, ruling?.operator, ruling?.note];
  return folded(
    [dfid, agent_id, state, source, action?.type, ...findings, proposal?.justification, ...rulingWords].join(
      ' ',
    ),
  );
}

/** Without case or accents, and without the control characters that SQLite would take for the end. */
function folded(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[\p{C}\s]+/gu, ' ')
    .toLowerCase();
}
