import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { cannotListen, formatAddress, isLoopback, type Address } from './address.js';
import { errorText } from '../../record/error-text.js';
import { MAX_STEERING_WAIT_MS, steeringIn } from './steering.js';
import type { Connection, Inlet, Transport, TransportEvents } from './transport.js';

/** Linux's default holds under 300 small datagrams, less than a parameter download. It may grant less. */
const RECEIVE_BUFFER_BYTES = 1 << 20;

/** Node reads 32 datagrams before it looks at another link, and each may hold thousands of frames. */
const [BUSY_TURN_BYTES, MAX_TURN_BYTES] = [32 * 1024, 128 * 1024];

/** Returns whether a datagram of this size may be heard before the other links have had their turn. */
function turnBudget(): (bytes: number) => boolean {
  let spentBytes = 0;
  return (bytes) => {
    if (spentBytes >= MAX_TURN_BYTES) return false;
    if (spentBytes < BUSY_TURN_BYTES && spentBytes + bytes >= BUSY_TURN_BYTES)
      setImmediate(() => (spentBytes = 0));
    spentBytes += bytes;
    return true;
  };
}

/** Whoever sends to this address becomes a peer. */
export async function listenUdp(local: Address, events: TransportEvents): Promise<Transport> {
  const socket = await bind(local);
  const inlets = new Map<string, Inlet>();
  const fitsTurn = turnBudget();
  let last = { host: '', port: 0, key: '' };

  socket.on('message', (datagram, { address: host, port }) => {
    // Most links have one sender, and a new key would have to be hashed for each datagram.
    if (port !== last.port || host !== last.host) last = { host, port, key: `${host} ${port}` };
    const { key } = last;
    let inlet = inlets.get(key);
    // Port 0 means that the sender takes no answers, and Node throws on sending to it.
    if (!inlet && port !== 0) {
      inlet = events.connected({
        name: formatAddress({ host, port }),
        datagramHost: host,
        write: writerTo(socket, { host, port }, events),
        close: () => inlets.delete(key),
      });
      if (inlet) inlets.set(key, inlet);
    }
    if (fitsTurn(datagram.length)) inlet?.receive(datagram);
    else events.flooded(formatAddress({ host, port }));
  });
  return { address: { host: local.host, port: socket.address().port }, close: () => close(socket) };
}

/**
 * Sends to one address, and hears only that one. The socket is not connected: a connected one cannot be
 * made before the network is up, and loses a frame to the error left by a peer that was down.
 */
export async function dialUdp(remote: Address, events: TransportEvents): Promise<Transport> {
  const [loopback, wildcard] = isIPv6(remote.host) ? ['::1', '::'] : ['127.0.0.1', '0.0.0.0'];
  const socket = await bind({ host: isLoopback(remote.host) ? loopback : wildcard, port: 0 });
  const inlet = events.connected({
    name: formatAddress(remote),
    write: writerTo(socket, remote, events),
    close: () => undefined,
  });
  const fitsTurn = turnBudget();
  socket.on('message', (datagram, { address, port }) => {
    if (address !== remote.host || port !== remote.port) return;
    if (fitsTurn(datagram.length)) inlet?.receive(datagram);
    else events.flooded(formatAddress(remote));
  });
  return { close: () => close(socket) };
}

async function bind(local: Address): Promise<Socket> {
  const family = isIPv6(local.host) ? 6 : 4;
  const socket = createSocket({
    type: `udp${family}`,
    recvBufferSize: RECEIVE_BUFFER_BYTES,
    // Every host here is already an IP address. Node's own lookup would put each send off by a tick.
    lookup: (host, _options, done) => done(null, host, family),
  });
  try {
    const listening = once(socket, 'listening');
    socket.bind(local.port, local.host);
    await listening;
  } catch (error) {
    socket.close();
    throw cannotListen('udp', local, error);
  }
  // A failed receive loses that datagram alone. If they all fail, the link reports silence.
  return socket.on('error', () => undefined);
}

function writerTo(socket: Socket, remote: Address, events: TransportEvents): Connection['write'] {
  const report = (cause: string) => events.dropped(`cannot send to ${formatAddress(remote)}: ${cause}`);
  const onSent = (error: Error | null) => {
    if (error) report(errorText(error));
  };
  return (frame, origin) => {
    // Once the system's buffer is full, Node queues without limit.
    if (socket.getSendQueueCount() > 0) {
      report('the network is too slow');
      return;
    }
    const datagram = origin === 'autopilot' ? frame : Buffer.from(frame);
    socket.send(datagram, remote.port, remote.host, onSent);
    // Node has no way to cancel a send that waits, but it reads the bytes only when they leave.
    if (socket.getSendQueueCount() > 0 && steeringIn(frame, origin))
      setTimeout(() => datagram.fill(0), MAX_STEERING_WAIT_MS).unref();
  };
}

function close(socket: Socket): Promise<void> {
  return new Promise((resolve) => socket.close(resolve));
}
