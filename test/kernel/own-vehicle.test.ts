import { minimal } from 'node-mavlink';
import { expect, it } from 'vitest';
import { Kernel } from '../../src/kernel/kernel.js';
import { configSchema } from '../../src/schema/config.js';
import { build, FrameWriter } from '../../src/sim/protocol/codec.js';

/** A router's heartbeats, one a second from each system named. */
function router({ config = {}, memory = undefined as object | undefined } = {}) {
  const kernel = new Kernel(configSchema.parse(config), [{ id: 'autopilot', role: 'autopilot' }]);
  let timeNs = 0;
  const notices: string[] = [];
  const step = (event) => {
    for (const { record } of kernel.step({ ...event, timeNs }))
      if (record?.topic === '/notices') notices.push(record.message.message);
  };
  if (memory) step({ type: 'host', news: { kind: 'restarted', memory, age_s: null } });
  return {
    notices,
    found: () => notices.flatMap((notice) => /^found .*system (\d+)/.exec(notice)?.[1] ?? []).map(Number),
    hears(seconds: number, systemIds: number[], baseMode = 1) {
      const beat = build(minimal.Heartbeat, { type: 2, autopilot: 3, baseMode });
      for (let left = seconds; left > 0; left--, timeNs += 1e9) {
        for (const systemId of systemIds)
          step({
            type: 'frame',
            link: 'autopilot',
            bytes: new FrameWriter({ systemId, componentId: 1 }).encode(beat),
          });
        step({ type: 'tick' });
      }
      return this;
    },
  };
}

const memory = { autopilot: 'ardupilot', system_id: 1, autopilot_boot_s: 60, killed: false, flight: null };

it('keeps to its vehicle through a battery swap, and says why it ignores the other', () => {
  const { found, notices } = router().hears(2, [1, 2]).hears(60, [2]).hears(2, [2, 1]);
  expect(found()).toEqual([1, 1]);
  expect(notices).toContainEqual(expect.stringMatching(/system 2 is heard.*vehicle_system_id/));
});

it("takes the last run's vehicle, though another is heard first", () => {
  expect(router({ memory }).hears(2, [2]).hears(5, [2, 1]).found()).toEqual([1]);
});

it("lets a disarmed vehicle stand in until the last run's comes back, but never one that flies", () => {
  expect(router({ memory }).hears(6, [2]).hears(2, [2, 1]).found()).toEqual([2, 1]);
  expect(router({ memory }).hears(20, [2], 129).found()).toEqual([]);
});

it('waits longer for a vehicle that was flying', () => {
  const flight = { mode: 4, holder: 'agent', agent_has_flown: true, resume_mode: null, latch: null };
  expect(
    router({ memory: { ...memory, flight } })
      .hears(30, [2])
      .hears(1, [1])
      .found(),
  ).toEqual([1]);
});

it("takes the config's vehicle at once, whatever the last run guarded", () => {
  expect(
    router({ memory, config: { vehicle_system_id: 2 } })
      .hears(1, [1, 2])
      .found(),
  ).toEqual([2]);
});
