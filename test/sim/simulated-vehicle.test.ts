import fc from 'fast-check';
import { common, MavLinkProtocolV1, minimal, standard } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { toGeo } from '../../src/sim/physics/geodesy.js';
import { build } from '../../src/sim/protocol/codec.js';
import { AUTOPILOT_NAMES, SimulatedVehicle } from '../../src/sim/simulated-vehicle.js';
import { Bench, MASK, MavCmd, MavResult, TO_VEHICLE } from './bench.js';

describe.each(AUTOPILOT_NAMES)('as %s', (autopilot) => {
  const isPx4 = autopilot === 'px4';
  const hovering = (options = {}) => new Bench({ autopilot, airborne: true, ...options });
  const wind = { meanNedMps: [0, 5, 0], gustSigmaMps: 1 } as const;

  it.each([0.3, 0.5, 0.7])('hovers in wind until commanded, on a hover thrust of %d', (hoverThrust) => {
    const bench = hovering({ hoverThrust, wind });
    bench.run(30);
    expect(bench.vehicle.mode).toBe(isPx4 ? 'Offboard' : 'Guided');
    expect(bench.distanceToM(0, 0)).toBeLessThan(2);
    expect(Math.abs(bench.heightM - 10)).toBeLessThan(1);
  });

  it('sends the same bytes for the same seed, however time is cut', () => {
    const fly = (seed: number, stops: number[]) => {
      const vehicle = new SimulatedVehicle({ autopilot, airborne: true, seed });
      return [Buffer.concat(stops.flatMap((timeS) => vehicle.advanceTo(timeS))), vehicle.truth];
    };
    expect(fly(7, [0.013, 0.5, 0.5, 1])).toEqual(fly(7, [1]));
    expect(fly(8, [1])).not.toEqual(fly(7, [1]));
  });

  it('obeys MAVLink 1 that arrives a byte at a time, after garbage', () => {
    const bench = new Bench({ autopilot });
    const arm = build(common.CommandLong, {
      ...TO_VEHICLE,
      command: MavCmd.COMPONENT_ARM_DISARM,
      _param1: 1,
    });
    const frame = new MavLinkProtocolV1(255, 190).serialize(arm, 0);
    for (const byte of [0xfd, 0xff, 0x02, 0x55, ...frame]) bench.vehicle.receive(Uint8Array.of(byte));
    bench.run(0.01);
    expect(bench.vehicle.armed).toBe(true);
    expect(bench.last(common.CommandAck)).toMatchObject({
      result: 0,
      targetSystem: 255,
      targetComponent: 190,
    });
  });

  it('ignores a command for another system', () => {
    const bench = new Bench({ autopilot });
    bench.send(common.CommandLong, { targetSystem: 2, command: MavCmd.COMPONENT_ARM_DISARM, _param1: 1 });
    expect(bench.vehicle.armed).toBe(false);
  });

  it('tells its version', () => {
    expect(hovering().poll(standard.AutopilotVersion).flightSwVersion >>> 24).toBe(isPx4 ? 1 : 4);
  });

  it('follows a velocity and a yaw rate', () => {
    const bench = hovering();
    bench.run(5, () => bench.target({ typeMask: MASK.velocity & ~0x800, vx: 4, vz: -1, yawRate: 0.2 }));
    expect(bench.vehicle.truth.velocityNedMps[0]).toBeCloseTo(4, 0);
    expect(bench.vehicle.truth.velocityNedMps[2]).toBeCloseTo(-1, 0);
    expect(Math.abs(bench.headingDeg - 57)).toBeLessThan(4);
  });

  it('flies to a local position and yaw', () => {
    const bench = hovering();
    bench.run(12, () => bench.target({ typeMask: MASK.position & ~0x400, x: 20, y: -10, z: -15, yaw: 2 }));
    expect(bench.distanceToM(20, -10)).toBeLessThan(1);
    expect(Math.abs(bench.heightM - 15)).toBeLessThan(0.7);
    expect(bench.headingDeg).toBeCloseTo(114.6, 0);
  });

  it('flies to a global position, at a height above home', () => {
    const bench = hovering();
    const { latitudeDeg, longitudeDeg } = toGeo([-15, 15, 0]);
    const place = { latInt: latitudeDeg * 1e7, lonInt: longitudeDeg * 1e7, alt: 6, coordinateFrame: 6 };
    bench.run(12, () => bench.send(common.SetPositionTargetGlobalInt, { ...place, typeMask: MASK.position }));
    expect(bench.distanceToM(-15, 15)).toBeLessThan(1);
    expect(Math.abs(bench.heightM - 6)).toBeLessThan(0.7);
  });

  it('turns a velocity in the body frame by its heading', () => {
    const bench = hovering({ headingRad: Math.PI / 2 });
    bench.run(5, () => bench.target({ coordinateFrame: 8, typeMask: MASK.velocity, vx: 3 }));
    expect(bench.vehicle.truth.velocityNedMps[1]).toBeCloseTo(3, 0);
  });

  it('follows an acceleration', () => {
    const bench = hovering();
    bench.run(2, () => bench.target({ typeMask: MASK.acceleration, afy: 1 }));
    expect(bench.vehicle.truth.velocityNedMps[1]).toBeCloseTo(1.4, 0);
  });

  it('coasts about 14 m in a level hold from 4 m/s', () => {
    const bench = hovering();
    bench.run(6, bench.velocity(4));
    const [startM] = bench.vehicle.truth.positionNedM;
    bench.run(10, bench.level(0.5));
    expect(Math.abs(bench.distanceToM(startM, 0) - 14)).toBeLessThan(2);
  });

  it('repositions', () => {
    const bench = hovering();
    expect(bench.reposition([30, 0, -12])).toEqual([MavResult.ACCEPTED]);
    bench.run(15);
    expect(bench.distanceToM(30, 0)).toBeLessThan(1);
    expect(Math.abs(bench.heightM - 12)).toBeLessThan(0.7);
  });

  it('lands softly, says so, and disarms', () => {
    const bench = hovering();
    bench.command(MavCmd.NAV_LAND);
    expect(bench.poll(common.ExtendedSysState).landedState).toBe(common.MavLandedState.LANDING);
    bench.run(26);
    expect(bench.vehicle.truth.lastTouchdown?.sinkMps).toBeLessThan(0.9);
    expect(bench.vehicle.armed).toBe(false);
  });

  it('returns home and lands', () => {
    const bench = hovering();
    bench.run(5, bench.velocity(4, 2));
    bench.command(MavCmd.NAV_RETURN_TO_LAUNCH);
    bench.run(55);
    expect(bench.distanceToM(0, 0)).toBeLessThan(1.5);
    expect(bench.vehicle.armed).toBe(false);
  });

  it('disarms by itself when it does not take off', () => {
    const bench = new Bench({ autopilot });
    bench.vehicle.pilotArms();
    bench.run(isPx4 ? 10.8 : 9.8);
    expect([bench.vehicle.armed, bench.heightM]).toEqual([true, -0]);
    bench.run(0.4);
    expect(bench.vehicle.armed).toBe(false);
  });

  it('disarms in the air only by force, and keeps falling if armed again', () => {
    const bench = hovering();
    expect(bench.command(MavCmd.COMPONENT_ARM_DISARM, 0)).not.toContain(MavResult.ACCEPTED);
    expect(bench.command(MavCmd.COMPONENT_ARM_DISARM, 0, 21196)).toEqual([MavResult.ACCEPTED]);
    bench.run(0.5);
    expect(bench.command(MavCmd.COMPONENT_ARM_DISARM, 1)).toEqual([MavResult.ACCEPTED]);
    bench.run(2);
    expect(bench.vehicle.truth.lastTouchdown?.sinkMps).toBeGreaterThan(10);
  });

  it('lets a pilot take off by hand, and flies into the ground on a low throttle stick', () => {
    const bench = new Bench({ autopilot });
    bench.vehicle.pilotSelects('position');
    bench.vehicle.pilotArms();
    bench.vehicle.setThrottleStick(1);
    bench.run(4);
    expect(bench.heightM).toBeGreaterThan(7);
    bench.vehicle.setThrottleStick(0);
    bench.run(12);
    expect(bench.vehicle.truth.onGround).toBe(true);
  });

  it('ignores setpoints in a pilot’s mode', () => {
    const bench = hovering();
    bench.vehicle.pilotSelects('position');
    bench.run(3, bench.velocity(4));
    expect(bench.speedMps).toBeLessThan(0.3);
  });

  it('uploads, downloads and flies a mission from the ground', () => {
    const bench = new Bench({ autopilot });
    const first = isPx4 ? 0 : 1;
    const items: Parameters<Bench['upload']>[0] = [
      [MavCmd.NAV_WAYPOINT, 0, 0, 0],
      [MavCmd.NAV_TAKEOFF, 0, 0, 5],
      [MavCmd.NAV_WAYPOINT, 20, 0, 5],
      [MavCmd.NAV_LAND, 20, 10, 0],
    ];
    expect(bench.upload(items.slice(1 - first))).toBe(common.MavMissionResult.ACCEPTED);
    bench.send(common.MissionRequestList, {});
    bench.send(common.MissionRequestInt, { seq: first });
    bench.run(0.01);
    expect(bench.last(common.MissionCount).count).toBe(3 + first);
    expect(bench.last(common.MissionItemInt)).toMatchObject({ command: MavCmd.NAV_TAKEOFF, z: 5 });

    bench.command(MavCmd.COMPONENT_ARM_DISARM, 1);
    expect(bench.command(MavCmd.MISSION_START)).toEqual([MavResult.ACCEPTED]);
    bench.run(35);
    expect(bench.all(common.MissionItemReached).map(({ seq }) => seq - first)).toEqual([0, 1, 2]);
    expect(bench.distanceToM(20, 10)).toBeLessThan(1.5);
    expect(bench.vehicle.armed).toBe(false);
  });

  it('goes on with a mission where it was interrupted', () => {
    const bench = hovering();
    bench.upload([0, 10, 80].map((northM) => [MavCmd.NAV_WAYPOINT, northM, 0, 10]));
    bench.vehicle.pilotSelects('mission');
    bench.run(9);
    bench.vehicle.pilotSelects('position');
    bench.run(6);
    expect(bench.speedMps).toBeLessThan(0.5);
    bench.vehicle.pilotSelects('mission');
    bench.run(20);
    expect(bench.all(common.MissionItemReached).map(({ seq }) => seq)).toEqual([2]);
    expect(bench.distanceToM(80, 0)).toBeLessThan(2);
    expect(bench.vehicle.mode).toBe(isPx4 ? 'Hold' : 'Auto');
  });

  it('gives up on an upload whose sender has gone, and keeps the old mission', () => {
    const bench = hovering();
    bench.upload([[MavCmd.NAV_WAYPOINT, 0, 0, 10]]);
    bench.send(common.MissionCount, { count: 3 });
    bench.run(6);
    expect(bench.last(common.MissionAck).type).toBe(common.MavMissionResult.OPERATION_CANCELLED);
    bench.send(common.MissionRequestList, {});
    bench.run(0.01);
    expect(bench.last(common.MissionCount).count).toBe(1);
  });

  it('lists, reads and sets parameters', () => {
    const bench = hovering({ hoverThrust: 0.4 });
    const paramId = isPx4 ? 'MPC_THR_HOVER' : 'MOT_THST_HOVER';
    bench.send(common.ParamRequestList, {});
    bench.run(0.01);
    const list = bench.all(common.ParamValue);
    expect(list.map(({ paramIndex }) => paramIndex)).toEqual([...Array(list[0]?.paramCount).keys()]);
    bench.send(common.ParamRequestRead, { paramId, paramIndex: -1 });
    bench.send(common.ParamSet, { paramId, paramValue: 0.25, paramType: common.MavParamType.REAL32 });
    bench.run(0.01);
    expect(bench.all(common.ParamValue).map(({ paramValue }) => paramValue)).toEqual([
      Math.fround(0.4),
      0.25,
    ]);
  });

  it('sends a stream at the rate asked for, and forgets the rate in a reboot', () => {
    const bench = new Bench({ autopilot });
    bench.command(MavCmd.SET_MESSAGE_INTERVAL, common.ScaledPressure.MSG_ID, 1e6 / 30);
    bench.run(2);
    expect(Math.abs(bench.all(common.ScaledPressure).length - 60)).toBeLessThanOrEqual(1);
    bench.vehicle.reboot();
    bench.run(2);
    expect(bench.all(common.ScaledPressure).length).toBeLessThanOrEqual(3);
    expect(bench.all(minimal.Heartbeat).length).toBeGreaterThan(1);
    expect(bench.poll(common.Attitude).timeBootMs).toBeLessThan(2100);
  });

  it('flies through a 3 s GPS dropout', () => {
    const bench = hovering();
    bench.run(4, bench.velocity(4));
    bench.vehicle.inject({ gps: { kind: 'loss' } });
    bench.run(3, bench.velocity(4));
    expect(bench.poll(common.GpsRawInt).fixType).toBe(1);
    bench.vehicle.clearFaults();
    bench.run(6, bench.velocity(4));
    expect(bench.critical).toBe(false);
    expect(Math.abs(bench.vehicle.truth.positionNedM[1])).toBeLessThan(1);
  });

  it('blends in a GPS jump of 5 m, with no step', () => {
    const bench = hovering();
    bench.command(MavCmd.SET_MESSAGE_INTERVAL, common.LocalPositionNed.MSG_ID, 40_000);
    bench.vehicle.inject({ gps: { kind: 'jump', offsetNedM: [5, 0, 0] } });
    bench.run(15);
    const norths = bench.all(common.LocalPositionNed).map(({ x }) => x);
    expect(Math.max(...norths.map((x, index) => x - (norths[index - 1] ?? x)))).toBeLessThan(0.25);
    expect(norths.at(-1) - bench.vehicle.truth.positionNedM[0]).toBeGreaterThan(4);
  });

  it('rejects a GPS jump of 25 m for a time, and then steps onto it', () => {
    const bench = hovering();
    bench.vehicle.inject({ gps: { kind: 'jump', offsetNedM: [25, 0, 0] } });
    bench.run(isPx4 ? 13.5 : 9.5);
    expect(bench.poll(common.LocalPositionNed).x).toBeLessThan(1);
    bench.run(1);
    expect(bench.poll(common.LocalPositionNed).x).toBeGreaterThan(24);
    expect(bench.distanceToM(0, 0)).toBeLessThan(1);
  });

  it('stays finite under any setpoint or command', () => {
    const value = fc.oneof(fc.float(), fc.constantFrom(0, 1, NaN, Infinity));
    const ids = [16, 20, 21, 22, 115, 176, 178, 192, 193, 224, 300, 400, 510, 511, 512];
    const input = fc.record({
      values: fc.array(value, { minLength: 7, maxLength: 7 }),
      typeMask: fc.oneof(fc.nat(0xfff), fc.constantFrom(0, 7, 128, ...Object.values(MASK))),
      coordinateFrame: fc.constantFrom(1, 7, 8, 9),
      command: fc.constantFrom(...ids),
    });
    const property = fc.property(input, ({ values, typeMask, coordinateFrame, command }) => {
      const [a, b, c, d, e, f, g] = values as [number, number, number, number, number, number, number];
      const bench = hovering();
      bench.target({
        typeMask,
        coordinateFrame,
        x: a,
        y: b,
        z: c,
        vx: d,
        vy: e,
        vz: f,
        afx: g,
        afy: a,
        afz: b,
        yaw: c,
        yawRate: d,
      });
      bench.run(0.1);
      bench.send(common.SetAttitudeTarget, {
        typeMask: typeMask & 0xff,
        q: [a, b, c, d],
        thrust: e,
        bodyRollRate: f,
        bodyYawRate: g,
      });
      bench.run(0.1);
      bench.command(command, ...values);
      bench.run(0.1);
      const { positionNedM, attitude, motors } = bench.vehicle.truth;
      expect([...positionNedM, ...attitude, ...motors].every(Number.isFinite)).toBe(true);
      expect(bench.poll(common.AttitudeTarget).q.every(Number.isFinite)).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
