import { lookup } from 'node:dns/promises';
import { isIPv6 } from 'node:net';
import { UsageError } from '../../schema/usage-error.js';
import { errorCode, errorText } from '../../record/error-text.js';
import type { NetworkEndpoint } from './url.js';

/** An IP address, never a name, and a port. */
export interface Address {
  host: string;
  port: number;
}

/** Looks the host up once: Node would otherwise queue every send behind its thread pool. */
export async function resolveAddress({ host, port, listens }: NetworkEndpoint): Promise<Address> {
  const found = await lookup(host, { all: true }).catch(() => []);
  // MAVLink software mostly has IPv4 alone, so `localhost` must not become ::1.
  const address = (found.find(({ family }) => family === 4) ?? found[0])?.address;
  if (address === undefined) throw new UsageError(`cannot resolve the host name ${host}`);

  // What is sent to the wildcard address reaches loopback, and is answered from there.
  if (!listens && address === '0.0.0.0') return { host: '127.0.0.1', port };
  if (!listens && address === '::') return { host: '::1', port };
  return { host: address, port };
}

export function isLoopback(host: string): boolean {
  return host === '::1' || /^(::ffff:)?127\.[\d.]+$/.test(host);
}

export function formatAddress({ host, port }: Address): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}

export function cannotListen(protocol: 'udp' | 'tcp', address: Address, error: unknown): UsageError {
  const place = `cannot listen on ${protocol.toUpperCase()} ${formatAddress(address)}`;
  switch (errorCode(error)) {
    case 'EADDRINUSE':
      return new UsageError(`${place}: the port is already in use`);
    case 'EADDRNOTAVAIL':
      return new UsageError(`${place}: not an address of this machine; to send there, use ${protocol}out://`);
    default:
      return new UsageError(`${place}: ${errorText(error)}`);
  }
}
