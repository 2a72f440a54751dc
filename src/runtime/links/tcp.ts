import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { cannotListen, formatAddress, type Address } from './address.js';
import { errorText } from '../../record/error-text.js';
import { RECONNECT_DELAY_MS, type Transport, type TransportEvents } from './transport.js';

/** What may wait behind the system's own full buffer. Newer frames are dropped. */
const MAX_QUEUED_BYTES = 4096;
const FLOOD_CHUNK_BYTES = 16 * 1024;
const CONNECT_TIMEOUT_MS = 3000;
const KEEP_ALIVE_DELAY_MS = 5000;

export async function listenTcp(local: Address, events: TransportEvents): Promise<Transport> {
  const server = createServer((socket) => {
    const remote = { host: socket.remoteAddress ?? 'unknown', port: socket.remotePort ?? 0 };
    attach(socket, formatAddress(remote), events);
  });
  try {
    await once(server.listen(local.port, local.host), 'listening');
  } catch (error) {
    throw cannotListen('tcp', local, error);
  }
  server.on('error', (error) => events.unreachable(`cannot accept a client: ${errorText(error)}`));
  return {
    address: { host: local.host, port: (server.address() as AddressInfo).port },
    close: () => new Promise((resolve) => server.close(() => resolve())),
  };
}

/** Connects, and connects again for as long as the link is open. The server need not be up yet. */
export function dialTcp(remote: Address, events: TransportEvents): Transport {
  const name = formatAddress(remote);
  let retryTimer: NodeJS.Timeout | undefined;
  let closed = false;
  let socket = dial();

  function dial(): Socket {
    const attempt = connect({ ...remote, timeout: CONNECT_TIMEOUT_MS });
    const onFailure = (error: Error) =>
      events.unreachable(`cannot connect to ${name}: ${errorText(error)}; trying again`);
    attempt.on('error', onFailure);
    attempt.on('timeout', () => attempt.destroy(new Error('no answer')));
    attempt.on('connect', () => {
      // While nothing listens on a local port, the system may pick that very port for our end.
      if (attempt.localPort === remote.port && attempt.localAddress === remote.host) attempt.destroy();
      else attach(attempt.setTimeout(0).off('error', onFailure), name, events);
    });
    attempt.on('close', () => {
      if (!closed) retryTimer = setTimeout(() => (socket = dial()), RECONNECT_DELAY_MS);
    });
    return attempt;
  }

  return {
    close() {
      closed = true;
      clearTimeout(retryTimer);
      socket.destroy();
      return Promise.resolve();
    },
  };
}

function attach(socket: Socket, name: string, events: TransportEvents): void {
  let cause = 'it closed the connection';
  socket.on('error', (error) => (cause = errorText(error)));
  // Nagle's algorithm would hold each setpoint back until the one before it is acknowledged.
  socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_DELAY_MS);

  const inlet = events.connected({
    name,
    write(frame) {
      if (!socket.writable) return;
      if (socket.writableLength + frame.length > MAX_QUEUED_BYTES) events.dropped(`${name} is not reading`);
      else socket.write(frame);
    },
    buffer: {
      isFull: () => socket.writableLength > 0,
      discard() {
        cause = 'it stalled, so the commands that waited for it were discarded';
        // After an ordinary close, the system would go on trying to deliver them.
        if (!socket.destroyed) socket.resetAndDestroy();
      },
    },
    close: () => socket.destroy(),
  });
  if (!inlet) {
    socket.destroy();
    return;
  }
  socket.on('data', (chunk) => {
    inlet.receive(chunk);
    if (chunk.length < FLOOD_CHUNK_BYTES) return;
    // Node would read on for 2 MB before it looked at another link.
    socket.pause();
    setImmediate(() => socket.resume());
  });
  // Not waiting for `close`: that needs our own queue to drain, which a peer that never read would prevent.
  socket.on('end', () => inlet.end(cause));
  socket.on('close', () => inlet.end(cause));
}
