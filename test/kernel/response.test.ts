import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { AUTOPILOTS, GPS_LOSS, Rig } from './rig.js';

/** How long after the hold began the guard latched. */
function timeoutS(rig) {
  const heldS = rig.untilDecision('hold').nowS;
  return rig.until(() => rig.cycle.latch !== null).nowS - heldS;
}

describe.each(AUTOPILOTS)('the response on %s', (autopilot) => {
  const rawThrust = autopilot === 'px4' ? {} : { GUID_OPTIONS: 8 };

  it.each([
    ['auto', 3.3],
    ['land', 5],
  ])('to a lost fix under fallback %s is to land after %f s', (fallback, expectedS) => {
    const rig = Rig.cruising(autopilot, { config: { fallback } });
    rig.vehicle.inject(GPS_LOSS);
    expect(timeoutS(rig)).toBeCloseTo(expectedS, 0);
    expect([rig.run(0.3).decision, rig.mode === 'land']).toEqual(['engage_land', fallback === 'land']);
  });

  it.each([
    [2.5, null],
    [9, 'fault_persists'],
  ])('to an estimator that is unsettled for %f s after a dropout is the latch %s', (unsettledS, latch) => {
    const rig = Rig.cruising(autopilot);
    rig.vehicle.inject(GPS_LOSS);
    rig.run(3).vehicle.clearFaults();
    expect(rig.falseAlarm('position', unsettledS).run(9).cycle.latch).toBe(latch);
  });

  it('to a doubted position is to hold for all of hold_timeout_s, and then land', () => {
    const rig = Rig.cruising(autopilot).falseAlarm('position', 9);
    expect(timeoutS(rig)).toBeCloseTo(5, 0);
    expect(rig.run(0.3).modeRequests()).toEqual(['land']);
  });

  it('to a weak motor is to brake, and land without waiting for a human', () => {
    const rig = Rig.cruising(autopilot).run(5);
    rig.tamper = (message) => {
      if (message instanceof common.ServoOutputRaw) message.servo1Raw += 450;
    };
    expect(
      rig
        .until(() => rig.cycle.latch !== null)
        .run(0.3)
        .modeRequests(),
    ).toEqual(['brake', 'land']);
  });

  it('to a doubted height is the brake, while the barometer agrees with the climb rate', () => {
    expect(Rig.cruising(autopilot, { parameters: rawThrust }).falseAlarm('height', 3).run(2).mode).toBe(
      'brake',
    );
  });

  it('to a false climb rate is a long hold at the height of the barometer, through resets', () => {
    const rig = Rig.cruising(autopilot, { parameters: rawThrust, config: { hold_timeout_s: 1 } });
    const startS = rig.nowS;
    rig.tamper = (message) => {
      if ('z' in message && 'vz' in message) message.vz -= 1.5 * ((rig.nowS - startS) % 7);
    };
    const heldS = rig.untilDecision('hold').nowS;
    rig.until(() => Math.abs(rig.heightM - 30) > 4 || rig.cycle.latch !== null);
    expect(rig.nowS - heldS).toBeCloseTo(12, 0);
    expect([rig.decision, rig.notices('descending').length]).toEqual(['engage_land', 1]);
  });

  it('to a barometer that GPS contradicts is to believe the estimator, and brake', () => {
    const rig = Rig.cruising(autopilot, { parameters: rawThrust });
    const heightM = rig.heightM;
    rig.tamper = (message) => {
      if (message instanceof common.ScaledPressure) message.pressAbs -= 3;
    };
    rig.untilDecision('hold').run(1.5);
    expect(rig.mode).toBe('brake');
    expect(Math.abs(rig.heightM - heightM)).toBeLessThan(0.5);
  });
});

it("to a false climb rate that ArduCopter's hold would follow too is the brake, whatever the velocity's ratio", () => {
  const rig = Rig.cruising('ardupilot');
  rig.tamper = (message) => {
    if ('z' in message && 'vz' in message) message.vz -= 2;
  };
  const falseClimb = rig.untilDecision('hold').tamper;
  rig.tamper = (message) => {
    falseClimb(message);
    if ('velocityVariance' in message) message.velocityVariance = 2;
  };
  expect([rig.run(12).mode, rig.cycle.latch]).toEqual(['brake', 'fault_persists']);
});
