// A link that was cut comes back. Nothing that flies the vehicle may then arrive from before.
import { Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAX_UNDELIVERED_MS } from '../../../src/runtime/links/delivery-watch.js';
import { openLink } from '../../../src/runtime/links/link.js';
import { repeat } from '../daemon/live-flight.js';
import * as ends from './far-ends.js';
import { attitude, commandLong, GROUND_STATION, kill, SCRIPT, setpoint } from './frames.js';
import { onFinished, session } from './session.js';

const { arrives, eventually } = ends;
const GUARD = { systemId: 1, componentId: 194 };
const DO_SET_MODE = 176;
const COMMANDS = [
  [setpoint(1, SCRIPT), 'agent'],
  [commandLong(DO_SET_MODE, 1, GUARD), 'guard'],
  [kill(GUARD), 'guard'],
  [kill(GROUND_STATION), 'operator'],
] as const;

async function open(url: string) {
  const states: string[] = [];
  const link = await openLink(url, {
    exclusive: true,
    onFrame: () => undefined,
    onStatus: ({ code, message }) => states.push(`${code}: ${message}`),
  });
  onFinished(() => link.close());
  return {
    link,
    says: (words: string) => eventually(() => expect(states.join('\n')).toContain(words)),
    command: () => COMMANDS.forEach(([frame, origin]) => link.send(frame, origin)),
  };
}

const commandsIn = (bytes: Buffer) => COMMANDS.filter(([frame]) => bytes.includes(frame));

session('TCP to an autopilot that falls silent', (step) => {
  step("is reset, which empties the system's buffer", async () => {
    const { link, says, command } = await open('tcpin://:0');
    const { socket, send } = await ends.tcpClient(link.address!.port);
    await send(attitude(1));
    await says('receiving');
    command();
    expect((await once(socket, 'error'))[0].code).toBe('ECONNRESET');
  });
});

session('TCP to an autopilot that talks but does not read', (step) => {
  step('delivers no command once it reads again', async () => {
    const { link, says, command } = await open('tcpin://:0');
    const { socket, send } = await ends.tcpClient(link.address!.port);
    socket.removeAllListeners('data').pause();
    const stopTalking = repeat(100, () => send(attitude(1)));
    await says('receiving');
    const filler = Buffer.concat(Array(70).fill(attitude(1)));
    while (link.counts.droppedFrames < 5) {
      link.send(filler);
      await (link.counts.droppedFrames > 0 ? sleep(50) : nextTurn());
    }
    const dropped = link.counts.droppedFrames;
    command();
    expect(link.counts.droppedFrames, 'they were queued').toBe(dropped);
    await says('were discarded');
    stopTalking();
    const chunks: Buffer[] = [];
    socket.on('data', (chunk) => chunks.push(chunk)).resume();
    await eventually(() => expect(socket.destroyed).toBe(true));
    expect(commandsIn(Buffer.concat(chunks))).toEqual([]);
  });
});

session('TCP to an autopilot that is well', (step) => {
  step('stays open', async () => {
    const server = await ends.tcpServer();
    const { link, says, command } = await open(`tcp://:${server.port}`);
    await server.connected();
    repeat(100, () => server.send(attitude(1)));
    await says('receiving');
    command();
    await sleep(MAX_UNDELIVERED_MS + 100);
    expect([link.health().state, commandsIn(server.inbox.bytes)]).toEqual(['receiving', COMMANDS]);
  });
});

session('TCP that is connecting again', (step) => {
  step('keeps no command for the new connection', async () => {
    const port = await ends.freeTcpPort();
    const { link, says, command } = await open(`tcp://:${port}`);
    await says('cannot connect');
    command();
    const server = await ends.tcpServer(port);
    await says('connected');
    link.send(attitude(2));
    await eventually(() => expect(server.inbox.bytes).toEqual(attitude(2)));
  });
});

session('a serial line that has stopped', (step) => {
  step(
    "loses the commands that wait in the driver's buffer",
    async () => {
      const path = join(ends.scratchFolder(), 'tty');
      const device = await ends.serialEnd(path);
      const { link, command } = await open(`${path},921600`);
      device.stall();
      // The first 4 KiB go on to the far end of a pseudo-terminal, and only the rest stay in the driver.
      for (let count = 0; count < 200; count++) link.send(attitude(1));
      await sleep(1100);
      command();
      // In two parts, so that a stall of the machine can't end both waits in one turn.
      await sleep(MAX_UNDELIVERED_MS);
      await sleep(500);
      device.resume();
      link.send(attitude(2));
      await arrives(attitude(2), device);
      expect(commandsIn(device.inbox.bytes)).toEqual([]);
    },
    ends.HAS_SOCAT,
  );
});

// Loopback never fills a UDP socket's buffer, so Node's queue is played.
test.each(COMMANDS)('UDP blanks command %# while it waits for the network', async (frame, origin) => {
  const { link } = await open(`udpout://:${(await ends.udpEnd()).port}`);
  const waiting: Buffer[] = [];
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(UdpSocket.prototype, 'send').mockImplementation((bytes) => void waiting.push(bytes as Buffer));
  vi.spyOn(UdpSocket.prototype, 'getSendQueueCount').mockImplementation(() => waiting.length);
  const before = Buffer.from(frame);
  link.send(frame, origin);
  link.send(frame, origin);
  expect(waiting).toEqual([before]);
  await eventually(() => expect(waiting).toEqual([Buffer.alloc(frame.length)]));
  expect(frame, "the record's copy").toEqual(before);
});
