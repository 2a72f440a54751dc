// What the ledger's thread and the other two say to each other.
import type { MessagePort } from 'node:worker_threads';
import type { ApiFlow, FlowPage } from '../../schema/api.js';
import type { ContextField, RegisteredAgent } from '../../schema/contract.js';
import type { Site } from '../../schema/site.js';
import type { FlowFilter } from './flows.js';
import type { Claim } from './idempotency.js';
import type { StandingInForce } from './registry.js';
import type { StoredToken } from './tokens.js';

export interface LedgerSetup {
  /** Without one, the ledger lasts for this run only. */
  stateDir: string | undefined;
  /** The run before made a ledger, so one that is missing has been lost. */
  isInFlight: boolean;
  guardPort: MessagePort;
  apiPort?: MessagePort;
}

/** Who may call the API, and what each agent may see. */
export interface Access {
  tokens: StoredToken[];
  contextFields: Map<string, ContextField[]>;
  /** The agents that have `reads_all_flows`. */
  readers: string[];
}

export interface Registry {
  agents: RegisteredAgent[];
  removed: string[];
  site: Site | undefined;
}

export interface LedgerForGuard {
  saveFlow(flow: ApiFlow): void;
  saveStandings(standings: StandingInForce[]): void;
  flush(): void;
}

export interface GuardForLedger {
  registryChanged(registry: Registry): void;
  /** Null: it works again. */
  problem(message: string | null): void;
}

export interface LedgerForApi {
  /** Saves all that the guard has sent so far, and passes on what the commands have changed. */
  sync(): void;
  claimKey(key: string, flow: ApiFlow): Claim;
  releaseKey(agentId: string, dfid: string): void;
  findFlow(dfid: string): ApiFlow | undefined;
  listFlows(filter: FlowFilter): FlowPage;
}

export interface ApiForLedger {
  accessChanged(access: Access): void;
}
