import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { AUTOPILOTS, GPS_LOSS, position, Rig } from './rig.js';

describe.each(AUTOPILOTS)('recovery on %s', (autopilot) => {
  it('gives the vehicle back after a 3 s GPS dropout', () => {
    const rig = Rig.cruising(autopilot, { airborne: 12 });
    rig.vehicle.inject(GPS_LOSS);
    rig.run(3).vehicle.clearFaults();
    expect(rig.decision).toBe('hold');
    rig.untilDecision('proceed').run(4);
    expect(rig.notices('latched')).toEqual([]);
    expect(rig.speedMps).toBeCloseTo(4, 0);
  });

  it('restores the setpoint mode after braking, for an agent that never stopped streaming', () => {
    const rig = Rig.cruising(autopilot).falseAlarm('compass', 0.5).run(2);
    expect(rig.mode).toBe('brake');
    rig.untilDecision('proceed').run(4);
    expect(rig.mode).toBe('agent');
    expect(rig.speedMps).toBeCloseTo(4, 0);
  });

  it("stops an agent's mission, and lets it go on afterwards", () => {
    const rig = Rig.cruising(autopilot).flyMission();
    expect([rig.mode, rig.decision]).toEqual(['mission', 'proceed']);
    rig.falseAlarm('position', 1).untilDecision('hold');
    expect(rig.run(0.1).mode).toBe(autopilot === 'px4' ? 'agent' : 'Guided-NoGPS');
    rig.untilDecision('proceed').run(5);
    expect([rig.mode, rig.cycle.holder]).toEqual(['mission', 'agent']);
    expect(rig.speedMps).toBeGreaterThan(4);
  });

  it('stops for a silent agent for at most 2 s, then brakes and says so', () => {
    const rig = Rig.cruising(autopilot).falseAlarm('position', 0.5).untilDecision('hold');
    rig.setpoint = undefined;
    const recoveredS = rig.untilDecision('proceed').nowS;
    rig.run(10);
    expect(rig.heard('autopilot', common.SetPositionTargetLocalNed, recoveredS).length).toBeGreaterThan(10);
    expect(rig.guardCommands(recoveredS + 2)).toEqual([]);
    expect(rig.mode).toBe('brake');
    expect(rig.speedMps).toBeLessThan(0.5);
    expect(rig.notices('agent_silent')).toHaveLength(1);
  });

  it('stays braked for a silent agent, and flies its next target', () => {
    const rig = Rig.cruising(autopilot).falseAlarm('compass', 0.5).untilDecision('hold');
    rig.setpoint = undefined;
    rig.untilDecision('proceed').run(10);
    expect(rig.modeRequests()).toEqual(['brake']);
    expect(rig.send('agent', position(200, 0, -30))).toBe(true);
    // ArduCopter needs a target only once.
    if (autopilot === 'px4') rig.setpoint = position(200, 0, -30);
    expect(rig.run(4).mode).toBe('agent');
    expect(rig.speedMps).toBeGreaterThan(4);
  });

  it('does not fight an agent that chooses another mode as it recovers', () => {
    const rig = Rig.cruising(autopilot).falseAlarm('position', 0.5).untilDecision('hold');
    rig.setpoint = undefined;
    expect(rig.untilDecision('proceed').send('agent', rig.setMode('return'))).toBe(true);
    expect(rig.run(4).mode).toBe('return');
    expect(rig.modeRequests()).toEqual([]);
  });
});
