import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { build } from '../../src/sim/protocol/codec.js';
import { ARM, AUTOPILOTS, command, GPS_LOSS, position, Rig, velocity } from './rig.js';

const LOW = { airborne: 12 };

/** Loses GPS, and returns the furthest that height and heading go while the hold lasts. */
function holdThroughGpsLoss(rig) {
  rig.vehicle.inject(GPS_LOSS);
  rig.untilDecision('hold', 1.5);
  const [heightM, headingDeg] = [rig.heightM, rig.headingDeg];
  const worst = { heightM: 0, headingDeg: 0 };
  rig.until(() => {
    worst.heightM = Math.max(worst.heightM, Math.abs(rig.heightM - heightM));
    worst.headingDeg = Math.max(worst.headingDeg, Math.abs(rig.headingDeg - headingDeg));
    return rig.decision !== 'hold';
  });
  return worst;
}

describe.each(AUTOPILOTS)('the hold on %s', (autopilot) => {
  it('never starts on a healthy flight in gusts, with hard turns', () => {
    const rig = Rig.cruising(autopilot, { wind: { meanNedMps: [0, 5, 0], gustSigmaMps: 1.5 } });
    for (const next of [velocity(-10), velocity(0, 10, -2), velocity(10, 0, 1), velocity(0)]) {
      rig.setpoint = next;
      rig.run(6);
    }
    expect(rig.decisionsSince(3)).toEqual(['proceed']);
    expect(rig.guardCommands()).toEqual([]);
  });

  it('goes out in the step of the frame that completes the precondition, and adds no cycle', () => {
    const rig = Rig.cruising(autopilot);
    let first;
    rig.onEvent = (event, effects) => {
      if (effects.some((e) => e.record?.message.decision?.kind === 'hold')) first ??= { event, effects };
    };
    rig.vehicle.inject(GPS_LOSS);
    rig.run(2);
    expect(first.event.type).toBe('frame');
    const sent = first.effects.filter((e) => e.type === 'send' && e.link === 'autopilot');
    expect(sent.map(({ bytes }) => bytes[7])).toContain(common.SetAttitudeTarget.MSG_ID);
    expect(rig.messages('/decisions').length).toBeLessThanOrEqual(rig.nowS * 10 + 1);
  });

  it('keeps heading and height after GPS loss, and then lands', () => {
    const rig = Rig.cruising(autopilot, LOW);
    const worst = holdThroughGpsLoss(rig);
    expect(worst.headingDeg).toBeLessThan(10);
    expect(worst.heightM).toBeLessThan(1.5);
    expect(rig.cycle.latch).toBe('fault_persists');
    rig.until(() => !rig.vehicle.armed, 90);
    expect(rig.modeRequests()).toEqual(autopilot === 'px4' ? ['land'] : ['guided_nogps', 'land']);
    expect([rig.run(1.1).cycle.latch, rig.notices('takeover')]).toEqual(['fault_persists', []]);
  });

  const rawThrust = autopilot === 'px4' ? {} : { GUID_OPTIONS: 8 };
  const untuned = autopilot === 'px4' ? { MPC_THR_HOVER: 0.5 } : { ...rawThrust, MOT_THST_HOVER: 0.5 };

  it.each([0.3, 0.7])(
    'keeps height on raw thrust when it hovers at %f and its parameter says 0.5',
    (hoverThrust) => {
      const rig = Rig.cruising(autopilot, { ...LOW, hoverThrust, parameters: untuned });
      expect(holdThroughGpsLoss(rig).heightM).toBeLessThan(1.5);
    },
  );

  it.each([-3, 1.5])('keeps height on raw thrust when entered at %f m/s downward', (downMps) => {
    const rig = Rig.cruising(autopilot, {
      airborne: 14 + 3 * downMps,
      hoverThrust: 0.4,
      parameters: rawThrust,
    });
    rig.setpoint = velocity(4, 0, downMps);
    expect(holdThroughGpsLoss(rig.run(4)).heightM).toBeLessThan(3);
  });

  it('follows the barometer on raw thrust when the estimator reports a false climb', () => {
    const rig = Rig.cruising(autopilot, {
      parameters: rawThrust,
      config: { hold_timeout_s: 4, fallback: 'land' },
    });
    const startS = rig.nowS;
    rig.tamper = (message) => {
      if ('z' in message && 'vz' in message) message.vz -= Math.min(rig.nowS - startS, 2);
    };
    expect(holdThroughGpsLoss(rig).heightM).toBeLessThan(3);
  });

  it('keeps height with the throttle stick at the bottom, and asks for no stick mode', () => {
    const rig = Rig.cruising(autopilot);
    rig.vehicle.setThrottleStick(0);
    rig.falseAlarm('compass', 20).run(15);
    expect(rig.heightM).toBeGreaterThan(28);
    expect(rig.modeRequests()).toEqual(['brake']);
  });

  it('stops a rotation that one attitude setpoint began', () => {
    const rig = Rig.cruising(autopilot);
    rig.setpoint = undefined;
    const spin = { targetSystem: 1, typeMask: 128, q: [1, 0, 0, 0], bodyYawRate: 1, thrust: 0.5 };
    rig.send('agent', build(common.SetAttitudeTarget, spin));
    rig.run(0.4).falseAlarm('position', 3).untilDecision('hold');
    expect(Math.abs(rig.vehicle.truth.ratesFrdRadps[2])).toBeGreaterThan(0.3);
    expect(Math.abs(rig.run(2).vehicle.truth.ratesFrdRadps[2])).toBeLessThan(0.05);
  });

  it('brakes after a second only if no channel suspects the position', () => {
    expect(Rig.cruising(autopilot).falseAlarm('compass', 3).run(2).mode).toBe('brake');
    expect(Rig.cruising(autopilot).falseAlarm('position', 3).run(2).mode).toBe('agent');
  });

  it('leaves the brake for good when the position comes under doubt', () => {
    const rig = Rig.cruising(autopilot, { config: { hold_timeout_s: 60 } });
    rig.falseAlarm('compass', 3).run(2).falseAlarm('position', 1).run(1);
    expect(rig.mode).toBe('agent');
    expect(rig.falseAlarm('compass', 20).run(15).mode).toBe('agent');
  });

  it('stops a far position target being flown', () => {
    const rig = Rig.cruising(autopilot);
    rig.setpoint = position(1000, 0, -30);
    const cruiseMps = rig.run(5).speedMps;
    expect(cruiseMps).toBeGreaterThan(7);
    expect(rig.falseAlarm('position', 4).run(4).speedMps).toBeLessThan(cruiseMps / 2);
  });

  it('starts when the position stops arriving, or is not a number', () => {
    for (const spoil of [() => null, (message) => (message.x = NaN)]) {
      const rig = Rig.cruising(autopilot);
      rig.tamper = (message) => ('x' in message && 'vx' in message ? spoil(message) : undefined);
      expect(rig.run(2).decision).toBe('hold');
      expect(rig.guardCommands().every(({ thrust }) => thrust > 0.3 && thrust < 0.7)).toBe(true);
    }
  });

  it('never interrupts a landing, under the level hold', () => {
    const rig = Rig.cruising(autopilot, { config: { hold: 'level' } });
    rig.send('agent', command(21));
    rig.run(2).vehicle.inject(GPS_LOSS);
    expect(rig.run(2).decision).toBe('engage_land');
    expect(rig.send('agent', rig.setMode('agent'))).toBe(false);
    expect(rig.send('agent', command(20))).toBe(false);
    rig.until(() => !rig.vehicle.armed, 90);
    expect(rig.guardCommands()).toEqual([]);
  });

  it('lands from just above the ground, and a recovery does not interrupt that', () => {
    const rig = Rig.cruising(autopilot, { airborne: 2 });
    rig.falseAlarm('position', 0.5).until(() => !rig.vehicle.armed);
    expect(rig.guardCommands().map((message) => message.command)).toEqual([176]);
    expect(rig.vehicle.truth.lastTouchdown.sinkMps).toBeLessThan(1);
  });

  it('brakes just above the ground when the position is trusted', () => {
    const rig = Rig.cruising(autopilot, { airborne: 2 }).falseAlarm('height', 1).run(1);
    expect(rig.mode).toBe('brake');
    expect(rig.heard('autopilot', common.SetAttitudeTarget)).toEqual([]);
  });

  it('sends nothing on the ground, and lets nothing lift the vehicle', () => {
    const rig = Rig.onGround(autopilot);
    rig.setpoint = velocity(0);
    rig.run(0.5).send('agent', rig.setMode('agent'));
    rig.run(0.5).send('agent', ARM);
    expect(rig.run(0.5).vehicle.armed).toBe(true);
    rig.vehicle.inject(GPS_LOSS);
    rig.untilDecision('abstain_uncertain').setpoint = velocity(0, 0, -2);
    expect(rig.send('agent', command(22, [0, 0, 0, 0, 0, 0, 10]))).toBe(false);
    expect(rig.send('agent', command(400, [0]))).toBe(true);
    expect(rig.run(5).heightM).toBeLessThan(0.05);
    expect(rig.guardCommands()).toEqual([]);
  });
});

