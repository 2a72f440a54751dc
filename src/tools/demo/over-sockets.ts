import { openLink, type Link } from '../../runtime/links/link.js';
import type { Proposal } from '../../schema/action.js';
import { ROUTES } from '../../schema/api.js';
import type { DemoFlight } from './flight.js';
import { type LocalGuard, withLocalGuard } from './local-guard.js';
import { AGENT_ID } from './mission.js';
import { realTimeS } from './real-time.js';
import type { Timeline } from './timeline.js';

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
export function flyOverSockets(flight: DemoFlight, options: Options): Promise<string> {
  const { entry, site } = flight.setting;
  return withLocalGuard(
    { entry, site, logDir: options.logDir, onRecord: (record) => flight.noteRecord(record) },
    (guard) => fly(flight, guard, options),
  );
}

async function fly(flight: DemoFlight, guard: LocalGuard, { timeline, stop }: Options): Promise<void> {
  const links: Link[] = [];
  const connect = async (id: string, end: { receive(bytes: Uint8Array): void }) => {
    const link = await openLink(guard.urlOf(id), { onFrame: (bytes) => end.receive(bytes) });
    links.push(link);
    timeline.event(0, 'link', `${id} talks to the guard at ${guard.urlOf(id)}`);
    return link;
  };

  const unheard = new AbortController();
  try {
    flight.proposer.consoleUrl = guard.consoleUrl;
    timeline.line(`Console: ${guard.consoleUrl}`, 'bold');
    timeline.line();
    const vehicleLink = await connect('autopilot', flight.vehicle);
    const agentLink = await connect(AGENT_ID, flight.agent);
    for await (const timeS of realTimeS(stop, guard.clockMs)) {
      guard.crashed.throwIfAborted();
      unheard.signal.throwIfAborted();
      for (const frame of flight.vehicle.advanceTo(timeS)) vehicleLink.send(frame);
      const { fromAgent, proposal } = flight.advanceTo(timeS);
      for (const frame of fromAgent) agentLink.send(frame);
      if (proposal)
        post(guard.httpUrl, guard.agentToken, proposal).catch((error: unknown) => unheard.abort(error));
      if (flight.isOver) break;
    }
  } finally {
    await Promise.all(links.map((link) => link.close()));
  }
}
