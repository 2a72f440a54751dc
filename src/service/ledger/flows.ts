// Each flow as it last was. The flight record has every transition, and keeps what is pruned here.
import type { ApiFlow, FlowPage } from '../../schema/api.js';
import { isOpen } from '../../schema/readings.js';
import type { Database } from './database.js';
import { folded, WORDING, wordsOf } from './search-words.js';

const MAX_FLOW_BYTES = 32e6;
/** Flows between two prunings. */
const PRUNE_EVERY = 100;
const MAX_SEARCH_WORDS = 40;
const REWORDED_AT_ONCE = 200;

export interface FlowFilter {
  agentId?: string;
  search?: string;
  before?: number;
  limit: number;
}

export function saveFlow(database: Database, flow: ApiFlow): void {
  const json = JSON.stringify(flow);
  const words = wordsOf(flow);
  const values = [Number(isOpen(flow)), Buffer.byteLength(json + words), words, json];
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

/**
 * Words some of the flows that an earlier release stored, newest first.
 *
 * @returns The `before` of the next call, or undefined once none is left.
 */
export function rewordFlows(database: Database, before = Number.MAX_SAFE_INTEGER): number | undefined {
  const rows = database.all<Row & { sequence: number }>(
    'SELECT sequence, flow FROM flows WHERE sequence < ? AND substr(words, 1, 1) <> ? ORDER BY sequence DESC LIMIT ?',
    before,
    WORDING,
    REWORDED_AT_ONCE,
  );
  if (rows.length === 0) return undefined;
  database.transaction(() => {
    for (const row of rows) {
      const words = wordsOf(parse(row));
      const bytes = Buffer.byteLength(row.flow + words);
      database.run('UPDATE flows SET words = ?, bytes = ? WHERE sequence = ?', words, bytes, row.sequence);
    }
  });
  return rows.at(-1)?.sequence;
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

/** Version 1 kept only the last ruling. */
function parse(row: Row): ApiFlow {
  const flow = JSON.parse(row.flow) as Omit<ApiFlow, 'rulings'> & Partial<ApiFlow>;
  const { rulings, ruling: last, action, proposal, escalation } = flow;
  if (rulings || !last) return { ...flow, rulings: rulings ?? [] };
  const { ruling, operator, note } = last;
  const [about, modified] = ruling === 'MODIFY' ? [proposal?.action ?? null, action] : [action, null];
  return {
    ...flow,
    rulings: [{ ruling, operator, note, about, reasons: escalation?.reasons ?? [], modified }],
  };
}
