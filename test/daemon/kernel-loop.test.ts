import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { KernelLoop } from '../../src/daemon/kernel-loop.js';
import type { Effect, KernelEvent } from '../../src/schema/events.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const PERIOD_NS = 1e8;
const BYTES = new Uint8Array(1);

/** A kernel that cycles at 10 Hz, and records and then forwards each frame. */
function start(throwsOn: (event: KernelEvent) => boolean = () => false) {
  const events: KernelEvent[] = [];
  const done: string[] = [];
  const kernel = {
    nextCycleNs: PERIOD_NS,
    step(event: KernelEvent): Effect[] {
      events.push(event);
      if (throwsOn(event)) throw new Error('broken');
      if (event.type === 'tick') {
        kernel.nextCycleNs += PERIOD_NS;
        return [];
      }
      const message = { severity: 'info', code: 'frame', message: '' } as const;
      return [
        { type: 'record', record: { timeNs: event.timeNs, topic: '/notices', message } },
        { type: 'send', link: 'autopilot', bytes: event.bytes },
      ];
    },
  };
  const loop = new KernelLoop({
    kernel,
    cycleHz: 10,
    send: (link) => done.push(`send ${link}`),
    record: (record) => done.push(`record ${record.topic === '/notices' && record.message.code}`),
    afterTick: () => undefined,
    onFault: (_error, fatal) => done.push(fatal ? 'fatal' : 'fault'),
  });
  const tickTimesMs = () => events.filter(({ type }) => type === 'tick').map(({ timeNs }) => timeNs / 1e6);
  return { loop, kernel, events, done, tickTimesMs };
}

test('sends before it records', () => {
  const { loop, done } = start();
  loop.frame('agent-1', BYTES);
  expect(done).toEqual(['send autopilot', 'record frame']);
});

test("ticks at the kernel's deadlines, and follows one that a frame moved", () => {
  const { loop, kernel, tickTimesMs } = start();
  vi.advanceTimersByTime(250);
  kernel.nextCycleNs = 2.7e8;
  loop.frame('autopilot', BYTES);
  vi.advanceTimersByTime(150);
  expect(tickTimesMs().map(Math.round)).toEqual([100, 200, 270, 370]);
});

test('runs a cycle that is due before the next frame, without waiting for a timer', () => {
  const { loop, kernel, events } = start();
  kernel.nextCycleNs = 0;
  loop.frame('agent-1', BYTES);
  expect(events.map(({ type }) => type)).toEqual(['tick', 'frame']);
});

test('gives whole, rising times, even when the clock stands still or the date jumps back', () => {
  const { loop, events } = start();
  for (let count = 0; count < 3; count++) {
    loop.frame('agent-1', BYTES);
    vi.setSystemTime(Date.now() - 1e9);
  }
  const times = events.map(({ timeNs }) => timeNs);
  expect(times).toHaveLength(3);
  expect(times.every((time, index) => Number.isInteger(time) && time > (times[index - 1] ?? -1))).toBe(true);
});

test('drops a frame on which the kernel throws, says so once a second, and goes on', () => {
  const { loop, done } = start((event) => event.type === 'frame' && event.link === 'agent-1');
  loop.frame('agent-1', BYTES);
  loop.frame('agent-1', BYTES);
  loop.frame('operator-1', BYTES);
  expect(done).toEqual(['record kernel_fault', 'fault', 'send autopilot', 'record frame']);
});

test('passes nothing more once the kernel has thrown in a cycle', () => {
  const { loop, done } = start((event) => event.type === 'tick');
  vi.advanceTimersByTime(1000);
  loop.frame('agent-1', BYTES);
  expect(done).toEqual(['record kernel_fault', 'fatal']);
  expect(vi.getTimerCount()).toBe(0);
});
