import dns, { lookup } from 'node:dns/promises';
import { existsSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openLink } from '../../../src/runtime/links/link.js';
import type { LinkStatus } from '../../../src/runtime/links/status.js';
import { UsageError } from '../../../src/schema/usage-error.js';
import { arrives, eventually, HAS_SOCAT, scratchFolder, serialEnd, tcpClient, udpEnd } from './far-ends.js';
import { attitude, VEHICLE } from './frames.js';

const NAMES: Record<string, object[]> = {
  'nowhere.invalid': [],
  'both.test': [
    { address: '::1', family: 6 },
    { address: '127.0.0.1', family: 4 },
  ],
};

// No test asks a real name server. A module mock would miss the code that an earlier file has loaded.
beforeAll(() => {
  const spy = vi.spyOn(dns, 'lookup');
  spy.mockImplementation(
    async (host) =>
      NAMES[host] ?? [{ address: host === 'localhost' ? '127.0.0.1' : host, family: isIP(host) || 4 }],
  );
  syncBuiltinESMExports();
  expect(vi.isMockFunction(lookup)).toBe(true);
  return () => {
    spy.mockRestore();
    syncBuiltinESMExports();
  };
});

const HAS_IPV6 = Object.values(networkInterfaces()).some((list) =>
  list?.some(({ address }) => address === '::1'),
);

async function open(url: string) {
  const heard: Buffer[] = [];
  const statuses: LinkStatus[] = [];
  const link = await openLink(url, {
    onFrame: (bytes) => heard.push(Buffer.from(bytes)),
    onStatus: (status) => statuses.push(status),
  });
  onTestFinished(() => link.close());
  return { link, heard, port: link.address?.port ?? 0, codes: () => statuses.map(({ code }) => code) };
}

test.each(['udp://:0', 'tcpin://:0'])('%s binds loopback alone', async (url) => {
  expect((await open(url)).link.address?.host).toBe('127.0.0.1');
});

test('prefers the IPv4 address of a name', async () => {
  expect((await open('udpin://both.test:0')).link.address?.host).toBe('127.0.0.1');
});

test("takes a name that doesn't resolve for the user's mistake", async () => {
  await expect(open('tcp://nowhere.invalid:5760')).rejects.toEqual(
    new UsageError('cannot resolve the host name nowhere.invalid'),
  );
});

test.runIf(HAS_IPV6)('carries frames both ways over IPv6', async () => {
  const { link, heard, port } = await open('udpin://[::1]:0');
  const peer = await udpEnd(port, '::1');
  await peer.send(attitude(1));
  await eventually(() => expect(heard).toEqual([attitude(1)]));
  link.send(attitude(2));
  await arrives(attitude(2), peer);
});

test('udpout hears only the address that it sends to', async () => {
  const server = await udpEnd();
  const { link, heard } = await open(`udpout:127.0.0.1:${server.port}`);
  link.send(attitude(1));
  await arrives(attitude(1), server);
  await (await udpEnd(server.replyPort())).send(attitude(2));
  await server.send(attitude(3));
  await eventually(() => expect(heard).toEqual([attitude(3)]));
});

test('keeps nothing for a peer that comes later', async () => {
  const { link, port, codes } = await open('tcpin://:0');
  link.send(attitude(1));
  const peer = await tcpClient(port);
  await eventually(() => expect(codes()).toContain('connected'));
  link.send(attitude(2));
  await eventually(() => expect(peer.inbox.bytes).toEqual(attitude(2)));
});

test('does nothing when asked to send after closing', async () => {
  const server = await udpEnd();
  const { link } = await open(`udpout://:${server.port}`);
  await link.close();
  expect(() => link.send(attitude(1))).not.toThrow();
});

test('drops whole frames for a TCP peer that stops reading, and serves it again when it reads', async () => {
  const { link, port, codes } = await open('tcpin://:0');
  const peer = await tcpClient(port);
  let receivedBytes = 0;
  peer.socket.removeAllListeners('data').pause();
  await eventually(() => expect(codes()).toContain('connected'));

  const frame = attitude(1);
  let sent = 0;
  while (link.counts.droppedFrames < 100) {
    link.send(frame);
    if (++sent % 1000 === 0) await nextTurn();
  }
  expect(codes()).toContain('frames_dropped');
  peer.socket.on('data', (chunk) => (receivedBytes += chunk.length)).resume();
  await eventually(() => expect(receivedBytes).toBe((sent - 100) * frame.length));
  link.send(frame);
  await eventually(() => expect(receivedBytes).toBe((sent - 99) * frame.length));
});

describe.runIf(HAS_SOCAT)('a serial link', () => {
  test('sends only whole frames through a port that blocks', async () => {
    const path = join(scratchFolder(), 'tty');
    const device = await serialEnd(path);
    const { link } = await open(`${path},57600`);
    device.stall();
    let sent = 0;
    while (link.counts.droppedFrames < 100) link.send(attitude(++sent));
    device.resume();
    await eventually(() => expect(device.inbox.from(VEHICLE)).toHaveLength(sent - link.counts.droppedFrames));
    expect(Buffer.concat(device.inbox.from(VEHICLE)).equals(device.inbox.bytes)).toBe(true);
  });

  test.runIf(existsSync('/proc/self/fd'))('locks its port, and leaves no descriptor behind', async () => {
    const path = join(scratchFolder(), 'tty');
    await serialEnd(path);
    const descriptors = () =>
      readdirSync('/proc/self/fd')
        .map((fd) => `/proc/self/fd/${fd}`)
        .filter((entry) => existsSync(entry) && readlinkSync(entry) === realpathSync(path));

    const { link } = await open(path);
    await expect(open(path)).rejects.toThrow('another program is using it');
    expect(descriptors()).toHaveLength(2);
    await link.close();
    expect(descriptors()).toEqual([]);
  });
});

test('counts each frame that the system refuses to send over UDP', async () => {
  const server = await udpEnd();
  const { link, codes } = await open(`udpout://:${server.port}`);
  const tooLong = new Uint8Array(70_000);
  for (const frame of [attitude(1), tooLong, attitude(2), tooLong]) {
    link.send(frame);
    await nextTurn();
  }
  await eventually(() => expect(link.counts.droppedFrames).toBe(2));
  expect(codes()).toContain('frames_dropped');
});
