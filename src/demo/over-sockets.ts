import pino from 'pino';
import { startDaemon, type Daemon } from '../daemon/daemon.js';
import { formatAddress } from '../links/address.js';
import { openLink, type Link } from '../links/link.js';
import { configSchema } from '../schema/config.js';
import { AGENT_LINK, type DemoFlight } from './flight.js';
import { demoKey } from './key.js';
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

/** Flies in real time through the daemon, over loopback UDP. Resolves to the path of the closed record. */
export async function flyOverSockets(
  flight: DemoFlight,
  options: { logDir: string; timeline: Timeline; stop: AbortSignal },
): Promise<string> {
  const daemon = await startDaemon({
    config: configSchema.parse({
      autopilot: ANY_FREE_PORT,
      agents: [{ id: AGENT_LINK, url: ANY_FREE_PORT }],
      log_dir: options.logDir,
    }),
    key: demoKey(),
    logger: pino({ level: 'error' }, { write: showTrouble }),
    onRecord: (record) => flight.noteRecord(record),
  });
  const links: Link[] = [];
  const connect = async (id: string, end: { receive(bytes: Uint8Array): void }) => {
    const link = await openLink(urlOf(daemon, id), { onFrame: (bytes) => end.receive(bytes) });
    links.push(link);
    options.timeline.event(0, 'link', `the ${id} talks to the guard at ${urlOf(daemon, id)}`);
    return link;
  };

  const crashed = new AbortController();
  void daemon.failed.then(() => crashed.abort());
  try {
    const vehicleLink = await connect('autopilot', flight.vehicle);
    const agentLink = await connect(AGENT_LINK, flight.agent);
    for await (const timeS of realTimeS(options.stop)) {
      if (crashed.signal.aborted) throw new Error(`the guard stopped; see the end of ${daemon.logPath}`);
      const { fromVehicle, fromAgent } = flight.advanceTo(timeS);
      for (const frame of fromVehicle) vehicleLink.send(frame);
      for (const frame of fromAgent) agentLink.send(frame);
      if (flight.isOver) break;
    }
  } finally {
    await Promise.all([daemon.stop(), ...links.map((link) => link.close())]);
  }
  return daemon.logPath;
}
