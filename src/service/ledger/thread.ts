// The thread that waits for the ledger's disk, so that neither the kernel's thread nor the API's does.
import { existsSync, lstatSync, watch } from 'node:fs';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { errorCode, errorText } from '../../record/error-text.js';
import type { ApiFlow } from '../../schema/api.js';
import type { RegisteredAgent } from '../../schema/contract.js';
import { Peer } from '../../runtime/threads/peer.js';
import { greet } from '../../runtime/threads/start.js';
import { Backlog } from './backlog.js';
import { Database, LEDGER_FILE } from './database.js';
import { findFlow, listFlows, openFlows, rewordFlows } from './flows.js';
import { claimKey, releaseKey } from './idempotency.js';
import type { ApiForLedger, GuardForLedger, LedgerForApi, LedgerForGuard, LedgerSetup } from './protocol.js';
import { registeredAgents } from './registry.js';
import { storedTokens } from './tokens.js';

/** For file systems that report no changes. */
const POLL_MS = 1000;

/** All that a start needs of the ledger, read before anyone is served, so that a failure can be tried again. */
function open(stateDir: string | undefined, isInFlight: boolean) {
  if (isInFlight && stateDir !== undefined && isAbsent(join(stateDir, LEDGER_FILE)))
    throw new Error(`the ledger is missing from ${stateDir}; restore it, or register the contracts again`);
  const { database, problem } = openOrImprovise(stateDir);
  try {
    const inForce = registeredAgents(database, 'in_force');
    const dataVersion = database.dataVersion;
    const current = { dataVersion, agents: registeredAgents(database), tokens: storedTokens(database) };
    return { database, problem, inForce, current, leftOpen: openFlows(database) };
  } catch (error) {
    database.close();
    throw new Error(`cannot read the ledger in ${stateDir ?? 'memory'}: ${errorText(error)}`, {
      cause: error,
    });
  }
}

function serve({ stateDir, isInFlight, guardPort, apiPort }: LedgerSetup): void {
  const { database, problem, inForce, current, leftOpen } = open(stateDir, isInFlight);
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

  report('open', problem);
  const backlog = new Backlog(database, (message) => report('write', message));
  let dataVersion: number | undefined;
  let registryStamp: string | undefined;

  function passOnRegistry(agents: RegisteredAgent[]): void {
    const stamp = JSON.stringify(agents.map((agent) => [agent.agent_id, agent.version, agent.revision]));
    if (stamp !== registryStamp) guard.tell('registryChanged', agents);
    registryStamp = stamp;
  }

  function passOn({ dataVersion: version, agents, tokens }: typeof current): void {
    passOnRegistry(agents);
    api?.tell('accessChanged', {
      tokens,
      contextFields: new Map(agents.map(({ agent_id, contract }) => [agent_id, contract.context_fields])),
    });
    dataVersion = version;
  }

  function passOnChanges(): void {
    const version = database.dataVersion;
    if (version !== dataVersion)
      passOn({ dataVersion: version, agents: registeredAgents(database), tokens: storedTokens(database) });
  }

  function look(): void {
    try {
      passOnChanges();
      report('read', null);
    } catch (error) {
      report('read', `cannot read the ledger: ${errorText(error)}; the contracts in force stay as they are`);
    }
  }

  /** A little at a time, so that no call waits long. */
  function reword(before?: number): void {
    try {
      const next = rewordFlows(database, before);
      if (next !== undefined) setImmediate(reword, next);
    } catch {
      // A search then finds older flows by their codes alone, and the backlog reports a disk that fails.
    }
  }

  // The versions in force go first, so that a restart in flight can't change a mission.
  if (inForce.length > 0) passOnRegistry(inForce);
  passOn(current);
  for (const flow of leftOpen) backlog.addFlow(abandoned(flow));
  if (api) setImmediate(reword);
  setInterval(look, POLL_MS);
  try {
    if (stateDir !== undefined) watch(join(stateDir, LEDGER_FILE), look).on('error', () => undefined);
  } catch {
    // The poll will do.
  }
}

/**
 * A full disk is no reason to leave a vehicle unguarded. But a ledger that can't be read, or a folder that
 * can't be reached, as on a disk that is not mounted, may hold contracts, and to start without them would lift every limit.
 */
function openOrImprovise(stateDir: string | undefined): { database: Database; problem: string | null } {
  if (stateDir === undefined) return { database: Database.inMemory(), problem: null };
  try {
    return { database: Database.open(stateDir), problem: null };
  } catch (error) {
    if (!existsSync(stateDir) || !isAbsent(join(stateDir, LEDGER_FILE))) throw error;
    const problem = `this run has no contracts and no tokens; ${errorText(error)}`;
    return { database: Database.inMemory(), problem };
  }
}

/** A folder that can't be looked into may hold one. */
function isAbsent(path: string): boolean {
  try {
    lstatSync(path);
    return false;
  } catch (error) {
    return ['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '');
  }
}

function abandoned(flow: ApiFlow): ApiFlow {
  const message =
    'the guard restarted before this flow ended; read the context, and propose again if need be';
  return { ...flow, state: 'ABORTED', reasons: [{ code: 'guard_restarted', message }] };
}

if (parentPort) await greet(parentPort, () => serve(workerData as LedgerSetup));
