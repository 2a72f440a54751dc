import type { GovernanceTerms } from '../../schema/contract.js';
import { type Agent, type Entry, newAgent, tokensLeft } from './agent.js';

/** The agents after news from the registry. A new version is only pending: see `adoptPending`. */
export function withRegistry<Terms extends GovernanceTerms>(
  agents: readonly Agent<Terms>[],
  entries: readonly Entry<Terms>[],
  nowS: number,
): Agent<Terms>[] {
  return entries.map((entry) => {
    const agent = agents.find((each) => each.entry.agent_id === entry.agent_id);
    if (!agent) return newAgent(entry, nowS);
    if (entry.revision !== agent.revision) {
      agent.revision = entry.revision;
      agent.suspension = entry.suspension;
      agent.violationsS = [];
    }
    agent.pending = entry.version === agent.entry.version ? undefined : entry;
    return agent;
  });
}

/** Puts a pending version in force, unless that would change the mission of work under way. */
export function adoptPending(agent: Agent, working: boolean, nowS: number): boolean {
  const { entry, pending } = agent;
  if (!pending || (working && pending.mission_context_hash !== entry.mission_context_hash)) return false;
  agent.bucket = { tokens: tokensLeft(agent, nowS), atS: nowS };
  agent.entry = pending;
  agent.pending = agent.refused = undefined;
  return true;
}
