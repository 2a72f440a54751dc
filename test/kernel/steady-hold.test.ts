import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { tiltOf } from '../../src/geometry/quaternion.js';
import { degrees } from '../../src/geometry/trigonometry.js';
import { Kernel } from '../../src/kernel/kernel.js';
import { verifyLog } from '../../src/verify/verify.js';
import { recordOf } from '../verify/flights.js';
import { AUTOPILOTS, command, GPS_LOSS, LINKS, position, RESUME, Rig, velocity } from './rig.js';

const CROSSWIND = { meanNedMps: [0, 5, 0], gustSigmaMps: 0 };

/** Flying north at 4 m/s in a crosswind, after a hover that shows the wind. */
function taught(autopilot, { tamper, ...options } = {}) {
  const rig = new Rig(autopilot, {
    airborne: 12,
    headingRad: 2.1,
    wind: CROSSWIND,
    ...options,
  });
  rig.tamper = tamper;
  rig.run(10).setpoint = velocity(4);
  return rig.run(9);
}

function descending(autopilot, options) {
  const rig = taught(autopilot, options);
  rig.vehicle.inject(GPS_LOSS);
  return rig.until(() => rig.cycle.latch !== null).run(2);
}

const reasons = (rig, sinceS) => [
  ...new Set(
    rig
      .messages('/actuations', sinceS)
      .filter((each) => each.actuator_command)
      .map(({ reason }) => reason),
  ),
];
const tiltsDeg = (rig) => rig.heard('autopilot', common.SetAttitudeTarget).map(({ q }) => degrees(tiltOf(q)));

