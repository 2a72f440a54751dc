import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pino from 'pino';
import { startDaemon, type Daemon } from '../../runtime/daemon/daemon.js';
import { Database } from '../../service/ledger/database.js';
import { register } from '../../service/ledger/registry.js';
import { issueToken } from '../../service/ledger/tokens.js';
import { formatAddress } from '../../runtime/links/address.js';
import { openLink, type Link } from '../../runtime/links/link.js';
import type { Proposal } from '../../schema/action.js';
import { ROUTES } from '../../schema/api.js';
import { configSchema } from '../../schema/config.js';
import type { DemoFlight } from './flight.js';
import { demoKey } from './key.js';
import { AGENT_ID, AGENT_ENTRY } from './mission.js';
import { realTimeS } from './real-time.js';
import type { Timeline } from './timeline.js';

const ANY_FREE_PORT = 'udpin://127.0.0.1:0';

/** The timeline tells the guard's notices. Only the daemon's own troubles are left to show. */
function showTrouble(json: string): void {
  const { code, msg, err } = JSON.parse(json) as { code?: string; msg: string; err?: { stack: string } };
  if (err || code === 'record_problem')
    process.stderr.write(`baudguard: ${msg}\n${err ? `${err.stack}\n` : ''}`);
}

function urlOf(daemon: Daemon, link: string): string {
  const address = daemon.addresses[link];
  if (!address) throw new Error(`the daemon is not listening for the ${link}`);
  return `udpout://${formatAddress(address)}`;
}

function enrol(stateDir: string): { agent: string; operator: string } {
  const database = Database.open(stateDir);
  try {
    database.transaction(() => register(database, AGENT_ENTRY));
    return {
      agent: issueToken(database, { role: 'agent', name: AGENT_ID }),
      operator: issueToken(database, { role: 'operator', name: 'demo-operator' }),
    };
  } finally {
    database.close();
  }
}

async function post(httpUrl: string, token: string, proposal: Proposal): Promise<void> {
  const response = await fetch(httpUrl + ROUTES.propose.path, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify(proposal),
  });
  const answer = await response.text();
  if (!response.ok) throw new Error(`the guard did not take the agent's proposal: ${answer}`);
}

interface Options {
  logDir: string;
  timeline: Timeline;
  stop: AbortSignal;
}

/** Flies in real time through the daemon, over loopback UDP and HTTP. Resolves to the path of the closed record. */
export async function flyOverSockets(flight: DemoFlight, options: Options): Promise<string> {
  // A folder of its own, so that the demo's contract and tokens end with it.
  const stateDir = await mkdtemp(join(tmpdir(), 'baudguard-demo-'));
  try {
    return await fly(flight, stateDir, options);
  } finally {
    await rm(stateDir, { recursive: true, force: true });
  }
}

async function fly(flight: DemoFlight, stateDir: string, options: Options): Promise<string> {
  const tokens = enrol(stateDir);
  const daemon = await startDaemon({
    config: configSchema.parse({
      autopilot: ANY_FREE_PORT,
      agents: [{ id: AGENT_ID, url: ANY_FREE_PORT }],
      log_dir: options.logDir,
      state_dir: stateDir,
      http: '127.0.0.1:0',
    }),
    key: demoKey(),
    logger: pino({ level: 'error' }, { write: showTrouble }),
    onRecord: (record) => flight.noteRecord(record),
  });
  const links: Link[] = [];
  const connect = async (id: string, end: { receive(bytes: Uint8Array): void }) => {
    const link = await openLink(urlOf(daemon, id), { onFrame: (bytes) => end.receive(bytes) });
    links.push(link);
    options.timeline.event(0, 'link', `${id} talks to the guard at ${urlOf(daemon, id)}`);
    return link;
  };

  const crashed = new AbortController();
  void daemon.failed.then(() =>
    crashed.abort(new Error(`the guard stopped; see the end of ${daemon.logPath}`)),
  );
  try {
    const { httpUrl = '' } = daemon;
    flight.proposer.consoleUrl = `${httpUrl}/#token=${tokens.operator}`;
    options.timeline.line(`Console: ${flight.proposer.consoleUrl}`, 'bold');
    options.timeline.line();
    const vehicleLink = await connect('autopilot', flight.vehicle);
    const agentLink = await connect(AGENT_ID, flight.agent);
    for await (const timeS of realTimeS(options.stop)) {
      crashed.signal.throwIfAborted();
      for (const frame of flight.vehicle.advanceTo(timeS)) vehicleLink.send(frame);
      const { fromAgent, proposal } = flight.advanceTo(timeS);
      for (const frame of fromAgent) agentLink.send(frame);
      if (proposal) post(httpUrl, tokens.agent, proposal).catch((error: unknown) => crashed.abort(error));
      if (flight.isOver) break;
    }
  } finally {
    await Promise.all([daemon.stop('The demo is over'), ...links.map((link) => link.close())]);
  }
  return daemon.logPath;
}
