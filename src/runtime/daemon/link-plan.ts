import { isLoopback } from '../links/address.js';
import { parseLinkUrl, type Endpoint } from '../links/url.js';
import type { Config } from '../../schema/config.js';
import type { LinkName } from '../../schema/events.js';
import { UsageError } from '../../schema/usage-error.js';

export interface PlannedLink extends LinkName {
  url: string;
  endpoint: Endpoint;
}

/** A mistake in one link. `path` leads to that link in the config. */
export class LinkSettingError extends UsageError {
  readonly path: PropertyKey[];

  constructor(message: string, path: PropertyKey[]) {
    super(message);
    this.path = path;
  }
}

const RESERVED_IDS = ['guard', 'autopilot'];
const ID = /^[A-Za-z0-9][\w.-]{0,63}$/;

/** Names each link of a config and checks its URL, without opening anything. */
export function planLinks(config: Config): PlannedLink[] {
  const links: PlannedLink[] = [];

  function add(link: LinkName & { url: string }, path: PropertyKey[]): void {
    try {
      if (link.role !== 'autopilot') checkId(link.id, links);
      const planned = { ...link, endpoint: parseLinkUrl(link.url) };
      checkNoLoop(planned, links);
      links.push(planned);
    } catch (error) {
      throw error instanceof UsageError ? new LinkSettingError(error.message, path) : error;
    }
  }

  if (config.autopilot !== undefined) {
    add({ id: 'autopilot', role: 'autopilot', url: config.autopilot }, ['autopilot']);
  }
  for (const role of ['agent', 'operator'] as const) {
    const key = `${role}s` as const;
    config[key].forEach((entry, index) => {
      const { id = `${role}-${index + 1}`, url } = typeof entry === 'string' ? splitId(entry) : entry;
      add({ id, role, url }, [key, index]);
    });
  }
  return links;
}

/** `[ID=]URL`. A device's path may hold an equals sign, but only after a slash. */
function splitId(entry: string): { id?: string; url: string } {
  const [, id, url = entry] = /^([^=:/]*)=(.*)$/.exec(entry) ?? [];
  return { id, url };
}

function checkId(id: string, others: PlannedLink[]): void {
  const quoted = JSON.stringify(id);
  if (!ID.test(id)) {
    throw new UsageError(`bad link id ${quoted}: use up to 64 letters, digits, dots, dashes and underscores`);
  }
  if (RESERVED_IDS.includes(id.toLowerCase())) {
    throw new UsageError(`the link id ${quoted} is reserved; choose another`);
  }
  if (others.some((other) => other.id === id)) {
    throw new UsageError(`two links have the id ${quoted}; give each its own`);
  }
}

/** A link that sends to another of our own would circle frames for ever, and lend one the other's trust. */
function checkNoLoop(link: PlannedLink, others: PlannedLink[]): void {
  const twin = others.find(
    ({ endpoint }) => sendsTo(link.endpoint, endpoint) || sendsTo(endpoint, link.endpoint),
  );
  if (twin) {
    throw new UsageError(
      `${link.url} and ${twin.url} would join the guard to itself; give each its own port`,
    );
  }
}

function sendsTo(client: Endpoint, server: Endpoint): boolean {
  if (client.protocol === 'serial' || server.protocol !== client.protocol) return false;
  if (client.listens || !server.listens || client.port !== server.port) return false;
  const [from, to] = [client.host, server.host].map((host) => (host === 'localhost' ? '127.0.0.1' : host));
  return from === to || ((to === '0.0.0.0' || to === '::') && isLoopback(from ?? ''));
}
