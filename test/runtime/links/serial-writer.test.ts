import { common } from 'node-mavlink';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SerialWriter } from '../../../src/runtime/links/serial-writer.js';
import { attitude, commandLong, GROUND_STATION, Inbox, kill, SCRIPT, setpoint, signed } from './frames.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const GUARD = { systemId: 1, componentId: 194 };
const [REQUEST_MESSAGE, DO_SET_MODE] = [512, 176];
const bulk = (mark: number) => commandLong(REQUEST_MESSAGE, mark, SCRIPT);

/** About one real signature in ten has a byte that a reader could take for the start of a frame. */
const signedWithStartBytes = (frame: Buffer) => signed(frame, common.CommandLong).fill(0xfe, frame.length);

function portWithRoom(roomBytes: number, bytesPerS = Infinity) {
  const port = { roomBytes, failure: 'EAGAIN', wire: Buffer.alloc(0), dropped: 0, errors: 0 };
  const writer = new SerialWriter({
    bytesPerS,
    writeSome(bytes) {
      if (port.roomBytes === 0) throw Object.assign(new Error(port.failure), { code: port.failure });
      const taken = bytes.subarray(0, port.roomBytes);
      port.roomBytes -= taken.length;
      port.wire = Buffer.concat([port.wire, taken]);
      return taken.length;
    },
    onDropped: () => port.dropped++,
    onError: () => port.errors++,
  });
  return { port, writer };
}

/** A 57600 baud line with most of a second of an agent's requests waiting. */
function saturated() {
  const line = portWithRoom(Infinity, 5760);
  for (let mark = 1; mark <= 100; mark++) line.writer.write(bulk(mark), 'agent');
  return { ...line, sentBytes: line.port.wire.length };
}

test('sends in order what a briefly full port could not take', () => {
  const { port, writer } = portWithRoom(50);
  for (const mark of [1, 2, 3]) writer.write(bulk(mark), 'agent');
  port.roomBytes = Infinity;
  vi.advanceTimersByTime(10);
  expect(port.wire).toEqual(Buffer.concat([1, 2, 3].map(bulk)));
  expect(vi.getTimerCount()).toBe(0);
});

test('finishes a frame that has begun, but drops those that waited too long', () => {
  const { port, writer } = portWithRoom(30);
  for (const mark of [1, 2]) writer.write(bulk(mark), 'agent');
  vi.advanceTimersByTime(800);
  writer.write(setpoint(1, SCRIPT), 'agent');
  vi.advanceTimersByTime(250);
  port.roomBytes = Infinity;
  writer.write(bulk(3), 'agent');
  expect([port.wire, port.dropped]).toEqual([Buffer.concat([1, 3].map(bulk)), 2]);
});

test.each([
  ["the guard's Kill", kill(GUARD), 'guard'],
  ["an operator's Kill", kill(GROUND_STATION), 'operator'],
  ['a signed Kill', signedWithStartBytes(kill(GROUND_STATION)), 'operator'],
  ['a mode request', commandLong(DO_SET_MODE, 1, GUARD), 'guard'],
  ['a setpoint', setpoint(1, SCRIPT), 'agent'],
] as const)('never completes %s late, wherever in it the port blocked', async (_name, frame, origin) => {
  const checkedBytes = 12 + frame[1]!;
  for (let roomBytes = 0; roomBytes < frame.length; roomBytes++) {
    const { port, writer } = portWithRoom(roomBytes);
    writer.write(frame, origin);
    vi.advanceTimersByTime(250);
    port.roomBytes = Infinity;
    writer.write(bulk(1), 'agent');
    expect([port.wire.includes(frame), port.dropped]).toEqual([false, 1]);
    expect(port.wire.length).toBe((roomBytes && frame.length) + bulk(1).length);
    if (roomBytes >= checkedBytes) continue;
    const inbox = new Inbox();
    inbox.add(port.wire);
    await vi.advanceTimersByTimeAsync(1);
    expect(inbox.packets.map(({ buffer }) => buffer)).toEqual([bulk(1)]);
  }
});

test('keeps the newest frames when its queue overflows', () => {
  const { port, writer } = portWithRoom(0);
  for (let mark = 1; mark <= 2000; mark++) writer.write(attitude(mark), 'autopilot');
  port.roomBytes = Infinity;
  vi.advanceTimersByTime(10);
  expect(port.dropped).toBeGreaterThan(1000);
  expect([100, 2000].map((mark) => port.wire.includes(attitude(mark)))).toEqual([false, true]);
});

test('feeds the driver no faster than the line runs, and loses nothing of a burst', () => {
  const { port, sentBytes } = saturated();
  expect(sentBytes).toBeLessThan(170);
  vi.advanceTimersByTime(1000);
  expect([port.wire.length, port.dropped]).toEqual([100 * bulk(1).length, 0]);
});

test("sends the hold next, and never an agent's command that it overtook", () => {
  const { port, writer, sentBytes } = saturated();
  const overtaken = [setpoint(1, SCRIPT), commandLong(DO_SET_MODE, 1, SCRIPT)];
  for (const frame of overtaken) writer.write(frame, 'agent');
  writer.write(setpoint(2, GUARD), 'guard');
  vi.advanceTimersByTime(1000);
  expect(port.wire.indexOf(setpoint(2, GUARD))).toBe(sentBytes);
  expect(overtaken.filter((frame) => port.wire.includes(frame))).toEqual([]);
});

test("sends an operator's command next, and only an agent's newest setpoint", () => {
  const { port, writer, sentBytes } = saturated();
  const takeover = commandLong(DO_SET_MODE, 1, GROUND_STATION);
  writer.write(takeover, 'operator');
  for (const stamp of [1, 2]) writer.write(setpoint(stamp, SCRIPT), 'agent');
  vi.advanceTimersByTime(50);
  expect(port.wire.indexOf(takeover)).toBe(sentBytes);
  expect([1, 2].map((stamp) => port.wire.includes(setpoint(stamp, SCRIPT)))).toEqual([false, true]);
});

test('lets no signed setpoint overtake its own sender, and drops it rather than send it late', () => {
  const { port, writer } = saturated();
  writer.write(signed(setpoint(1, SCRIPT), common.SetPositionTargetLocalNed), 'agent');
  vi.advanceTimersByTime(1000);
  expect([port.wire.length, port.dropped]).toEqual([100 * bulk(1).length, 1]);
});

test('reports a failed port once, and writes nothing after it', () => {
  const { port, writer } = portWithRoom(0);
  port.failure = 'EIO';
  writer.write(bulk(1), 'agent');
  port.roomBytes = Infinity;
  writer.write(bulk(2), 'agent');
  vi.advanceTimersByTime(1000);
  expect([port.errors, port.wire.length]).toEqual([1, 0]);
});
