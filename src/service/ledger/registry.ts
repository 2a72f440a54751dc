// The agents: every version of each one's contract, which of them is current, and the agent's standing.
import { isDeepStrictEqual } from 'node:util';
import type { AgentEntry, RegisteredAgent, Standing } from '../../schema/contract.js';
import { UsageError } from '../../schema/usage-error.js';
import type { Database } from './database.js';
import { sha256 } from './sha256.js';

/** `again`: it was the current one already. `back`: an earlier version is current again. */
export type Registration = 'new' | 'again' | 'back';

/** A migration took a MONITOR's feeds, since the ledger didn't keep whether its file wrote them out. This one does. */
function giveFeedsBack(database: Database, { agent_id: agentId, version }: AgentEntry): void {
  const changes = database.run(
    `UPDATE contracts SET lost_feeds = 0, entry = json_set(entry, '$.contract.estimator_feeds', json('true'))
     WHERE agent_id = ? AND version = ? AND lost_feeds`,
    agentId,
    version,
  );
  if (changes > 0) database.run('UPDATE agents SET revision = revision + 1 WHERE agent_id = ?', agentId);
}

/**
 * Makes this version the current one. Call it inside a transaction.
 *
 * @throws UsageError if the version is registered with other content.
 */
export function register(database: Database, entry: AgentEntry): Registration {
  const { agent_id: agentId, version } = entry;
  const json = JSON.stringify(entry);
  if (entry.contract.estimator_feeds) giveFeedsBack(database, entry);
  const earlier = versionsOf(database, agentId).find((each) => each.version === version);
  if (earlier && !isDeepStrictEqual(earlier, JSON.parse(json))) {
    throw new UsageError(
      `${agentId} ${version} is registered with other content, and a version never changes; give it a new version`,
    );
  }
  if (!earlier)
    database.run('INSERT INTO contracts (agent_id, version, entry) VALUES (?, ?, ?)', agentId, version, json);
  const changes = database.run(
    `INSERT INTO agents (agent_id, version) VALUES (?, ?)
     ON CONFLICT DO UPDATE SET version = excluded.version WHERE version != excluded.version`,
    agentId,
    version,
  );
  if (!earlier) return 'new';
  return changes > 0 ? 'back' : 'again';
}

/** Each in its current version, or in the one that the guard last had in force. */
export function registeredAgents(
  database: Database,
  which: 'current' | 'in_force' = 'current',
): RegisteredAgent[] {
  const version = which === 'current' ? 'agents.version' : 'coalesce(version_in_force, agents.version)';
  return database
    .all<{ entry: string } & Pick<RegisteredAgent, 'tokens' | 'suspension' | 'revision'>>(
      `SELECT entry, tokens, suspension, revision
       FROM agents JOIN contracts USING (agent_id) WHERE contracts.version = ${version} ORDER BY agent_id`,
    )
    .map(({ entry: json, ...standing }) => {
      const entry = JSON.parse(json) as AgentEntry;
      return { ...entry, mission_context_hash: sha256(entry.mission), ...standing };
    });
}

/** @throws UsageError if there is no such agent. */
export function registeredAgent(database: Database, agentId: string): RegisteredAgent {
  const agents = registeredAgents(database);
  const agent = agents.find((each) => each.agent_id === agentId);
  if (agent) return agent;
  const known = agents.map((each) => each.agent_id).join(', ') || 'none';
  throw new UsageError(
    `no agent ${JSON.stringify(agentId)} in this state folder, which has ${known}; add it with baudguard agents register FILE`,
  );
}

/** Its versions stay, so that none can come back with other content, and so that its link stays shut. */
export function removeAgent(database: Database, agentId: string): void {
  registeredAgent(database, agentId);
  database.run('DELETE FROM agents WHERE agent_id = ?', agentId);
  database.run("DELETE FROM tokens WHERE role = 'agent' AND name = ?", agentId);
}

export function removedAgents(database: Database): string[] {
  return database
    .all<{ agent_id: string }>('SELECT agent_id FROM contracts EXCEPT SELECT agent_id FROM agents')
    .map(({ agent_id }) => agent_id);
}

/** Oldest first. */
export function versionsOf(database: Database, agentId: string): AgentEntry[] {
  return database
    .all<{ entry: string }>('SELECT entry FROM contracts WHERE agent_id = ? ORDER BY rowid', agentId)
    .map(({ entry }) => JSON.parse(entry) as AgentEntry);
}

/** A person's word, which the guard takes over its own. Null restores the agent. */
export function setSuspension(database: Database, agentId: string, reason: string | null): void {
  database.run(
    'UPDATE agents SET suspension = ?, revision = revision + 1 WHERE agent_id = ?',
    reason,
    agentId,
  );
}

/** How the guard has an agent. `revision` is the last that it heard of. */
export interface StandingInForce extends Standing {
  version: string;
  revision: number;
}

/** The guard's word never undoes a person's that came after it. */
export function saveStanding(database: Database, standing: StandingInForce): void {
  database.run(
    `UPDATE agents SET version_in_force = ?, tokens = ?, suspension = iif(revision = ?, ?, suspension)
     WHERE agent_id = ?`,
    standing.version,
    standing.tokens,
    standing.revision,
    standing.suspension,
    standing.agent_id,
  );
}
