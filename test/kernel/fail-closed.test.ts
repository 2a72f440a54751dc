import { describe, expect, it } from 'vitest';
import { Kernel } from '../../src/kernel/kernel.js';
import { replayLog } from '../../src/tools/replay/replay.js';
import { verifyLog } from '../../src/verify/verify.js';
import { recordOf } from '../verify/flights.js';
import { ARM, AUTOPILOTS, LINKS, position, RESUME, Rig, velocity } from './rig.js';

/** A new kernel, which is told these things before it hears the vehicle. */
function restart(rig, ...news) {
  rig.kernel = new Kernel(rig.config, LINKS);
  rig.records = [];
  for (const each of news) rig.govern({ type: 'host', news: each });
  return rig.until(() => rig.notices('ready').length > 0).run(0.5);
}

async function expectSoundRecord(rig) {
  const path = await recordOf(rig);
  expect(await verifyLog(path)).toMatchObject({ verdict: 'holds' });
  expect((await replayLog(path)).verdict).toBe('same');
}

describe.each(AUTOPILOTS)('a state file that cannot be read, on %s', (autopilot) => {
  const LOST = { kind: 'state_unreadable' };

  it('bars the agent on the ground until Resume, through a further restart', async () => {
    const rig = restart(Rig.onGround(autopilot), LOST);
    restart(rig, { kind: 'restarted', memory: rig.kernel.memory(), age_s: null });
    expect([rig.cycle.latch, rig.send('agent', ARM)]).toEqual(['state_unreadable', false]);
    rig.send('operator', RESUME);
    expect(rig.run(0.5).send('agent', ARM)).toBe(true);
    await expectSoundRecord(rig);
  });

  it('stops a vehicle that an agent was flying', async () => {
    const rig = new Rig(autopilot, { airborne: 30 });
    rig.setpoint = position(500, 0, -30);
    restart(rig.run(3), LOST).run(4);
    expect([rig.cycle.latch, rig.send('agent', velocity(1))]).toEqual(['state_unreadable', false]);
    expect(rig.mode).not.toBe('agent');
    await expectSoundRecord(rig);
  });

  it('sends nothing to a pilot', () => {
    const rig = new Rig(autopilot, { airborne: 30 }).run(2);
    rig.vehicle.pilotSelects('position');
    expect(restart(rig.run(1), LOST).run(2).guardCommands()).toEqual([]);
  });
});
