import { common, minimal } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { Bench, MASK, MavCmd, MavResult } from './bench.js';

const { ACCEPTED, TEMPORARILY_REJECTED, FAILED, UNSUPPORTED } = MavResult;
const OFFBOARD = [1, 6, 0];
const HOLD = [1, 4, 3];
const CUSTOM = { position: 0x3_0000, offboard: 0x6_0000, land: 0x604_0000 };
const hovering = (options = {}) => new Bench({ autopilot: 'px4', airborne: true, ...options });

describe('simulated PX4', () => {
  it('streams at the rates of an onboard link', () => {
    const bench = new Bench({ autopilot: 'px4' }, { defaultStreams: true });
    bench.run(0.5);
    bench.run(4);
    const kinds = [
      common.Attitude,
      common.Odometry,
      common.EstimatorStatus,
      common.CurrentMode,
      minimal.Heartbeat,
    ];
    expect(kinds.map((kind) => bench.all(kind).length)).toEqual([400, 120, 4, 2, 4]);
  });

  it('lets HEARTBEAT be polled, but not raised', () => {
    const bench = hovering();
    expect(bench.command(MavCmd.SET_MESSAGE_INTERVAL, 0, 100_000)).toEqual([FAILED]);
    expect(bench.poll(minimal.Heartbeat).customMode).toBe(CUSTOM.offboard);
  });

  it('sends CURRENT_MODE at 2 Hz and on a change, whatever rate is asked', () => {
    const bench = hovering();
    bench.command(MavCmd.SET_MESSAGE_INTERVAL, common.CurrentMode.MSG_ID, 50_000);
    bench.run(0.2);
    bench.run(3);
    expect(bench.all(common.CurrentMode)).toHaveLength(6);
    bench.vehicle.pilotSelects('position');
    bench.run(0.06);
    expect(bench.last(common.CurrentMode).intendedCustomMode).toBe(CUSTOM.position);
  });

  it('accepts Offboard without a setpoint, and refuses it in a second acknowledgement', () => {
    const bench = hovering();
    expect(bench.command(MavCmd.DO_SET_MODE, ...HOLD)).toEqual([ACCEPTED, ACCEPTED]);
    expect(bench.command(MavCmd.DO_SET_MODE, ...OFFBOARD)).toEqual([ACCEPTED, TEMPORARILY_REJECTED]);
    bench.level(0.5)();
    bench.run(0.8);
    expect(bench.command(MavCmd.DO_SET_MODE, ...OFFBOARD)).toEqual([ACCEPTED, ACCEPTED]);
  });

  it('takes Offboard while disarmed, but arms only once setpoints flow', () => {
    const bench = new Bench({ autopilot: 'px4' });
    expect(bench.command(MavCmd.DO_SET_MODE, ...OFFBOARD)).toEqual([ACCEPTED, ACCEPTED]);
    expect(bench.command(MavCmd.COMPONENT_ARM_DISARM, 1)).toEqual([TEMPORARILY_REJECTED]);
    bench.run(0.2, bench.velocity(0));
    expect(bench.command(MavCmd.COMPONENT_ARM_DISARM, 1)).toEqual([ACCEPTED]);
    bench.run(2, bench.velocity(0));
    expect(bench.vehicle.landed).toBe(true);
    bench.run(6, () => bench.target({ typeMask: MASK.position, z: -5 }));
    expect(Math.abs(bench.heightM - 5)).toBeLessThan(0.5);
  });

  it('leaves Offboard after a second of silence, and comes back by itself', () => {
    const bench = hovering();
    bench.run(0.1, bench.velocity(1));
    bench.run(0.8);
    expect(bench.vehicle.mode).toBe('Offboard');
    bench.run(2.2);
    expect(bench.last(common.CurrentMode)).toMatchObject({
      customMode: CUSTOM.position,
      intendedCustomMode: CUSTOM.offboard,
    });
    expect(bench.critical).toBe(true);
    bench.run(0.1, bench.velocity(1));
    expect([bench.vehicle.mode, bench.critical]).toEqual(['Offboard', false]);
  });

  it('falls back to the mode that COM_OBL_RC_ACT names', () => {
    const bench = hovering({ parameters: { COM_OBL_RC_ACT: 5 } });
    bench.velocity(0)();
    bench.run(1.2);
    expect(bench.vehicle.mode).toBe('Hold');
  });

  it('loses velocity control 5 s after GPS, and lets an attitude stream take Offboard back', () => {
    const bench = hovering();
    bench.run(1);
    bench.vehicle.inject({ gps: { kind: 'loss' } });
    bench.run(4.8, bench.velocity(2));
    expect(bench.vehicle.mode).toBe('Offboard');
    bench.run(0.5, bench.velocity(2));
    expect(bench.vehicle.mode).toBe('Altitude');
    expect(bench.command(MavCmd.DO_SET_MODE, ...HOLD)).toEqual([ACCEPTED, TEMPORARILY_REJECTED]);
    bench.run(2, bench.level(0.5));
    expect(bench.vehicle.mode).toBe('Offboard');
    const status = bench.poll(common.EstimatorStatus);
    expect([status.flags & 8, status.velRatio, status.posHorizRatio]).toEqual([0, NaN, NaN]);
    expect(bench.poll(common.Odometry).poseCovariance[0]).toBeGreaterThan(1);
  });

  it('descends blindly, reporting Land, when Hold loses its position', () => {
    const bench = hovering();
    bench.command(MavCmd.DO_SET_MODE, ...HOLD);
    bench.vehicle.inject({ gps: { kind: 'loss' } });
    bench.run(8);
    expect(bench.poll(minimal.Heartbeat).customMode).toBe(CUSTOM.land);
    expect([bench.vehicle.mode, bench.critical]).toEqual(['Descend', true]);
    expect(bench.heightM).toBeLessThan(8);
  });

  it('flags a GPS glitch at once, caps the ratio at 2, and counts the reset', () => {
    const bench = hovering();
    bench.run(2);
    const { resetCounter } = bench.poll(common.Odometry);
    expect(bench.poll(common.EstimatorStatus).flags).toBe(831);
    bench.vehicle.inject({ gps: { kind: 'jump', offsetNedM: [25, 0, 0] } });
    bench.run(0.8);
    expect(bench.poll(common.EstimatorStatus)).toMatchObject({ flags: 831 | 1024, posHorizRatio: 2 });
    bench.run(14);
    expect(bench.poll(common.Odometry).resetCounter).toBe(resetCounter + 1);
  });

  it('reads thrust as thrust, and an ignored thrust as none', () => {
    const light = hovering({ hoverThrust: 0.3 });
    light.run(2, light.level(0.5));
    expect(light.heightM).toBeGreaterThan(18);
    const dropped = hovering();
    dropped.run(1, dropped.level(0.5, 7 | 64));
    expect(dropped.heightM).toBeLessThan(6.5);
  });

  it.each([7, 9])('drops a setpoint in frame %d', (coordinateFrame) => {
    const bench = hovering();
    bench.run(2, () => bench.target({ coordinateFrame, typeMask: MASK.velocity, vx: 3 }));
    expect(bench.speedMps).toBeLessThan(0.2);
  });

  it('reads NaN as not controlled', () => {
    const bench = hovering();
    bench.run(6, () => bench.target({ typeMask: 0xdc0, x: NaN, y: NaN, z: -14, vx: 2, vz: NaN }));
    expect(bench.speedMps).toBeCloseTo(2, 0);
    expect(Math.abs(bench.heightM - 14)).toBeLessThan(0.5);
  });

  it.each([
    [NaN, 2.5],
    [494, 6],
  ])('takes off to the altitude %d, resets its yaw on the way, and goes to Hold', (altitudeMslM, heightM) => {
    const bench = new Bench({ autopilot: 'px4' });
    const { resetCounter } = bench.poll(common.Odometry);
    bench.command(MavCmd.NAV_TAKEOFF, 0, 0, 0, NaN, NaN, NaN, altitudeMslM);
    bench.command(MavCmd.COMPONENT_ARM_DISARM, 1);
    bench.run(1);
    expect(bench.poll(common.ExtendedSysState).landedState).toBe(common.MavLandedState.TAKEOFF);
    bench.run(8);
    expect(bench.vehicle.mode).toBe('Hold');
    expect(Math.abs(bench.heightM - heightM)).toBeLessThan(0.4);
    expect(bench.poll(common.Odometry).resetCounter).toBe(resetCounter + 1);
  });

  it('flies on to a reposition when asked for Hold again, and stops for a reposition to NaN', () => {
    const bench = hovering();
    bench.reposition([200, 0, -10]);
    bench.command(MavCmd.DO_SET_MODE, ...HOLD);
    bench.run(5);
    expect(bench.speedMps).toBeGreaterThan(4);
    bench.command(MavCmd.DO_REPOSITION, -1, 1, 0, NaN, NaN, NaN, NaN);
    bench.run(6);
    expect(bench.speedMps).toBeLessThan(0.3);
  });

  it('holds and then returns on a low battery if told to, and lets a pilot take over', () => {
    const bench = hovering({ parameters: { COM_LOW_BAT_ACT: 3 } });
    bench.run(4, bench.velocity(4));
    bench.vehicle.triggerBatteryFailsafe();
    bench.run(1, bench.velocity(4));
    expect([bench.vehicle.mode, bench.critical]).toEqual(['Hold', true]);
    bench.run(5, bench.velocity(4));
    expect(bench.vehicle.mode).toBe('Return');
    bench.vehicle.pilotSelects('position');
    expect([bench.vehicle.mode, bench.critical]).toEqual(['Position', false]);
  });

  it('cannot undo a flight termination, and still reports armed', () => {
    const bench = hovering();
    expect(bench.command(MavCmd.DO_FLIGHTTERMINATION, 1)).toEqual([ACCEPTED]);
    expect(bench.command(MavCmd.DO_SET_MODE, ...HOLD)).toEqual([ACCEPTED, TEMPORARILY_REJECTED]);
    bench.run(6);
    expect(bench.poll(minimal.Heartbeat).systemStatus).toBe(minimal.MavState.FLIGHT_TERMINATION);
    expect([bench.vehicle.armed, bench.vehicle.truth.onGround]).toEqual([true, true]);
  });

  it('does not know the pause command', () => {
    expect(hovering().command(MavCmd.DO_PAUSE_CONTINUE, 0)).toEqual([UNSUPPORTED]);
  });

  it('carries integer parameters bytewise, even where the bytes spell a NaN', () => {
    const bench = hovering();
    const bytes = Uint8Array.of(0x01, 0x00, 0x80, 0xff);
    bench.send(common.ParamSet, { paramId: 'SYS_AUTOSTART', paramType: common.MavParamType.INT32 }, bytes);
    bench.run(0.01);
    expect(bench.vehicle.parameter('SYS_AUTOSTART')).toBe(0xff800001 | 0);
    const answer = bench.heard.find(({ message }) => message instanceof common.ParamValue);
    expect(answer?.payload.readUInt32LE(0)).toBe(0xff800001);
  });

  it('sends texts only where a ground station beats', () => {
    const bench = hovering();
    bench.vehicle.triggerBatteryFailsafe();
    bench.send(minimal.Heartbeat, { type: minimal.MavType.GCS });
    bench.vehicle.triggerBatteryFailsafe();
    bench.run(0.1);
    expect(bench.all(common.StatusText)).toHaveLength(1);
  });
});
