// The other end of a link: real sockets on loopback, and socat's pseudo-terminals. Each closes with its test.
import { spawn, spawnSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { Inbox } from './frames.js';
import { onFinished } from './session.js';

export const HAS_SOCAT = spawnSync('socat', ['-V']).status === 0;

/** Waits until `check` stops throwing. The limit is generous, for a loaded machine. */
export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 60_000, interval: 40 });
}

export function arrives(frame: Buffer, { inbox }: { inbox: Inbox }): Promise<void> {
  return eventually(() => expect(inbox.has(frame), `frame ${frame.toString('hex')} arrived`).toBe(true));
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'baudguard-'));
  onFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Sends to `remotePort`, or else to whoever spoke last. */
export async function udpEnd(remotePort?: number, host = '127.0.0.1') {
  const socket = createSocket({ type: host === '::1' ? 'udp6' : 'udp4', recvBufferSize: 1 << 20 });
  const inbox = new Inbox();
  let replyPort = 0;
  socket.on('message', (datagram, sender) => {
    replyPort = sender.port;
    inbox.add(datagram);
  });
  await once(socket.bind(0, host), 'listening');
  onFinished(() => void socket.close());
  return {
    inbox,
    port: socket.address().port,
    replyPort: () => replyPort,
    send: (bytes: Buffer) => new Promise((sent) => socket.send(bytes, remotePort ?? replyPort, host, sent)),
  };
}

export async function tcpClient(port: number) {
  const socket = connect({ port, host: '127.0.0.1', noDelay: true });
  const inbox = new Inbox();
  socket.on('data', (chunk) => inbox.add(chunk)).on('error', () => undefined);
  onFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return { inbox, socket, send: (bytes: Buffer) => new Promise((sent) => socket.write(bytes, sent)) };
}

export async function tcpServer(port = 0) {
  const inbox = new Inbox();
  const sockets: Socket[] = [];
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.push(socket.on('data', (chunk) => inbox.add(chunk)).on('error', () => undefined));
  });
  async function close() {
    for (const socket of sockets) socket.destroy();
    await new Promise((closed) => server.close(closed));
  }
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onFinished(close);
  return {
    inbox,
    port: (server.address() as AddressInfo).port,
    connected: () => eventually(() => expect(sockets.length).toBeGreaterThan(0)),
    send: (bytes: Buffer) => new Promise((sent) => sockets.at(-1)?.write(bytes, sent)),
    close,
  };
}

let lastPort = 20_000 + 100 * Number(process.env.VITEST_POOL_ID ?? 0);

/** A TCP port on which nothing listens yet. It is below those that the system hands out, so no other test takes it. */
export async function freeTcpPort(): Promise<number> {
  const server = await tcpServer(++lastPort).catch((error) => {
    if (error.code !== 'EADDRINUSE') throw error;
  });
  await server?.close();
  return server?.port ?? freeTcpPort();
}

/** A pseudo-terminal behind the symlink `path`. */
export async function serialEnd(path: string) {
  const socat = spawn('socat', [`PTY,link=${path},rawer`, 'STDIO'], { stdio: ['pipe', 'pipe', 'ignore'] });
  const exited = once(socat, 'exit');
  const inbox = new Inbox();
  socat.stdout.on('data', (chunk) => inbox.add(chunk));
  socat.stdin.on('error', () => undefined);
  async function unplug() {
    socat.kill('SIGKILL');
    await exited;
    rmSync(path, { force: true });
  }
  onFinished(unplug);
  await eventually(() => expect(existsSync(path)).toBe(true));
  return {
    inbox,
    send: (bytes: Buffer) => new Promise((sent) => socat.stdin.write(bytes, sent)),
    stall: () => socat.kill('SIGSTOP'),
    resume: () => socat.kill('SIGCONT'),
    unplug,
  };
}
