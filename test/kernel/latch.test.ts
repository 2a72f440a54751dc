import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { ARM, AUTOPILOTS, command, GPS_LOSS, KILL, position, RESUME, Rig } from './rig.js';

/** Latched by a compass that stays bad for 6 s, so with a position that is trusted. */
function latched(autopilot, config) {
  const rig = Rig.cruising(autopilot, { config }).falseAlarm('compass', 6);
  return rig.until(() => rig.cycle.latch !== null).run(0.5);
}

const resultsOf = (rig, id) =>
  rig
    .heard('agent', common.CommandAck)
    .filter((ack) => ack.command === id)
    .map((ack) => ack.result);

describe.each(AUTOPILOTS)('the latch on %s', (autopilot) => {
  it('by default brakes, waits for a human, and then lands', () => {
    const rig = latched(autopilot, { operator_wait_s: 10 });
    expect(rig.run(9).mode).toBe('brake');
    expect(rig.run(1).mode).toBe('land');
    expect(rig.modeRequests()).toEqual(['brake', 'land']);
  });

  it.each([
    ['land', 'land'],
    ['rtl', 'return'],
    ['brake', 'brake'],
  ])('runs fallback %s', (fallback, mode) => {
    expect(latched(autopilot, { fallback, operator_wait_s: 1 }).run(3).mode).toBe(mode);
  });

  it.each(['rtl', 'brake'])('lands instead of %s without a trusted position', (fallback) => {
    const rig = Rig.cruising(autopilot, { config: { fallback } }).falseAlarm('position', 9).run(7);
    expect(rig.modeRequests()).toEqual(['land']);
  });

  it('kills only when the config says so', () => {
    const rig = Rig.cruising(autopilot, { config: { fallback: 'kill' } }).falseAlarm('compass', 6);
    rig.untilDecision('engage_kill').run(0.5);
    expect([rig.vehicle.armed, rig.decision]).toEqual([false, 'engage_kill']);
  });

  it('outlasts the fault, against an agent that asks for its mode and arming every 5 s', () => {
    const rig = latched(autopilot);
    for (let round = 0; round < 4; round++) {
      expect([rig.send('agent', rig.setMode('agent')), rig.send('agent', ARM)]).toEqual([false, false]);
      expect(rig.run(5).mode).toBe('brake');
    }
    expect(rig.speedMps).toBeLessThan(0.5);
  });

  it.each([
    ['the mode switch', (rig) => rig.vehicle.pilotSelects('agent')],
    ["an operator's mode request", (rig) => rig.send('operator', rig.setMode('agent'))],
    ['Resume', (rig) => rig.send('operator', RESUME)],
  ])('is cleared by %s', (_name, handBack) => {
    const rig = latched(autopilot).run(6);
    handBack(rig);
    expect([rig.run(4).mode, rig.decision]).toEqual(['agent', 'proceed']);
    expect(rig.speedMps).toBeGreaterThan(3);
  });

  it("is not cleared by an agent's Resume", () => {
    const rig = latched(autopilot).run(6);
    expect(rig.send('agent', RESUME)).toBe(false);
    expect(rig.run(1).cycle.latch).not.toBeNull();
  });

  it('holds again when Resume comes while the fault goes on', () => {
    const rig = Rig.cruising(autopilot).falseAlarm('compass', 60).run(7);
    rig.send('operator', RESUME);
    expect([rig.run(1).cycle.latch, rig.decision]).toEqual([null, 'hold']);
    expect(rig.run(5).cycle.latch).toBe('fault_persists');
  });

  it('is one intervention for a fault that toggles each second', () => {
    const rig = Rig.cruising(autopilot);
    for (let round = 0; round < 8; round++) {
      rig.vehicle.inject(GPS_LOSS);
      rig.run(1).vehicle.clearFaults();
      rig.run(1);
    }
    expect([rig.notices('hold_started').length, rig.notices('latched').length]).toEqual([1, 1]);
    expect([rig.decision, rig.modeRequests()]).toEqual([
      'engage_land',
      autopilot === 'px4' ? [] : ['guided_nogps'],
    ]);
  });

  it.each([
    [10, 'third_hold_in_a_minute'],
    [31, null],
  ])('with a hold every %i s is %s', (periodS, latch) => {
    const rig = Rig.cruising(autopilot);
    for (let round = 0; round < 3; round++) rig.falseAlarm('compass', 0.5).run(periodS);
    expect(rig.cycle.latch).toBe(latch);
  });

  it('comes when attitude is 2 s stale', () => {
    const rig = Rig.cruising(autopilot);
    rig.tamper = (message) => (message instanceof common.Attitude ? null : undefined);
    expect(rig.run(1.5).decision).toBe('hold');
    expect(rig.run(0.7).cycle.latch).toBe('attitude_stale');
  });

  it('comes when all telemetry stops', () => {
    const rig = Rig.cruising(autopilot);
    rig.tamper = () => null;
    expect(rig.run(4).cycle.latch).toBe('mode_unknown');
  });

  it('comes when the hold has no effect', () => {
    const rig = Rig.cruising(autopilot);
    rig.tamper = (message) => {
      if (message instanceof common.AttitudeTarget) message.q = [0.99, 0.14, 0, 0];
      if ('posHorizRatio' in message || 'posHorizVariance' in message) message.flags = 0;
    };
    expect(rig.run(3.5).cycle.latch).toBe('hold_had_no_effect');
  });

  it.each([
    ['land', 21, 'engage_land'],
    ['return', 20, 'engage_rtl'],
  ])("asks for an agent's %s itself, and acknowledges it", (mode, id, decision) => {
    const rig = latched(autopilot);
    expect(rig.send('agent', command(id, [0, 0, 0, 0, 47, 8, 0]))).toBe(false);
    expect([rig.run(0.5).mode, rig.decision]).toEqual([mode, decision]);
    expect(resultsOf(rig, id)).toEqual([common.MavResult.ACCEPTED]);
  });

  it("refuses an agent's return without a trusted position, but lets it land", () => {
    const rig = Rig.cruising(autopilot).falseAlarm('position', 1).untilDecision('hold');
    rig.send('agent', command(20));
    expect(resultsOf(rig, 20)).toEqual([common.MavResult.TEMPORARILY_REJECTED]);
    rig.send('agent', rig.setMode('land'));
    expect([rig.run(8).mode, rig.decision]).toEqual(['land', 'proceed']);
  });
});