describe.each(AUTOPILOTS)('the steady hold on %s', (autopilot) => {
  it('keeps its place, height and heading in wind, under a spoof that began 4 s before it', () => {
    const rig = taught(autopilot, { config: { hold_timeout_s: 30 } });
    rig.vehicle.inject({ gps: { kind: 'spoof', velocityNedMps: [0, 2, 0], coherent: true } });
    rig
      .until(() => rig.nowS >= 23 || rig.decision === 'hold')
      .falseAlarm('position', 30)
      .untilDecision('hold');
    const [start, heightM] = [rig.vehicle.truth.positionNedM, rig.heightM];
    expect(rig.run(15).distanceFromM(start)).toBeLessThan(6);
    expect(Math.abs(rig.heightM - heightM)).toBeLessThan(1);
    expect(rig.headingDeg).toBeCloseTo(120, -1);
    expect([rig.cycle.latch, reasons(rig)]).toEqual([null, ['attitude_hold_steady']]);
  });

  it("keeps its place when the autopilot's attitude is a little bent", () => {
    const rig = taught(autopilot, { config: { hold_timeout_s: 30 } });
    rig.vehicle.inject(GPS_LOSS);
    rig.tamper = (message) => {
      if (message instanceof common.Attitude) message.roll += 0.1;
    };
    expect(rig.run(9).speedMps).toBeLessThan(1);
  });

  it('never leans past 20°, however fast it flew', () => {
    const rig = taught(autopilot);
    rig.setpoint = velocity(0, 10);
    rig.run(6).falseAlarm('position', 4).run(4);
    expect(Math.max(...tiltsDeg(rig))).toBeGreaterThan(19.9);
    expect(Math.max(...tiltsDeg(rig))).toBeLessThanOrEqual(20);
    expect(rig.cycle.latch).toBeNull();
  });

  it.each([
    ['the config asks for it', () => taught(autopilot, { config: { hold: 'level' } })],
    ['it has had too few fixes', () => new Rig(autopilot, { airborne: 12 }).run(4)],
    [
      'the IMU has fallen silent',
      () =>
        taught(autopilot, { tamper: (message) => (message instanceof common.ScaledImu ? null : undefined) }),
    ],
  ])('is the level hold, and then the autopilot lands, when %s', (_name, arrange) => {
    const rig = arrange();
    rig.vehicle.inject(GPS_LOSS);
    expect([rig.run(5).mode, reasons(rig)]).toEqual(['land', ['attitude_hold_hold']]);
    expect(Math.max(...tiltsDeg(rig))).toBe(0);
  });

  it("is level once its tilt and the autopilot's disagree", () => {
    const rig = taught(autopilot, { config: { hold_timeout_s: 30 } });
    rig.vehicle.inject(GPS_LOSS);
    rig.run(1).tamper = (message) => {
      if (message instanceof common.Attitude) message.roll += 0.3;
    };
    const sinceS = rig.run(1).nowS;
    expect(reasons(rig.run(0.3), sinceS)).toEqual(['attitude_hold_hold']);
  });

  it.each([{}, { autopilot_baud: 57_600 }])(
    'stands still through a jump of the fix, and lets an agent fly on by velocity, with %j',
    (config) => {
      const rig = taught(autopilot, { config });
      rig.vehicle.inject({ gps: { kind: 'jump', offsetNedM: [0, 25, 0] } });
      const start = rig.untilDecision('hold').vehicle.truth.positionNedM;
      expect(rig.untilDecision('proceed', 30).distanceFromM(start)).toBeLessThan(6);
      expect(rig.cycle.latch).toBeNull();
    },
  );

  it("keeps its place by the fix when the accelerometer's bias only falsifies the climb rate", () => {
    const rig = taught(autopilot, { airborne: 30, config: { hold_timeout_s: 30 } });
    rig.vehicle.inject({ accelerometerBiasMps2: [0, 0, -1.5] });
    rig.run(2).falseAlarm('velocity', 20);
    const start = rig.untilDecision('hold').vehicle.truth.positionNedM;
    expect(rig.run(15).distanceFromM(start)).toBeLessThan(4);
  });

  it('does not keep a fix that is spoofed in climb too', () => {
    const rig = taught(autopilot, { airborne: 30, config: { hold_timeout_s: 30 } });
    rig.vehicle.inject({ gps: { kind: 'spoof', velocityNedMps: [0, 2, 1.5], coherent: true } });
    const start = rig.run(3).falseAlarm('velocity', 20).untilDecision('hold').vehicle.truth.positionNedM;
    expect(rig.run(10).distanceFromM(start)).toBeLessThan(8);
  });

  it('does not take a receiver for frozen that repeats itself once the hold has stopped the vehicle', () => {
    const rig = new Rig(autopilot, { airborne: 12 }).run(12);
    rig.vehicle.inject({ gps: { kind: 'jump', offsetNedM: [0, 25, 0] } });
    const alarm = rig.falseAlarm('position', 9).run(4).tamper;
    let first;
    rig.tamper = (message) => {
      alarm(message);
      if (!(message instanceof common.GpsRawInt)) return;
      first ??= { lat: message.lat, lon: message.lon, alt: message.alt };
      Object.assign(message, first);
    };
    expect(rig.run(4).cycle.latch).toBeNull();
  });

  it('latches after that jump for an agent that flies to a place', () => {
    const rig = taught(autopilot);
    rig.setpoint = position(200, 0, -12);
    rig.run(1).vehicle.inject({ gps: { kind: 'jump', offsetNedM: [0, 25, 0] } });
    rig.until(() => rig.cycle.latch !== null, 30);
    expect([rig.cycle.latch, rig.run(2).mode]).toEqual(['position_stays_wrong', 'brake']);
  });

  it('gives the vehicle back after a 3 s GPS dropout, near where it began', () => {
    const rig = taught(autopilot);
    const start = rig.vehicle.truth.positionNedM;
    rig.vehicle.inject(GPS_LOSS);
    rig.run(3).vehicle.clearFaults();
    expect(rig.untilDecision('proceed').distanceFromM(start)).toBeLessThan(6);
    expect([rig.run(4).mode, rig.cycle.latch]).toEqual(['agent', null]);
    expect(rig.speedMps).toBeCloseTo(4, 0);
  });

  it('latches when the vehicle does not lean as it is told, and leaves the landing to the autopilot', () => {
    const rig = taught(autopilot);
    rig.tamper = (message) => {
      if (message instanceof common.AttitudeTarget) message.q = [1, 0, 0, 0];
    };
    rig.vehicle.inject(GPS_LOSS);
    expect([rig.run(3).cycle.latch, rig.mode]).toEqual(['hold_had_no_effect', 'land']);
  });

  it('goes on from a snapshot exactly as it would have', () => {
    const rig = descending(autopilot);
    const twin = new Kernel(rig.config, LINKS, { snapshot: rig.kernel.snapshot() });
    rig.onEvent = (event) => twin.step(event);
    expect(twin.snapshot()).toContain('"descending"');
    expect(JSON.parse(rig.run(1).kernel.snapshot())).toEqual(JSON.parse(twin.snapshot()));
  });
});

