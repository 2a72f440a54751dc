// The thread that waits for the ledger's disk, so that neither the kernel's thread nor the API's does.
import { statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { errorText } from '../../record/error-text.js';
import type { ApiFlow } from '../../schema/api.js';
import type { RegisteredAgent } from '../../schema/contract.js';
import { Peer } from '../../runtime/threads/peer.js';
import { greet } from '../../runtime/threads/start.js';
import { Backlog } from './backlog.js';
import { Database, LEDGER_FILE } from './database.js';
import { findFlow, listFlows, openFlows } from './flows.js';
import { claimKey, releaseKey } from './idempotency.js';
import type { ApiForLedger, GuardForLedger, LedgerForApi, LedgerForGuard, LedgerSetup } from './protocol.js';
import { registeredAgents } from './registry.js';
import { storedTokens } from './tokens.js';

/** For file systems that report no changes. */
const POLL_MS = 1000;

function serve({ stateDir, guardPort, apiPort }: LedgerSetup): void {
  const guard = new Peer<GuardForLedger>(guardPort, {
    saveFlow: (flow) => backlog.addFlow(flow),
    saveStandings: (standings) => backlog.addStandings(standings),
    flush: () => backlog.writeNow(),
  } satisfies LedgerForGuard);
  const api =
    apiPort &&
    new Peer<ApiForLedger>(apiPort, {
      sync() {
        guard.catchUp();
        passOnChanges();
        backlog.write();
      },
      claimKey: (key, flow) => database.transaction(() => claimKey(database, key, flow)),
      releaseKey: (agentId, dfid) => database.transaction(() => releaseKey(database, agentId, dfid)),
      findFlow: (dfid) => backlog.flow(dfid) ?? findFlow(database, dfid),
      listFlows: (filter) => listFlows(database, filter),
    } satisfies LedgerForApi);

  /** Each lasts until the same thing has worked. */
  const problems = new Map<'open' | 'read' | 'write', string>();
  function report(what: 'open' | 'read' | 'write', message: string | null): void {
    const [before] = problems.values();
    if (message === null) problems.delete(what);
    else problems.set(what, message);
    const [now] = problems.values();
    if (now !== before) guard.tell('problem', now ?? null);
  }

  const database = openOrImprovise(stateDir, (message) => report('open', message));
  const backlog = new Backlog(database, (message) => report('write', message));
  let dataVersion: number | undefined;
  let registryStamp: string | undefined;

  function passOnRegistry(agents: RegisteredAgent[]): void {
    const stamp = JSON.stringify(agents.map((agent) => [agent.agent_id, agent.version, agent.revision]));
    if (stamp !== registryStamp) guard.tell('registryChanged', agents);
    registryStamp = stamp;
  }

  function passOnChanges(): void {
    const version = database.dataVersion;
    if (version === dataVersion) return;
    const agents = registeredAgents(database);
    passOnRegistry(agents);
    api?.tell('accessChanged', {
      tokens: storedTokens(database),
      contextFields: new Map(agents.map(({ agent_id, contract }) => [agent_id, contract.context_fields])),
    });
    dataVersion = version;
  }

  function look(): void {
    try {
      passOnChanges();
      report('read', null);
    } catch (error) {
      report('read', `cannot read the ledger: ${errorText(error)}; the contracts in force stay as they are`);
    }
  }

  // The versions in force go first, so that a restart in flight can't change a mission.
  const inForce = registeredAgents(database, 'in_force');
  if (inForce.length > 0) passOnRegistry(inForce);
  passOnChanges();
  for (const flow of openFlows(database)) backlog.addFlow(abandoned(flow));
  setInterval(look, POLL_MS);
  try {
    if (stateDir !== undefined) watch(join(stateDir, LEDGER_FILE), look).on('error', () => undefined);
  } catch {
    // The poll will do.
  }
}

/**
 * A full disk is no reason to leave a vehicle unguarded. But a ledger that is there and can't be read may
 * hold contracts, and to start without them would lift every limit.
 */
function openOrImprovise(stateDir: string | undefined, report: (message: string) => void): Database {
  if (stateDir === undefined) return Database.inMemory();
  try {
    return Database.open(stateDir);
  } catch (error) {
    if (holdsSomething(join(stateDir, LEDGER_FILE))) throw error;
    report(`this run has no contracts and no tokens; ${errorText(error)}`);
    return Database.inMemory();
  }
}

function holdsSomething(path: string): boolean {
  try {
    return statSync(path).size > 0;
  } catch {
    return false;
  }
}

function abandoned(flow: ApiFlow): ApiFlow {
  const message =
    'the guard restarted before this flow ended; read the context, and propose again if need be';
  return { ...flow, state: 'ABORTED', reasons: [{ code: 'guard_restarted', message }] };
}

if (parentPort) await greet(parentPort, () => serve(workerData as LedgerSetup));
