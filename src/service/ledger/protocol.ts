// What the ledger's thread says to the guard and the API, and they to it.
import type { MessagePort } from 'node:worker_threads';
import type { ApiFlow, FlowPage } from '../../schema/api.js';
import type { ContextField, RegisteredAgent } from '../../schema/contract.js';
import type { Site } from '../../schema/site.js';
import type { FlowFilter } from './flows.js';
import type { Claim } from './idempotency.js';
import type { StandingInForce } from './registry.js';
import type { StoredToken } from './tokens.js';

export interface LedgerSetup {
  /** Without one, the ledger lasts as long as its thread. */
  stateDir: string | undefined;
  /** This run or this flight has had one, so one that is missing has been lost. */
  hadLedger: boolean;
  /** This run's, which the ledger may lack or have in an earlier state. */
  flows: ApiFlow[];
  /** The kernel has taken one, and so knows better which versions are in force. */
  hasRegistry: boolean;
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
  /** It may be the same as the last. */
  registryRead(registry: Registry): void;
  accessChanged(access: Access): void;
  /** These flows are on the disk, as they ended. */
  endsSaved(dfids: string[]): void;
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

/** `isImprovised`: it is in memory, since its file could not be made. */
export interface LedgerReady {
  isImprovised: boolean;
}
