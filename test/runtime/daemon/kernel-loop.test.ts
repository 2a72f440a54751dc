import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { KernelLoop } from '../../../src/runtime/daemon/kernel-loop.js';
import type { Effect, KernelEvent } from '../../../src/schema/events.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const PERIOD_NS = 1e8;
const BYTES = new Uint8Array(1);

/** A kernel that cycles at 10 Hz, and records and then forwards each frame. */
function start(
  throwsOn: (event: KernelEvent) => boolean = () => false,
  afterDeciding = () => {},
  clears = false,
) {
  const events: KernelEvent[] = [];
  const done: string[] = [];
  const kernel = {
    nextCycleNs: PERIOD_NS,
    step(event: KernelEvent, onCleared?: () => void): Effect[] {
      events.push(event);
      if (clears) {
        onCleared?.();
        done.push('rest of the step');
      }
      if (throwsOn(event)) throw new Error('broken');
      if (event.type === 'tick') {
        kernel.nextCycleNs += PERIOD_NS;
        return [];
      }
      if (event.type !== 'frame') return [];
      const message = { severity: 'info', code: 'frame', message: '' } as const;
      return [
        { type: 'record', record: { timeNs: event.timeNs, topic: '/notices', message } },
        { type: 'send', link: 'autopilot', bytes: event.bytes },
      ];
    },
  };
  const loop = new KernelLoop({
    kernel,
    links: [
      { id: 'autopilot', role: 'autopilot' },
      { id: 'agent-1', role: 'agent' },
      { id: 'operator-1', role: 'operator' },
    ],
    cycleHz: 10,
    send: (link) => done.push(`send ${link}`),
    record: (record) => done.push(`record ${record.topic === '/notices' && record.message.code}`),
    afterDeciding,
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

test('sends a frame as soon as the kernel has cleared it, and only then', () => {
  const { loop, done } = start(undefined, undefined, true);
  loop.frame('agent-1', BYTES);
  expect(done).toEqual(['send autopilot', 'rest of the step', 'record frame']);
});

test('records a frame that had left when the kernel threw on it', () => {
  const { loop, done } = start(() => true, undefined, true);
  loop.frame('agent-1', BYTES);
  expect(done).toEqual([
    'send autopilot',
    'rest of the step',
    'record false',
    'record kernel_fault',
    'fault',
  ]);
});

test("ticks at the kernel's deadlines, and follows one that a frame moved", () => {
  const { loop, kernel, tickTimesMs } = start();
  vi.advanceTimersByTime(250);
  kernel.nextCycleNs = 2.7e8;
  loop.frame('autopilot', BYTES);
  vi.advanceTimersByTime(150);
  expect(tickTimesMs().map(Math.round)).toEqual([100, 200, 270, 370]);
});

test('lets a latch be stored at once, after an order or a cycle that a frame began', () => {
  const afterDeciding = vi.fn();
  const { loop, kernel } = start(({ link }) => {
    if (link === 'autopilot') kernel.nextCycleNs += PERIOD_NS;
    return false;
  }, afterDeciding);
  loop.frame('agent-1', BYTES);
  expect(afterDeciding).toHaveBeenCalledTimes(0);
  loop.frame('autopilot', BYTES);
  expect(afterDeciding).toHaveBeenCalledTimes(1);
  loop.govern({ type: 'order', operator: 'ada', order: { command: 'stop' } });
  expect(afterDeciding).toHaveBeenCalledTimes(2);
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

test("passes an operator's frame on which the kernel throws", () => {
  const { loop, done } = start((event) => event.type === 'frame');
  loop.frame('operator-1', BYTES);
  expect(done).toContain('send autopilot');
});

test('hears no agent and runs no cycle once a cycle has thrown, but goes on asking for the fallback', () => {
  const { loop, events, done } = start((event) => event.type === 'tick');
  vi.advanceTimersByTime(350);
  for (const link of ['agent-1', 'operator-1']) loop.frame(link, BYTES);
  expect(events.map(({ type }) => type)).toEqual(['tick', 'host', 'host', 'host', 'frame']);
  expect(done).toEqual(['record kernel_fault', 'fatal', 'send autopilot', 'record frame']);
});

test('fails closed too when the cycle that throws was run early by a frame', () => {
  const { loop, kernel, done } = start(
    (event) => event.type === 'frame' && (kernel.nextCycleNs += PERIOD_NS) > 0,
  );
  loop.frame('autopilot', BYTES);
  expect(done).toEqual(['record kernel_fault', 'fatal']);
});

test('goes on asking for the fallback though the work after each tick throws', () => {
  const { events, done } = start(undefined, () => {
    throw new Error('broken');
  });
  vi.advanceTimersByTime(350);
  expect(events.map(({ type }) => type)).toEqual(['tick', 'host', 'host', 'host']);
  expect(done).toEqual(['record kernel_fault', 'fatal']);
});

test('counts the cycles that a stall made late, and those that it missed', () => {
  const { loop, kernel } = start();
  vi.advanceTimersByTime(450);
  kernel.nextCycleNs = 2e8;
  loop.frame('autopilot', BYTES);
  expect(loop.health()).toMatchObject({ missed: 2, late: 1, worst_lateness_ms: 250 });
});
