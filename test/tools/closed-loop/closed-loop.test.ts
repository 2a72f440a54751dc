import { expect, it } from 'vitest';
import { configSchema } from '../../../src/schema/config.js';
import { FrameWriter } from '../../../src/sim/protocol/codec.js';
import { SimulatedVehicle } from '../../../src/sim/simulated-vehicle.js';
import { ClosedLoop } from '../../../src/tools/closed-loop/closed-loop.js';
import { command } from '../../kernel/rig.js';

function hovering() {
  const vehicle = new SimulatedVehicle({ autopilot: 'ardupilot', airborne: 30 });
  const [events, agesS] = [[], []];
  const loop = new ClosedLoop({
    vehicle,
    config: configSchema.parse({}),
    links: [{ id: 'operator', role: 'operator' }],
    onStep: (event) => events.push(event),
    onHeard: ({ sentS }) => agesS.push(loop.nowS - sentS),
  });
  let steps = 0;
  function run(seconds) {
    events.length = agesS.length = 0;
    for (let left = Math.round(seconds * 50); left > 0; left--) {
      loop.advanceTo(++steps / 50);
      loop.tick();
    }
  }
  const writer = new FrameWriter({ systemId: 255, componentId: 190 });
  const land = () => loop.give({ type: 'frame', link: 'operator', bytes: writer.encode(command(21)) });
  run(2);
  return { vehicle, loop, events, agesS, run, land };
}

it('holds a command up through a stall of the uplink, and then delivers it', () => {
  const { vehicle, loop, run, land } = hovering();
  loop.uplink.stall(1);
  land();
  run(0.98);
  expect(vehicle.mode).toBe('Guided');
  run(0.02);
  expect(vehicle.lastModeChoice).toMatchObject({ mode: 'Land', atS: 3, sender: { systemId: 255 } });
});

it('never delivers a command that the uplink lost', () => {
  const { vehicle, loop, run, land } = hovering();
  loop.uplink.lossShare = 1;
  land();
  loop.uplink.lossShare = 0;
  run(1);
  expect(vehicle.mode).toBe('Guided');
});

it('makes all telemetry late by the delay of the downlink', () => {
  const { loop, agesS, run } = hovering();
  loop.downlink.delayS = 0.5;
  run(1);
  expect(new Set(agesS.map((ageS) => ageS.toFixed(2)))).toEqual(new Set(['0.50']));
});

it('gives a stalled guard its overdue cycle, and then what has queued up, stamped as it is read', () => {
  const { vehicle, loop, events, agesS, run, land } = hovering();
  loop.stallGuard(1);
  land();
  run(0.98);
  expect([events, vehicle.mode]).toEqual([[], 'Guided']);
  run(0.02);
  expect([events[0], vehicle.mode]).toEqual([{ type: 'tick', timeNs: 3e9 }, 'Land']);
  expect(Math.max(...agesS)).toBeGreaterThan(0.85);
});

it('starts a guard again with its memory and a new clock, and without what was sent meanwhile', () => {
  const { vehicle, loop, events, run, land } = hovering();
  const memory = loop.kernel.memory();
  loop.endGuard('exit');
  land();
  run(1);
  expect(loop.startGuard()).toEqual([{ type: 'host', news: { kind: 'restarted', memory, age_s: 1 } }]);
  run(0.02);
  expect([events[0].timeNs, vehicle.mode]).toEqual([2e7 + 1000, 'Guided']);
});
