import { isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import type { Address } from '../links/address.js';
import { UsageError } from '../../schema/usage-error.js';

const HOST_AND_PORT = /^(?:http:\/\/)?(?:(?:\[([^\]]+)]|([\w.-]*)):)?(\d{1,5})\/?$/i;

/** `HOST:PORT`, or a port alone, which is on loopback. */
export function parseHttpAddress(text: string): Address {
  const [, inBrackets, name, port] = HOST_AND_PORT.exec(text.trim()) ?? [];
  if (!(Number(port) <= 65_535) || (inBrackets !== undefined && !isIPv6(inBrackets))) {
    throw new UsageError(`bad HTTP address ${JSON.stringify(text)}: give HOST:PORT, such as 127.0.0.1:8080`);
  }
  return { host: inBrackets ?? (name || '127.0.0.1'), port: Number(port) };
}

/** Where to listen, and the names that are known to mean this computer. */
export function planHttp(http: string, otherNames: string[]): Address & { hostNames: string[] } {
  const given = parseHttpAddress(http);
  const names = ['localhost', hostname(), `${hostname()}.local`, given.host, ...otherNames];
  return { ...given, hostNames: names.map((name) => name.toLowerCase()) };
}
