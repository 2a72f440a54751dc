import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { build, FrameWriter } from '../../src/sim/protocol/codec.js';
import { ARM, AUTOPILOTS, command, GPS_LOSS, position, RESUME, Rig, velocity } from './rig.js';

function takenOffByHand(autopilot, config) {
  const rig = Rig.onGround(autopilot, { config });
  rig.vehicle.pilotSelects('position');
  rig.vehicle.pilotArms();
  rig.run(1.5).vehicle.setThrottleStick(1);
  rig.until(() => rig.heightM > 6).vehicle.setThrottleStick(0.5);
  rig.setpoint = velocity(3);
  return rig.run(3);
}

describe.each(AUTOPILOTS)('who has the vehicle on %s', (autopilot) => {
  it('the pilot, after a take-off by hand, until the switch hands it over', () => {
    const rig = takenOffByHand(autopilot);
    expect(rig.decision).toBe('yield_to_pilot');
    expect(rig.send('agent', rig.setMode('agent'))).toBe(false);
    expect(rig.vehicle.pilotSelects('agent')).toBe(true);
    expect(rig.run(4).speedMps).toBeGreaterThan(2.5);
  });

  it('the agent, at its first request only, where the config allows that', () => {
    const rig = takenOffByHand(autopilot, { agent_may_take_over: true });
    expect(rig.send('agent', rig.setMode('agent'))).toBe(true);
    expect(rig.run(4).speedMps).toBeGreaterThan(2.5);
    rig.vehicle.pilotSelects('position');
    expect(rig.run(1).send('agent', rig.setMode('agent'))).toBe(false);
  });

  it('the agent, when it arms in whatever mode the vehicle was in', () => {
    const rig = Rig.onGround(autopilot);
    expect(rig.send('agent', ARM)).toBe(true);
    expect([rig.run(1.5).vehicle.armed, rig.cycle.holder]).toEqual([true, 'agent']);
  });

  it('the pilot, at once, and the guard then sends nothing whatever goes wrong', () => {
    const rig = Rig.cruising(autopilot);
    rig.vehicle.pilotSelects('altitude');
    const mode = rig.run(0.3).mode;
    expect(rig.send('agent', rig.setMode('agent'))).toBe(false);
    expect(rig.send('agent', command(21))).toBe(false);
    rig.vehicle.inject(GPS_LOSS);
    expect(rig.run(12).mode).toBe(mode);
    expect(rig.guardCommands()).toEqual([]);
  });

  it.each([
    ['the brake', 'compass', 0.7],
    ['the fallback', 'position', 4.7],
  ])('the pilot, who acts 0.3 s before %s', (_name, sensor, afterS) => {
    const rig = Rig.cruising(autopilot).falseAlarm(sensor, 20).untilDecision('hold').run(afterS);
    rig.vehicle.pilotSelects('position');
    expect(rig.run(10).mode).toBe('pilot');
    expect(rig.modeRequests()).toEqual([]);
  });

  it('a failsafe, whose return neither the agent nor a hold undoes', () => {
    const parameters = autopilot === 'px4' ? { COM_LOW_BAT_ACT: 3 } : { BATT_FS_LOW_ACT: 2 };
    const rig = Rig.cruising(autopilot, { parameters });
    rig.vehicle.triggerBatteryFailsafe();
    expect(rig.run(0.3).send('agent', rig.setMode('agent'))).toBe(false);
    expect(rig.send('agent', velocity(1))).toBe(false);
    expect([rig.falseAlarm('compass', 7).run(7).mode, rig.cycle.holder]).toEqual(['return', 'failsafe']);
    expect(rig.guardCommands()).toEqual([]);
  });

  it('the operator, from its own setpoint until Resume', () => {
    const rig = Rig.cruising(autopilot);
    expect(rig.send('operator', position(0, 0, -30))).toBe(true);
    expect(rig.send('agent', velocity(4))).toBe(false);
    expect(rig.run(0.5).cycle.holder).toBe('operator');
    rig.send('operator', RESUME);
    expect(rig.run(0.2).send('agent', velocity(4))).toBe(true);
  });

  it('the operator when it moves a joystick, but not while that rests', () => {
    const rig = Rig.cruising(autopilot);
    const sticks = (x) => build(common.ManualControl, { target: 1, x, y: -20, z: 0, r: 15 });
    rig.send('operator', sticks(30));
    expect(rig.run(0.2).decision).toBe('proceed');
    rig.send('operator', sticks(600));
    expect(rig.run(0.2).decision).toBe('yield_to_pilot');
  });

  it("still the guard, when the autopilot refuses an operator's mode", () => {
    const rig = Rig.cruising(autopilot).falseAlarm('position', 4).untilDecision('hold');
    rig.send('operator', command(176, [1, 99]));
    expect([rig.run(1.5).decision, rig.mode]).toEqual(['hold', 'agent']);
  });
});

describe('who has a PX4', () => {
  it('the failsafe, once an agent has let Offboard lapse', () => {
    const rig = Rig.cruising('px4');
    rig.setpoint = undefined;
    rig.run(2).setpoint = velocity(4);
    expect([rig.run(3).mode, rig.cycle.holder]).toEqual(['pilot', 'failsafe']);
  });

  function takingOff() {
    const rig = Rig.onGround('px4', { parameters: { MIS_TAKEOFF_ALT: 8 } });
    rig.send('agent', ARM);
    rig.run(0.3).send('agent', command(22, Array(7).fill(NaN)));
    return rig.until(() => rig.heightM > 2);
  }

  it('the agent, in the Hold that follows its take-off', () => {
    const rig = takingOff();
    expect(rig.until(() => rig.mode === 'brake').run(1).cycle.holder).toBe('agent');
  });

  it('the pilot, who chooses Hold part of the way up', () => {
    const rig = takingOff();
    const fields = { targetSystem: 1, command: 176, _param1: 1, _param2: 4, _param3: 3 };
    rig.vehicle.receive(
      new FrameWriter({ systemId: 254, componentId: 1 }).encode(build(common.CommandLong, fields)),
    );
    expect([rig.run(1).mode, rig.cycle.holder]).toEqual(['brake', 'pilot']);
  });

  it('the agent, in the Hold that follows its mission', () => {
    const rig = Rig.cruising('px4').flyMission();
    expect(rig.until(() => rig.mode === 'brake', 120).run(1).cycle.holder).toBe('agent');
  });

  it('is too uncertain for a mode request once the last reading is 0.2 s old', () => {
    const rig = Rig.cruising('px4');
    rig.tamper = (message) => ('customMode' in message ? null : undefined);
    expect(rig.run(0.25).send('agent', rig.setMode('brake'))).toBe(false);
    expect(rig.send('agent', velocity(1))).toBe(true);
    rig.falseAlarm('compass', 3);
    const alarm = rig.tamper;
    rig.tamper = (message) => ('customMode' in message ? null : alarm(message));
    expect([rig.run(2.5).decision, rig.modeRequests()]).toEqual(['hold', []]);
  });
});