describe.each(AUTOPILOTS)('kill on %s', (autopilot) => {
  it('stops the motors, and refuses arming until Resume', () => {
    const rig = Rig.cruising(autopilot, { airborne: 4 });
    expect(rig.send('operator', KILL)).toBe(true);
    expect(rig.send('agent', ARM)).toBe(false);
    expect([rig.run(10).vehicle.armed, rig.decision]).toEqual([false, 'engage_kill']);
    expect(rig.send('agent', ARM)).toBe(false);
    rig.send('operator', RESUME);
    expect(rig.untilDecision('proceed').send('agent', ARM)).toBe(true);
  });

  it('hinders no pilot who arms the vehicle again', () => {
    const rig = Rig.onGround(autopilot);
    rig.send('operator', KILL);
    rig.run(3).vehicle.pilotSelects('altitude');
    expect(rig.vehicle.pilotArms()).toBe(true);
    expect([rig.run(1.2).vehicle.armed, rig.send('agent', ARM)]).toEqual([true, false]);
  });

  it("is not the agent's to command", () => {
    const rig = Rig.cruising(autopilot);
    expect(
      [KILL, command(185, [1]), command(218, [31, 2])].map((each) => rig.send('agent', each)),
    ).not.toContain(true);
    expect([rig.run(1).vehicle.armed, rig.decision]).toEqual([true, 'proceed']);
  });

  it('ignores a kill that an operator addresses to another vehicle', () => {
    const rig = Rig.cruising(autopilot);
    rig.send('operator', command(400, [0, 21196], { targetSystem: 2, targetComponent: 1 }));
    expect(rig.run(1).decision).toBe('proceed');
  });
});

it('brakes an ArduCopter that a battery failsafe leaves in Guided', () => {
  const rig = Rig.cruising('ardupilot');
  rig.setpoint = position(1000, 0, -30);
  rig.run(3).vehicle.triggerBatteryFailsafe();
  expect([rig.run(8).mode, rig.cycle.latch]).toEqual(['brake', 'failsafe_in_setpoint_mode']);
  expect(rig.speedMps).toBeLessThan(0.5);
  expect(rig.run(25).mode).toBe('land');
});
