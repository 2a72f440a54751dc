// A real daemon on loopback for a simulated vehicle, with a state folder that ends with it.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pino from 'pino';
import { type Daemon, startDaemon } from '../../runtime/daemon/daemon.js';
import { formatAddress } from '../../runtime/links/address.js';
import { configSchema } from '../../schema/config.js';
import type { AgentEntry } from '../../schema/contract.js';
import type { LogRecord } from '../../schema/records.js';
import type { SiteAreas } from '../../schema/site.js';
import { Database } from '../../service/ledger/database.js';
import { register } from '../../service/ledger/registry.js';
import { setSite } from '../../service/ledger/site.js';
import { issueToken } from '../../service/ledger/tokens.js';
import { demoKey } from './key.js';
import { SharedClock } from './shared-clock.js';

const ANY_FREE_PORT = 'udpin://127.0.0.1:0';

export interface LocalGuardOptions {
  entry: AgentEntry;
  site?: SiteAreas;
  logDir: string;
  http?: string;
  /** The agent's MAVLink link. */
  link?: string;
  onRecord: (record: LogRecord) => void;
}

export interface LocalGuard {
  daemon: Daemon;
  stateDir: string;
  httpUrl: string;
  /** It logs an operator in. */
  consoleUrl: string;
  agentToken: string;
  /** Where the far end of a link sends to. */
  urlOf: (link: string) => string;
  /** What the vehicle must go by. */
  clockMs: () => number;
  /** Aborts if the guard fails. */
  crashed: AbortSignal;
}

/** The timeline tells the guard's notices. Only the daemon's own troubles are left to show. */
function showTrouble(json: string): void {
  const { code, msg, err } = JSON.parse(json) as { code?: string; msg: string; err?: { stack: string } };
  if (err || code === 'record_problem')
    process.stderr.write(`baudguard: ${msg}\n${err ? `${err.stack}\n` : ''}`);
}

function enrol(stateDir: string, { entry, site }: LocalGuardOptions): { agent: string; operator: string } {
  const database = Database.open(stateDir);
  try {
    return database.transaction(() => {
      register(database, entry);
      if (site) setSite(database, site);
      return {
        agent: issueToken(database, { role: 'agent', name: entry.agent_id }),
        operator: issueToken(database, { role: 'operator', name: 'demo-operator' }),
      };
    });
  } finally {
    database.close();
  }
}

async function start(
  stateDir: string,
  clockMs: () => number,
  options: LocalGuardOptions,
): Promise<LocalGuard> {
  const { entry, logDir, http = '127.0.0.1:0', link = ANY_FREE_PORT, onRecord } = options;
  const tokens = enrol(stateDir, options);
  const agents = [{ id: entry.agent_id, url: link }];
  const config = configSchema.parse({
    autopilot: ANY_FREE_PORT,
    agents,
    log_dir: logDir,
    state_dir: stateDir,
    http,
  });
  const daemon = await startDaemon({
    config,
    key: demoKey(),
    logger: pino({ level: 'error' }, { write: showTrouble }),
    onRecord,
    clockMs,
  });
  const crashed = new AbortController();
  void daemon.failed.then(() =>
    crashed.abort(new Error(`the guard stopped; see the end of ${daemon.logPath}`)),
  );
  const { httpUrl = '' } = daemon;
  const urlOf = (id: string) => {
    const address = daemon.addresses[id];
    return address ? `udpout://${formatAddress(address)}` : link;
  };
  const consoleUrl = `${httpUrl}/#token=${tokens.operator}`;
  return {
    daemon,
    stateDir,
    httpUrl,
    consoleUrl,
    agentToken: tokens.agent,
    urlOf,
    clockMs,
    crashed: crashed.signal,
  };
}

/** Resolves to the path of the closed record. */
export async function withLocalGuard(
  options: LocalGuardOptions,
  use: (guard: LocalGuard) => Promise<void>,
): Promise<string> {
  const stateDir = await mkdtemp(join(tmpdir(), 'baudguard-demo-'));
  const clock = new SharedClock();
  try {
    const guard = await start(stateDir, clock.nowMs, options);
    await use(guard).finally(() => guard.daemon.stop('The demo is over'));
    return guard.daemon.logPath;
  } finally {
    clock.stop();
    await rm(stateDir, { recursive: true, force: true });
  }
}
