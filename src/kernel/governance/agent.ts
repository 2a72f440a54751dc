// What governance remembers of an agent, as plain data. Times ending in `S` are the caller's monotonic clock.
import type { GovernanceTerms, RegisteredAgent, Standing } from '../../schema/contract.js';

/** `Terms` is the contract of one field of work, with that field's own limits. */
export type Entry<Terms extends GovernanceTerms> = Omit<RegisteredAgent, 'contract'> & { contract: Terms };

export interface Agent<Terms extends GovernanceTerms = GovernanceTerms> {
  /** The version in force. */
  entry: Entry<Terms>;
  /** A version with another mission, which waits until the work under way has ended. */
  pending: Entry<Terms> | undefined;
  revision: number;
  suspension: string | null;
  bucket: { tokens: number; atS: number };
  /** The action last refused, and how often in a row. */
  refused: { action: string; times: number; atS: number } | undefined;
  violationsS: number[];
}

export function newAgent<Terms extends GovernanceTerms>(entry: Entry<Terms>, nowS: number): Agent<Terms> {
  return {
    entry,
    pending: undefined,
    revision: entry.revision,
    suspension: entry.suspension,
    bucket: { tokens: entry.tokens ?? entry.contract.escalation_budget.capacity, atS: nowS },
    refused: undefined,
    violationsS: [],
  };
}

/** The bucket fills only while the clock runs, so neither a restart nor a wrong date refills it. */
export function tokensLeft({ entry, bucket }: Agent, nowS: number): number {
  const { capacity, refill_per_hour } = entry.contract.escalation_budget;
  return Math.min(capacity, bucket.tokens + ((nowS - bucket.atS) * refill_per_hour) / 3600);
}

export function spendToken(agent: Agent, nowS: number): boolean {
  const tokens = tokensLeft(agent, nowS);
  if (!(tokens >= 1)) return false;
  agent.bucket = { tokens: tokens - 1, atS: nowS };
  return true;
}

export function standingOf(agent: Agent, nowS: number): Standing {
  return { agent_id: agent.entry.agent_id, tokens: tokensLeft(agent, nowS), suspension: agent.suspension };
}
