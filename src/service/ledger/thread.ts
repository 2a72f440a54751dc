// The thread that waits for the ledger's disk, so that the API, which carries every Stop, does not.
import { existsSync, lstatSync, watch } from 'node:fs';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { errorCode, errorText } from '../../record/error-text.js';
import type { ApiFlow } from '../../schema/api.js';
import { sweepHeapRegularly } from '../../runtime/threads/child.js';
import { Peer } from '../../runtime/threads/peer.js';
import { greet } from '../../runtime/threads/start.js';
import { Backlog } from './backlog.js';
import { Database, LEDGER_FILE } from './database.js';
import { findFlow, listFlows, openFlows, rewordFlows } from './flows.js';
import { claimKey, releaseKey } from './idempotency.js';
import type {
  ApiForLedger,
  GuardForLedger,
  LedgerForApi,
  LedgerForGuard,
  LedgerReady,
  LedgerSetup,
} from './protocol.js';
import { registeredAgents, removedAgents } from './registry.js';
import { currentSite } from './site.js';
import { storedTokens } from './tokens.js';

/** For file systems that report no changes. */
const POLL_MS = 1000;

/** What the commands may change. The version is read first, so that a change meanwhile is read again. */
function readCurrent(database: Database) {
  const { dataVersion } = database;
  // Agents before the removed, so that one removed meanwhile is in both lists and never in neither.
  const registry = {
    agents: registeredAgents(database),
    removed: removedAgents(database),
    site: currentSite(database),
  };
  return { dataVersion, registry, tokens: storedTokens(database) };
}

/** All that a start needs of the ledger, read before anyone is served, so that a failure can be tried again. */
function open(stateDir: string | undefined, hadLedger: boolean) {
  if (hadLedger && stateDir !== undefined && isAbsent(join(stateDir, LEDGER_FILE)))
    throw new Error(`the ledger is missing from ${stateDir}; restore it, or register the contracts again`);
  const { database, problem } = openOrImprovise(stateDir);
  try {
    const inForce = registeredAgents(database, 'in_force');
    return { database, problem, inForce, current: readCurrent(database), leftOpen: openFlows(database) };
  } catch (error) {
    database.close();
    throw new Error(`cannot read the ledger in ${stateDir ?? 'memory'}: ${errorText(error)}`, {
      cause: error,
    });
  }
}

function serve({ stateDir, hadLedger, flows, hasRegistry, guardPort, apiPort }: LedgerSetup): LedgerReady {
  const { database, problem, inForce, current, leftOpen } = open(stateDir, hadLedger);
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
  const backlog = new Backlog(
    database,
    (message) => report('write', message),
    (dfids) => guard.tell('endsSaved', dfids),
  );
  let dataVersion: number | undefined;

  function passOn({ dataVersion: version, registry, tokens }: typeof current): void {
    const { agents } = registry;
    const access = {
      tokens,
      contextFields: new Map(agents.map(({ agent_id, contract }) => [agent_id, contract.context_fields])),
      readers: agents.flatMap(({ agent_id, contract }) => (contract.reads_all_flows ? agent_id : [])),
    };
    guard.tell('registryRead', registry);
    guard.tell('accessChanged', access);
    api?.tell('accessChanged', access);
    dataVersion = version;
  }

  function passOnChanges(): void {
    if (database.dataVersion !== dataVersion) passOn(readCurrent(database));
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
  if (inForce.length > 0 && !hasRegistry)
    guard.tell('registryRead', { ...current.registry, agents: inForce });
  passOn(current);
  const known = new Set(flows.map(({ dfid }) => dfid));
  for (const flow of leftOpen) if (!known.has(flow.dfid)) backlog.addFlow(abandoned(flow));
  for (const flow of flows) backlog.addFlow(flow);
  if (api) setImmediate(reword);
  setInterval(look, POLL_MS);
  try {
    if (stateDir !== undefined) watch(join(stateDir, LEDGER_FILE), look).on('error', () => undefined);
  } catch {
    // The poll will do.
  }
  return { isImprovised: problem !== null };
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
    'the guard or its API restarted before this flow ended; read the context, and propose again if need be';
  return { ...flow, state: 'ABORTED', reasons: [{ code: 'guard_restarted', message }] };
}

if (parentPort) {
  sweepHeapRegularly();
  await greet(parentPort.postMessage.bind(parentPort), () => serve(workerData as LedgerSetup));
}
