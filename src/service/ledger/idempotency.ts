// Which flow each idempotency key belongs to. Call these inside a transaction.
import type { ApiFlow } from '../../schema/api.js';
import type { Database } from './database.js';
import { findFlow, saveFlow } from './flows.js';
import { sha256 } from './sha256.js';

const KEYS_PER_AGENT = 10_000;

/** The flow that has the key, which is the claimant's own if the key was free. */
export interface Claim {
  dfid: string;
  isSameBody: boolean;
}

/** Gives a free key to `flow`, and saves the flow with it, so that a crash leaves both or neither. */
export function claimKey(database: Database, key: string, flow: ApiFlow): Claim {
  const { agent_id: agentId, dfid } = flow;
  const [keyHash, bodyHash] = [sha256(key), sha256(JSON.stringify(flow.proposal))];
  const [earlier] = database.all<{ dfid: string; body_sha256: string }>(
    'SELECT dfid, body_sha256 FROM idempotency_keys WHERE agent_id = ? AND key_sha256 = ?',
    agentId,
    keyHash,
  );
  if (earlier) return { dfid: earlier.dfid, isSameBody: earlier.body_sha256 === bodyHash };

  const [newest] = database.all<{ sequence: number | null }>(
    'SELECT max(sequence) AS sequence FROM idempotency_keys WHERE agent_id = ?',
    agentId,
  );
  const sequence = (newest?.sequence ?? 0) + 1;
  database.run(
    'INSERT INTO idempotency_keys VALUES (?, ?, ?, ?, ?)',
    agentId,
    keyHash,
    bodyHash,
    dfid,
    sequence,
  );
  database.run(
    'DELETE FROM idempotency_keys WHERE agent_id = ? AND sequence <= ?',
    agentId,
    sequence - KEYS_PER_AGENT,
  );
  // A stop does not wait for a stalled disk, so its verdict may be here before its claim.
  if (!findFlow(database, dfid)) saveFlow(database, flow);
  return { dfid, isSameBody: true };
}

/** Undoes the claim of a proposal that never reached the kernel. */
export function releaseKey(database: Database, agentId: string, dfid: string): void {
  database.run('DELETE FROM idempotency_keys WHERE agent_id = ? AND dfid = ?', agentId, dfid);
  database.run('DELETE FROM flows WHERE dfid = ?', dfid);
}
