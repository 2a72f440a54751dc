import { expect, test } from 'vitest';
import { describeHealth } from '../../../src/runtime/daemon/describe-health.js';
import { healthOf, KernelNews } from '../../../src/runtime/daemon/health.js';

function healthWith({ telemetryDelayS = 0, killed = false, latch = null as string | null }) {
  const news = new KernelNews({ telemetryDelayS, killed });
  news.lastCycle = {
    decision: { kind: 'abstain_uncertain', reason: 'on_ground' },
    holder: 'nobody',
    latch,
    vehicle: { armed: false, mode: 'Land' },
  } as never;
  const counters = {
    ...{ uptime_s: 60, monitor: false, links: [] },
    ...{ cycle: { kernel_faults: 0 }, recorder: { state: 'recording' } },
  };
  return healthOf(counters as never, news, []);
}

test('is not OK while telemetry is over half a second late, and says by how much', () => {
  expect(healthWith({ telemetryDelayS: 0.5 }).ok).toBe(true);
  const late = healthWith({ telemetryDelayS: 2.5 });
  expect(late).toMatchObject({ problems: [{ code: 'telemetry_late' }], guard: { telemetry_delay_s: 2.5 } });
  expect(describeHealth(late)).toMatch(/^NOT OK.*\n {2}! telemetry is 2.5 s late/);
});

test('shows a latch or a kill on the ground, with the ways to end it', () => {
  expect(describeHealth(healthWith({}))).not.toContain('latch');
  expect(describeHealth(healthWith({ latch: 'fault_persists' }))).toMatch(
    /latch +agents are barred, fault persists.*Resume, `baudguard resume`, or a switch to Guided/,
  );
  expect(describeHealth(healthWith({ killed: true }))).toMatch(
    /after a Kill; Resume or `baudguard resume` ends it/,
  );
});
