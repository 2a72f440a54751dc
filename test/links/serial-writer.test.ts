import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SerialWriter } from '../../src/links/serial-writer.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const frame = (mark: number) => new Uint8Array(100).fill(mark);
const joined = (...marks: number[]) => marks.flatMap((mark) => [...frame(mark)]);

function portWithRoom(roomBytes: number) {
  const port = { roomBytes, failure: 'EAGAIN', wire: [] as number[], dropped: 0, errors: 0 };
  const writer = new SerialWriter({
    writeSome(bytes) {
      if (port.roomBytes === 0) throw Object.assign(new Error(port.failure), { code: port.failure });
      const taken = bytes.subarray(0, port.roomBytes);
      port.roomBytes -= taken.length;
      port.wire.push(...taken);
      return taken.length;
    },
    onDropped: () => port.dropped++,
    onError: () => port.errors++,
  });
  return { port, writer };
}

test('sends in order what a briefly full port could not take', () => {
  const { port, writer } = portWithRoom(130);
  for (const mark of [1, 2, 3]) writer.write(frame(mark));
  port.roomBytes = Infinity;
  vi.advanceTimersByTime(10);
  expect(port.wire).toEqual(joined(1, 2, 3));
  expect(vi.getTimerCount()).toBe(0);
});

test('finishes a frame that has begun, but drops those that waited too long', () => {
  const { port, writer } = portWithRoom(30);
  for (const mark of [1, 2, 3]) writer.write(frame(mark));
  vi.advanceTimersByTime(1000);
  port.roomBytes = Infinity;
  writer.write(frame(4));
  expect(port.wire).toEqual(joined(1, 4));
  expect(port.dropped).toBe(2);
});

test('keeps the newest frames when its queue overflows', () => {
  const { port, writer } = portWithRoom(0);
  const marks = Array.from({ length: 100 }, (_, mark) => mark);
  for (const mark of marks) writer.write(frame(mark));
  port.roomBytes = Infinity;
  vi.advanceTimersByTime(10);
  expect(port.wire).toEqual(joined(...marks.slice(60)));
  expect(port.dropped).toBe(60);
});

test('reports a failed port once, and writes nothing after it', () => {
  const { port, writer } = portWithRoom(0);
  port.failure = 'EIO';
  writer.write(frame(1));
  port.roomBytes = Infinity;
  writer.write(frame(2));
  vi.advanceTimersByTime(1000);
  expect(port).toMatchObject({ errors: 1, wire: [] });
});