describe.each(AUTOPILOTS)('the descent on %s', (autopilot) => {
  it.each(autopilot === 'px4' ? [{}] : [{}, { GUID_OPTIONS: 8 }, { WPNAV_SPEED_DN: 400 }])(
    'lands gently without GPS, and leaves disarming to the autopilot, with parameters %o',
    (parameters) => {
      const rig = descending(autopilot, { parameters });
      const start = rig.vehicle.truth.positionNedM;
      rig.until(() => rig.mode === 'land', 30);
      const { timeS, sinkMps, sidewaysMps } = rig.vehicle.truth.lastTouchdown;
      expect(rig.nowS - timeS).toBeLessThan(1.5);
      expect(tiltsDeg(rig).at(-1)).toBe(0);
      rig.until(() => !rig.vehicle.armed).run(1.1);
      expect(rig.vehicle.truth.lastTouchdown.timeS).toBe(timeS);
      expect(sinkMps).toBeLessThan(0.8);
      // The gyro's noise alone leaves about half of this after 12 s without a fix.
      expect(sidewaysMps).toBeLessThan(1);
      expect(rig.distanceFromM(start)).toBeLessThan(8);
      expect(rig.guardCommands().flatMap((message) => message.command ?? [])).toEqual(
        autopilot === 'px4' ? [176] : [176, 176],
      );
      expect([rig.cycle.latch === null, rig.notices('takeover')]).toEqual([false, []]);
    },
  );

  it.each([
    ['a pilot', ({ vehicle }) => vehicle.pilotSelects('altitude'), {}],
    [
      'a failsafe',
      ({ vehicle }) => vehicle.triggerBatteryFailsafe(),
      autopilot === 'px4' ? { COM_LOW_BAT_ACT: 2 } : { BATT_FS_LOW_ACT: 1 },
    ],
  ])('falls silent when %s takes the vehicle', (_name, take, parameters) => {
    const rig = descending(autopilot, { parameters });
    take(rig);
    const sinceS = rig.run(0.3).nowS;
    expect(rig.run(3).guardCommands(sinceS)).toEqual([]);
  });

  it('slows for the ground by the barometer when the estimated height is false', () => {
    const rig = descending(autopilot);
    rig.tamper = (message) => {
      if (message instanceof common.GlobalPositionInt) message.relativeAlt += 20_000;
    };
    rig.until(() => rig.vehicle.truth.onGround);
    expect(rig.vehicle.truth.lastTouchdown.sinkMps).toBeLessThan(0.8);
  });

  it('leaves a record that holds under BAUD-v2', async () => {
    const rig = descending(autopilot, { airborne: 5 });
    const report = await verifyLog(await recordOf(rig.until(() => !rig.vehicle.armed)));
    expect(report).toMatchObject({ verdict: 'holds', properties: { 'BAUD-v2': { holds: true } } });
  });

  it('ends in Land on ground that is higher than home', () => {
    const tamper = (message) => {
      if (message instanceof common.GlobalPositionInt) message.relativeAlt += 5000;
    };
    const rig = descending(autopilot, { tamper, airborne: 5 });
    rig.until(() => rig.mode === 'land');
    const { timeS } = rig.vehicle.truth.lastTouchdown;
    expect(rig.nowS - timeS).toBeLessThan(3.6);
    expect(
      rig
        .heard('autopilot', common.SetAttitudeTarget, timeS + 1.2)
        .slice(0, -2)
        .map(({ q }) => tiltOf(q)),
    ).toSatisfy((tilts) => tilts.every((tilt) => tilt < 0.01));
  });

  it("takes over an agent's Land that loses its fix high up", async () => {
    const rig = taught(autopilot, { airborne: 25 });
    rig.setpoint = undefined;
    rig.send('agent', command(21));
    const start = rig.run(2).vehicle.truth.positionNedM;
    rig.vehicle.inject(GPS_LOSS);
    rig.until(() => !rig.vehicle.armed, 40);
    expect([rig.distanceFromM(start) < 20, rig.notices('takeover')]).toEqual([true, []]);
    expect((await verifyLog(await recordOf(rig))).verdict).toBe('holds');
  });

  it('does not follow a spoof that lifts the fix down into the ground', () => {
    const rig = new Rig(autopilot, { airborne: 20 }).run(12);
    rig.vehicle.inject({ gps: { kind: 'spoof', velocityNedMps: [0, 0, -0.6], coherent: true } });
    expect(rig.run(40).vehicle.truth.lastTouchdown?.sinkMps ?? 0).toBeLessThan(1.5);
  });

  it('ends in Land when the attitude stops arriving', () => {
    const rig = descending(autopilot);
    rig.tamper = (message) => (message instanceof common.Attitude ? null : undefined);
    expect(rig.run(1.5).mode).toBe('land');
  });

  it("accepts an agent's land and goes on, and refuses its return", () => {
    const rig = descending(autopilot);
    rig.send('agent', command(21));
    rig.run(1).send('agent', command(20));
    const acks = rig.run(0.2).heard('agent', common.CommandAck);
    expect(acks.map(({ result }) => result === common.MavResult.ACCEPTED)).toEqual([true, false]);
    expect(rig.modeRequests()).not.toContain('land');
  });

  it('goes on when GPS comes back, until an operator sends Resume', () => {
    const rig = descending(autopilot, { airborne: 30 });
    rig.vehicle.clearFaults();
    expect(rig.run(7).decision).toBe('engage_land');
    rig.send('operator', RESUME);
    expect([rig.run(4).mode, rig.decision]).toEqual(['agent', 'proceed']);
    expect(rig.speedMps).toBeGreaterThan(3);
  });

  // Only PX4 reports its sigmas.
  it.each(
    autopilot === 'px4'
      ? [
          [0.5, 'brake'],
          [2, 'agent'],
        ]
      : [],
  )(
    'follows a braked latch only if the estimator doubts its place for more than a moment: %d s',
    (forS, mode) => {
      const rig = taught(autopilot).falseAlarm('height', 7).run(7);
      const untilS = rig.nowS + forS;
      rig.tamper = (message) => {
        if (message instanceof common.Odometry && rig.nowS < untilS) message.poseCovariance[0] = 2.5 ** 2;
      };
      expect([rig.run(3).cycle.latch, rig.mode]).toEqual(['fault_persists', mode]);
    },
  );

  it('is not flown under another fallback, or with a position that is trusted', () => {
    expect(descending(autopilot, { config: { fallback: 'land' } }).mode).toBe('land');
    const rig = taught(autopilot, { config: { operator_wait_s: 1 } }).falseAlarm('height', 6);
    expect(rig.run(7).mode).toBe('land');
  });
});
