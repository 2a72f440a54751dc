import type { LinkHealth } from '../../schema/health.js';
import { resolveAddress, type Address } from './address.js';
import { PeerTable } from './peer-table.js';
import { openSerial } from './serial.js';
import { StatusReporter, type LinkCounts, type LinkStatus } from './status.js';
import { dialTcp, listenTcp } from './tcp.js';
import type { Origin, Transport, TransportEvents } from './transport.js';
import { dialUdp, listenUdp } from './udp.js';
import { parseLinkUrl, type Endpoint } from './url.js';

export interface LinkOptions {
  /** Gets each whole frame. It is never called from inside `send`. */
  onFrame: (bytes: Uint8Array) => void;
  onStatus?: (status: LinkStatus) => void;
  /** For the autopilot's link: hear and answer one peer only, and let nobody displace a live autopilot. */
  exclusive?: boolean;
  /** Asked before each frame is handed on. One that it turns away counts as part of a flood. */
  admits?: () => boolean;
}

export interface Link {
  /** Sends one whole frame to every peer. It never blocks or throws, and keeps nothing for a later peer. */
  send(bytes: Uint8Array, origin?: Origin): void;
  /** Where the link listens, if it does. */
  readonly address?: Address;
  readonly counts: Readonly<LinkCounts>;
  health(): Omit<LinkHealth, 'id' | 'role'>;
  close(): Promise<void>;
}

/**
 * Opens a MAVLink link over UDP, TCP or a serial port, and keeps it open.
 *
 * ```ts
 * const link = await openLink('udpin://127.0.0.1:14540', { onFrame: (bytes) => console.log(bytes) });
 * ```
 *
 * @throws UsageError for a bad URL, host, port or device. A TCP server that is not up yet is no error.
 */
export async function openLink(url: string, options: LinkOptions): Promise<Link> {
  const { onFrame, onStatus = () => undefined, exclusive = false, admits } = options;
  const endpoint = parseLinkUrl(url);
  const status = new StatusReporter(onStatus);
  function flooded(name: string): void {
    status.counts.ignoredFrames += 1;
    status.incident('flooding', `${name} sends more than can be judged and recorded; dropping the excess`);
  }
  const hear = admits ? (bytes: Uint8Array) => (admits() ? onFrame(bytes) : flooded('a peer')) : onFrame;
  const peers = new PeerTable({ exclusive, status, onFrame: hear });
  const closePeers = () => {
    status.close();
    peers.close();
  };

  const transport = await openTransport(endpoint, {
    connected: (connection) => peers.admit(connection),
    unreachable: (cause) => status.down(cause),
    flooded,
    dropped(cause) {
      status.counts.droppedFrames += 1;
      status.incident('frames_dropped', `dropping frames: ${cause}`);
    },
  }).catch((error: unknown) => {
    closePeers();
    throw error;
  });

  let closed: Promise<void> | undefined;
  return {
    send: (bytes, origin = 'autopilot') => peers.send(bytes, origin),
    address: transport.address,
    counts: status.counts,
    health: () => status.health(),
    close() {
      closePeers();
      return (closed ??= transport.close());
    },
  };
}

async function openTransport(endpoint: Endpoint, events: TransportEvents): Promise<Transport> {
  if (endpoint.protocol === 'serial') return openSerial(endpoint, events);
  const address = await resolveAddress(endpoint);
  switch (endpoint.protocol) {
    case 'udp':
      return endpoint.listens ? listenUdp(address, events) : dialUdp(address, events);
    case 'tcp':
      return endpoint.listens ? listenTcp(address, events) : dialTcp(address, events);
  }
}