describe('entering a hold', () => {
  it('ends a PX4 reposition that is too low for the attitude hold', () => {
    const rig = Rig.cruising('px4', { airborne: 2 });
    const { lat, lon } = rig.received.agent.findLast(({ message }) => 'relativeAlt' in message).message;
    const goto = { targetSystem: 1, command: 192, _param1: -1, _param2: 1, _param4: NaN, _param7: NaN };
    rig.send('agent', build(common.CommandInt, { ...goto, _param5: lat + 30000, _param6: lon }));
    rig.setpoint = undefined;
    expect(rig.run(4).speedMps).toBeGreaterThan(3);
    expect(rig.falseAlarm('height', 4).run(4).speedMps).toBeLessThan(1);
  });

  it('uses Guided-NoGPS on an ArduCopter whose Guided is paused', () => {
    const rig = Rig.cruising('ardupilot');
    rig.send('agent', command(193, [0]));
    expect(rig.falseAlarm('position', 2).run(1).mode).toBe('Guided-NoGPS');
  });

  it('uses Guided-NoGPS when ArduCopter refuses Guided', () => {
    const rig = Rig.cruising('ardupilot', { config: { hold: 'level' } }).flyMission();
    // The receiver seems to follow the estimate, so that nothing shows until the position is invalid.
    let estimate;
    rig.tamper = (message) => {
      if ('relativeAlt' in message) estimate = message;
      if (!('fixType' in message) || !estimate) return;
      Object.assign(message, { fixType: 3, lat: estimate.lat, lon: estimate.lon, vel: 0xffff });
    };
    rig.run(0.2).vehicle.inject(GPS_LOSS);
    rig.untilDecision('hold').run(0.4);
    expect(rig.modeRequests()).toEqual(['guided', 'guided_nogps']);
    expect(rig.mode).toBe('Guided-NoGPS');
  });

  it("lowers ArduCopter's speed limit to end a fast climb, and only then", () => {
    const limits = (downMps) => {
      const rig = Rig.cruising('ardupilot');
      rig.setpoint = velocity(4, 0, downMps);
      holdThroughGpsLoss(rig.run(4));
      return rig.guardCommands().filter((message) => message.command === 178);
    };
    expect(limits(-3)[0]).toMatchObject({ _param1: 2, _param2: 0.5 });
    expect(limits(-1)).toEqual([]);
  });

  it("follows an operator's change of what thrust means", () => {
    const rig = Rig.cruising('ardupilot', { ...LOW, hoverThrust: 0.3 });
    const fields = { targetSystem: 1, paramId: 'GUID_OPTIONS', paramValue: 8, paramType: 6 };
    rig.send('operator', build(common.ParamSet, fields));
    expect(holdThroughGpsLoss(rig.run(0.2)).heightM).toBeLessThan(1.5);
  });
});
