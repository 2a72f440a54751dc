// Link URLs, as MAVSDK (`udpin://host:port`) and pymavlink (`udpin:host:port`) spell them.
import { isIPv6 } from 'node:net';
import { DEFAULT_BAUD_RATE, splitSerial } from '../../schema/baud.js';
import { UsageError } from '../../schema/usage-error.js';

export interface NetworkEndpoint {
  protocol: 'udp' | 'tcp';
  listens: boolean;
  host: string;
  port: number;
}

export interface SerialEndpoint {
  protocol: 'serial';
  path: string;
  baudRate: number;
  flowControl: boolean;
}

export type Endpoint = NetworkEndpoint | SerialEndpoint;

const LOOPBACK = '127.0.0.1';
const MIN_BAUD_RATE = 1200;
const MAX_BAUD_RATE = 12_000_000;

const NETWORK_SCHEMES = new Map<string, Pick<NetworkEndpoint, 'protocol' | 'listens'>>([
  ['udp', { protocol: 'udp', listens: true }],
  ['udpin', { protocol: 'udp', listens: true }],
  ['udpout', { protocol: 'udp', listens: false }],
  ['tcp', { protocol: 'tcp', listens: false }],
  ['tcpin', { protocol: 'tcp', listens: true }],
  ['tcpout', { protocol: 'tcp', listens: false }],
]);

/** @throws UsageError, which quotes the URL and says what is wrong with it. */
export function parseLinkUrl(url: string): Endpoint {
  const text = url.trim();
  if (/^\.{0,2}\//.test(text)) return parseSerial(url, text, false);

  const [, name = '', rest = ''] = /^([a-z_]+):(?:\/\/)?(.*)$/i.exec(text) ?? [];
  const scheme = name.toLowerCase();
  if (scheme === 'serial') return parseSerial(url, rest, false);
  if (scheme === 'serial_flowcontrol') return parseSerial(url, rest, true);
  if (scheme === 'udpbcast' || scheme === 'mcast') {
    throw badUrl(url, 'a broadcast would trust the whole network; use udpout://HOST:PORT');
  }
  const kind = NETWORK_SCHEMES.get(scheme);
  if (!kind) {
    throw badUrl(url, 'start it with udpin://, udpout://, tcpin://, tcpout:// or serial://');
  }
  return { ...kind, ...parseHostAndPort(url, rest, kind.listens) };
}

function parseHostAndPort(url: string, text: string, listens: boolean): { host: string; port: number } {
  const [, hostText = '', portText] = /^(?:(.*):)?(\d+)\/?$/.exec(text) ?? [];
  if (portText === undefined) throw badUrl(url, 'it must end in a port number, as in 127.0.0.1:14540');

  const port = Number(portText);
  // Port 0 asks the system for a free port, which only a listener can do.
  if (port > 65_535 || (port === 0 && !listens)) throw badUrl(url, 'the port must be from 1 to 65535');

  const host = hostText.replace(/^\[(.*)\]$/, '$1');
  if (host === '') return { host: LOOPBACK, port };
  if (!isIPv6(host) && !/^\w[\w.-]*$/.test(host)) {
    throw badUrl(url, `${JSON.stringify(hostText)} is not a host name or an IP address`);
  }
  return { host, port };
}

function parseSerial(url: string, text: string, flowControl: boolean): SerialEndpoint {
  const { path, baudText } = splitSerial(text);
  if (path === '') throw badUrl(url, 'it names no device, as in serial:///dev/serial0:921600');

  const baudRate = baudText === undefined ? DEFAULT_BAUD_RATE : Number(baudText);
  if (!(Number.isInteger(baudRate) && baudRate >= MIN_BAUD_RATE && baudRate <= MAX_BAUD_RATE)) {
    throw badUrl(url, `${JSON.stringify(baudText)} is not a baud rate, such as 57600 or 921600`);
  }
  return { protocol: 'serial', path, baudRate, flowControl };
}

function badUrl(url: string, cause: string): UsageError {
  return new UsageError(`bad link URL ${JSON.stringify(url)}: ${cause}`);
}
