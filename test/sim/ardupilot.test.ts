import { ardupilotmega, common, minimal } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { toGeo } from '../../src/sim/physics/geodesy.js';
import { Bench, MASK, MavCmd, MavResult } from './bench.js';

const { ACCEPTED, DENIED, FAILED } = MavResult;
const MODE = { guided: 4, loiter: 5, land: 9, brake: 17, guidedNoGps: 20 };
const hovering = (options = {}) => new Bench({ autopilot: 'ardupilot', airborne: true, ...options });
const setMode = (bench: Bench, mode: number) => bench.command(MavCmd.DO_SET_MODE, 1, mode);

function armedInGuided(): Bench {
  const bench = new Bench({ autopilot: 'ardupilot' });
  setMode(bench, MODE.guided);
  bench.command(MavCmd.COMPONENT_ARM_DISARM, 1);
  return bench;
}

describe('simulated ArduCopter', () => {
  it('sends only heartbeats and time sync until asked', () => {
    const bench = new Bench({ autopilot: 'ardupilot' }, { defaultStreams: true });
    bench.run(5);
    const kinds = new Set(bench.heard.map(({ message }) => message.constructor));
    expect(kinds).toEqual(new Set([minimal.Heartbeat, common.TimeSync]));
  });

  it.each([common.Odometry, common.EstimatorStatus, common.CurrentMode])('denies $MSG_NAME', ({ MSG_ID }) => {
    expect(hovering().command(MavCmd.SET_MESSAGE_INTERVAL, MSG_ID, 100_000)).toEqual([DENIED]);
  });

  it('lets a request for all streams lower a rate that another client set', () => {
    const bench = hovering();
    bench.command(MavCmd.SET_MESSAGE_INTERVAL, common.LocalPositionNed.MSG_ID, 40_000);
    bench.send(common.RequestDataStream, { reqStreamId: 0, reqMessageRate: 4, startStop: 1 });
    bench.run(2);
    expect(bench.all(common.LocalPositionNed)).toHaveLength(8);
  });

  it('beats at once on a mode change, and gives Guided back over the pilot', () => {
    const bench = hovering();
    bench.run(0.3);
    bench.vehicle.pilotSelects('position');
    bench.run(0.01);
    expect(bench.last(minimal.Heartbeat).customMode).toBe(MODE.loiter);
    expect(setMode(bench, MODE.guided)).toEqual([ACCEPTED]);
  });

  it('obeys a command for a component that it does not know', () => {
    const bench = hovering();
    bench.send(common.CommandLong, { targetComponent: 77, command: MavCmd.NAV_LAND });
    expect(bench.vehicle.mode).toBe('Land');
  });

  it('reads thrust as a climb rate, whatever the airframe', () => {
    const bench = hovering({ hoverThrust: 0.3 });
    bench.run(5, bench.level(0.5));
    expect(Math.abs(bench.heightM - 10)).toBeLessThan(0.3);
    bench.run(3, bench.level(0.7));
    expect(bench.vehicle.truth.velocityNedMps[2]).toBeCloseTo(-1, 0);
  });

  it('reads thrust as thrust under GUID_OPTIONS bit 3, also when it is set in flight', () => {
    const bench = hovering({ hoverThrust: 0.375 });
    bench.send(common.ParamSet, { paramId: 'GUID_OPTIONS', paramValue: 8 });
    bench.run(5, bench.level(0.5));
    expect(bench.heightM).toBeGreaterThan(30);
  });

  it.each([
    [false, 4, 5.5],
    [true, 0.5, 2],
  ])('ends a climb of 3 m/s slowly, unless its climb limit is lowered: %s', (lowered, minM, maxM) => {
    const bench = hovering({ parameters: { WPNAV_SPEED_UP: 300 } });
    bench.run(5, bench.velocity(0, 0, -3));
    const startM = bench.heightM;
    bench.level(0.5)();
    if (lowered) expect(bench.command(MavCmd.DO_CHANGE_SPEED, 2, 0.5)).toEqual([ACCEPTED]);
    bench.run(4, bench.level(0.5));
    expect(bench.heightM - startM).toBeGreaterThan(minM);
    expect(bench.heightM - startM).toBeLessThan(maxM);
    bench.run(4, bench.velocity(4, 0, -2));
    expect(bench.speedMps).toBeCloseTo(4, 0);
    expect(bench.vehicle.truth.velocityNedMps[2]).toBeCloseTo(-2, 0);
  });

  it('flies only the attitude masks 0, 7, 128 and 135', () => {
    const masks = [0, 64, 128, 192].flatMap((high) => [0, 1, 2, 3, 4, 5, 6, 7].map((low) => high | low));
    const flown = masks.filter((mask) => {
      const bench = hovering();
      bench.run(1.5, bench.level(1, mask));
      return bench.heightM > 10.5;
    });
    expect(flown).toEqual([0, 7, 128, 135]);
  });

  it('stops for a quaternion whose length is off', () => {
    const bench = hovering();
    bench.run(4, bench.velocity(4));
    bench.run(3, () => bench.send(common.SetAttitudeTarget, { q: [1.002, 0, 0, 0], thrust: 1, typeMask: 7 }));
    expect(bench.speedMps).toBeLessThan(0.5);
    expect(bench.heightM).toBeLessThan(11);
  });

  it('never times a position target out, even when asked for Guided again', () => {
    const bench = hovering();
    bench.target({ typeMask: MASK.position, x: 500, z: -10 });
    setMode(bench, MODE.guided);
    bench.run(15);
    expect(bench.speedMps).toBeCloseTo(10, 0);
  });

  it('flies a velocity for 3 s of silence, and then stops', () => {
    const bench = hovering();
    bench.run(4, bench.velocity(4));
    bench.run(2.8);
    expect(bench.speedMps).toBeCloseTo(4, 0);
    bench.run(4);
    expect(bench.speedMps).toBeLessThan(0.3);
  });

  it('drifts with the wind for good after attitude targets end', () => {
    const bench = hovering({ wind: { meanNedMps: [0, 5, 0], gustSigmaMps: 0 } });
    bench.run(0.1, bench.level(0.5));
    bench.run(15);
    // The wind is weaker this low.
    expect(bench.speedMps).toBeGreaterThan(4);
  });

  it.each([
    [7, 5, 0],
    [8, 0, 5],
    [9, 0, 5],
  ])('takes a position in frame %d as an offset', (coordinateFrame, northM, eastM) => {
    const bench = hovering({ headingRad: Math.PI / 2 });
    for (let leg = 0; leg < 2; leg++) {
      bench.target({ coordinateFrame, typeMask: MASK.position, x: 5 });
      bench.run(8);
    }
    expect(bench.distanceToM(2 * northM, 2 * eastM)).toBeLessThan(1);
    expect(Math.abs(bench.heightM - 10)).toBeLessThan(0.6);
  });

  it('ignores velocity and attitude targets while paused', () => {
    const bench = hovering();
    expect(bench.command(MavCmd.DO_PAUSE_CONTINUE, 0)).toEqual([ACCEPTED]);
    bench.run(2, bench.level(1));
    bench.run(2, bench.velocity(4));
    expect(Math.hypot(bench.distanceToM(0, 0), bench.heightM - 10)).toBeLessThan(0.5);
    bench.command(MavCmd.DO_PAUSE_CONTINUE, 1);
    bench.run(3, bench.velocity(4));
    expect(bench.speedMps).toBeGreaterThan(3);
  });

  it('ignores velocity targets in Guided-NoGPS', () => {
    const bench = hovering();
    setMode(bench, MODE.guidedNoGps);
    bench.run(3, bench.velocity(4));
    expect(bench.speedMps).toBeLessThan(0.2);
  });

  it('leaves Brake for a reposition only if its flag says so', () => {
    const bench = hovering();
    setMode(bench, MODE.brake);
    expect(bench.reposition([30, 0, -10], 0)).toEqual([DENIED]);
    expect(bench.reposition([30, 0, -10], 1)).toEqual([ACCEPTED]);
    expect(bench.vehicle.mode).toBe('Guided');
  });

  it('flies to a mission item with current = 2', () => {
    const bench = hovering();
    const { latitudeDeg, longitudeDeg } = toGeo([20, 0, 0]);
    const place = { frame: 3, x: latitudeDeg * 1e7, y: longitudeDeg * 1e7, z: 10 };
    bench.send(common.MissionItemInt, { ...place, command: MavCmd.NAV_WAYPOINT, current: 2 });
    bench.run(10);
    expect(bench.distanceToM(20, 0)).toBeLessThan(1);
  });

  it('stays down under a velocity or a thrust of 0.5, and lifts off at 0.51', () => {
    const bench = armedInGuided();
    bench.run(2, bench.velocity(0, 0, -2));
    bench.run(2, bench.level(0.5));
    expect(bench.vehicle.landed).toBe(true);
    bench.run(5, bench.level(0.51));
    expect(bench.heightM).toBeGreaterThan(0.1);
  });

  it('ends a takeoff for good on an attitude target, and refuses a second one', () => {
    const bench = armedInGuided();
    expect(bench.command(MavCmd.NAV_TAKEOFF, 0, 0, 0, 0, 0, 0, 30)).toEqual([ACCEPTED]);
    bench.run(2);
    bench.run(0.1, bench.level(0.5));
    bench.run(8);
    expect(bench.heightM).toBeLessThan(7);
    expect(bench.command(MavCmd.NAV_TAKEOFF, 0, 0, 0, 0, 0, 0, 30)).toEqual([FAILED]);
  });

  it('after GPS loss clears its flags at 7 s, lands at 8 s and drops its local position at 15 s', () => {
    const bench = hovering({ airborne: 30 });
    bench.command(MavCmd.SET_MESSAGE_INTERVAL, common.LocalPositionNed.MSG_ID, 100_000);
    bench.run(1);
    bench.vehicle.inject({ gps: { kind: 'loss' } });
    bench.run(6.8, bench.level(0.5));
    expect(bench.poll(ardupilotmega.EkfStatusReport).flags).toBe(831);
    bench.run(0.6, bench.level(0.5));
    const report = bench.poll(ardupilotmega.EkfStatusReport);
    expect(report.flags & 0x18).toBe(0);
    expect(report.posHorizVariance).toBeLessThan(0.1);
    expect(setMode(bench, MODE.brake)).toEqual([FAILED]);
    bench.run(0.8, bench.level(0.5));
    expect([bench.vehicle.mode, bench.critical]).toEqual(['Land', true]);
    expect(setMode(bench, MODE.guided)).toEqual([FAILED]);
    expect(setMode(bench, MODE.guidedNoGps)).toEqual([ACCEPTED]);
    bench.run(7);
    bench.run(1);
    expect(bench.all(common.LocalPositionNed)).toEqual([]);
  });

  it('stays in Guided-NoGPS through its estimator failsafe', () => {
    const bench = hovering();
    setMode(bench, MODE.guidedNoGps);
    bench.vehicle.inject({ gps: { kind: 'loss' } });
    bench.run(20);
    expect([bench.vehicle.mode, bench.critical]).toEqual(['Guided-NoGPS', true]);
    expect(Math.abs(bench.heightM - 10)).toBeLessThan(1);
  });

  it('flags and announces a GPS glitch', () => {
    const bench = hovering();
    bench.vehicle.inject({ gps: { kind: 'jump', offsetNedM: [25, 0, 0] } });
    bench.run(1.5);
    expect(bench.last(common.StatusText).text).toMatch(/GPS Glitch/);
    const report = bench.poll(ardupilotmega.EkfStatusReport);
    expect(report.flags).toBe(831 | 0x8000);
    expect(report.posHorizVariance).toBeGreaterThan(1);
  });

  it.each([
    [0, 'Guided'],
    [2, 'RTL'],
  ])('on a battery failsafe with action %d is critical, and in %s', (BATT_FS_LOW_ACT, mode) => {
    const bench = hovering({ parameters: { BATT_FS_LOW_ACT } });
    bench.vehicle.triggerBatteryFailsafe();
    expect([bench.vehicle.mode, bench.critical]).toEqual([mode, true]);
  });
});
