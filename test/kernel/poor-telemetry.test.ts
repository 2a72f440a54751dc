import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { build } from '../../src/sim/protocol/codec.js';
import { AUTOPILOTS, GPS_LOSS, position, Rig, velocity } from './rig.js';

const hovering = (autopilot) => new Rig(autopilot, { airborne: 30 });

describe.each(AUTOPILOTS)('%s', (autopilot) => {
  it('does not hold after a stall of the link that stays under the stale limit', () => {
    const rig = hovering(autopilot).run(2);
    rig.setpoint = velocity(8);
    rig.run(7).stall(0.8, common.GpsRawInt.MSG_ID).run(1);
    rig.setpoint = velocity(0);
    expect(rig.run(8).decisionsSince(5)).toEqual(['proceed']);
  });

  it('names the pilot who takes over while a failsafe is still reported', () => {
    const rig = hovering(autopilot).run(3);
    rig.vehicle.inject(GPS_LOSS);
    rig.run(12).vehicle.pilotSelects('altitude');
    expect(rig.run(1).cycle.holder).toBe('pilot');
  });

  it('guards a flying vehicle that never reports its landed state', () => {
    const rig = hovering(autopilot);
    rig.tamper = (message) => (message instanceof common.ExtendedSysState ? null : undefined);
    rig.setpoint = velocity(0);
    rig.run(0.5).until(() => rig.notices('ready').length > 0, 4);
    expect(rig.decision).not.toBe('abstain_uncertain');
  });
});

describe('ardupilot', () => {
  it("does not take the late answer to its own mode request for a human's hand-back", () => {
    const rig = hovering('ardupilot').run(3).flyMission();
    rig.stall(3.4, common.Attitude.MSG_ID).run(5);
    expect(rig.notices('latch_cleared')).toEqual([]);
    expect(rig.send('agent', rig.setMode('agent'))).toBe(false);
    expect(rig.mode).toBe('brake');
  });

  it('answers a fault after a nudge of sticks that do nothing in Guided', () => {
    const rig = hovering('ardupilot').run(3);
    rig.send('agent', position(500, 0, -30));
    rig.run(1).send('operator', build(common.ManualControl, { target: 1, x: 200, z: 500 }));
    expect(rig.run(4).decision).toBe('yield_to_pilot');
    rig.vehicle.inject(GPS_LOSS);
    expect(rig.run(1.5).decisionsSince(rig.nowS - 1.5)).toContain('hold');
  });

  it('holds, and does not land at once, well below home', () => {
    const rig = hovering('ardupilot');
    rig.tamper = (message) => void ('relativeAlt' in message && (message.relativeAlt -= 50_000));
    rig.run(3).vehicle.inject(GPS_LOSS);
    expect(rig.run(1.5).decision).toBe('hold');
  });
});
