import { common, minimal } from 'node-mavlink';
import { describe, expect, test } from 'vitest';
import { Bench, MavCmd } from './bench.js';

const RC_RECEIVER = 0x1_0000;
const AUTOPILOTS = [
  {
    autopilot: 'ardupilot',
    modes: { position: 'Loiter', brake: 'Brake', land: 'Land', return: 'RTL', agent: 'Guided' },
    takesS: [0.2, 0.23],
    goesOn: { FS_OPTIONS: 4 },
    switchParameters: { FLTMODE_CH: 5, FLTMODE3: 17, RC16_OPTION: 0, FS_THR_VALUE: 975, RCMAP_THROTTLE: 3 },
  },
  {
    autopilot: 'px4',
    modes: { position: 'Position', brake: 'Hold', land: 'Land', return: 'Return', agent: 'Offboard' },
    takesS: [0.02, 0.05],
    goesOn: { COM_RCL_EXCEPT: 4 },
    switchParameters: { RC_MAP_FLTMODE: 5, COM_FLTMODE4: 11, RC_MAP_OFFB_SW: 0, RC5_MIN: 1000, RC5_REV: 1 },
  },
] as const;

describe.each(AUTOPILOTS)('$autopilot', ({ autopilot, modes, takesS, goesOn, switchParameters }) => {
  function flying(options = {}) {
    const bench = new Bench({ autopilot, airborne: true, radio: true, ...options });
    bench.command(MavCmd.SET_MESSAGE_INTERVAL, common.RcChannels.MSG_ID, 40_000);
    bench.run(1);
    return bench;
  }

  test('echoes a TIMESYNC with its boot time, and answers no echo', () => {
    const bench = flying();
    bench.send(common.TimeSync, { tc1: 0n, ts1: 123n });
    bench.send(common.TimeSync, { tc1: 5n, ts1: 456n });
    bench.run(0.01);
    expect(bench.all(common.TimeSync)).toMatchObject([{ tc1: 1_020_000_000n, ts1: 123n }]);
  });

  test('streams the channels at the rate asked for, and describes the switch', () => {
    const bench = flying();
    expect(bench.all(common.RcChannels).length).toBeCloseTo(25, -0.5);
    expect(bench.last(common.RcChannels)).toMatchObject({ chancount: 16, chan3Raw: 1500 });
    for (const [paramId, value] of Object.entries(switchParameters)) {
      bench.send(common.ParamRequestRead, { paramId, paramIndex: -1 });
      bench.run(0.01);
      const { message, payload } = bench.heard.find((each) => each.message instanceof common.ParamValue)!;
      const { paramType, paramValue } = message as common.ParamValue;
      const bytewise = autopilot === 'px4' && paramType === common.MavParamType.INT32;
      expect(bytewise ? payload.readInt32LE(0) : paramValue).toBe(value);
    }
  });

  test('reports no channels without a receiver, and the pilot still takes over', () => {
    const bench = flying({ radio: false });
    const counts = new Set(bench.all(common.RcChannels).map(({ chancount }) => chancount));
    expect([...counts]).toEqual(autopilot === 'px4' ? [] : [0]);
    bench.vehicle.pilotSelects('position');
    expect(bench.vehicle.lastModeChoice).toMatchObject({ by: 'pilot', mode: modes.position });
  });

  test.each(['position', 'brake', 'land', 'return'] as const)(
    'follows the switch to %s, in its time',
    (position) => {
      const bench = flying();
      const movedS = bench.timeS;
      const before = bench.last(common.RcChannels).chan5Raw;
      bench.vehicle.pilotSelects(position);
      bench.run(0.08);
      expect(bench.last(common.RcChannels).chan5Raw).not.toBe(before);
      bench.run(0.3);
      const { by, mode, atS } = bench.vehicle.lastModeChoice;
      expect([by, mode, bench.vehicle.mode]).toEqual(['pilot', modes[position], modes[position]]);
      expect(atS - movedS).toBeGreaterThanOrEqual(takesS[0] - 1e-6);
      expect(atS - movedS).toBeLessThanOrEqual(takesS[1]);
    },
  );

  test('changes no heartbeat for a switch into the mode in force, but the truth tells', () => {
    const bench = flying();
    bench.command(MavCmd.NAV_LAND);
    expect(bench.vehicle.lastModeChoice).toMatchObject({ by: 'mavlink', sender: { componentId: 191 } });
    const before = bench.poll(minimal.Heartbeat);
    bench.vehicle.pilotSelects('land');
    bench.run(0.5);
    expect(bench.poll(minimal.Heartbeat)).toEqual(before);
    expect(bench.vehicle.lastModeChoice).toMatchObject({ by: 'pilot', mode: 'Land' });
  });

  test('flicks a switch that is already there', () => {
    const bench = flying({ radio: { at: 'position' } });
    expect(bench.vehicle.mode).toBe(modes.agent);
    bench.vehicle.pilotSelects('position');
    bench.run(0.6);
    expect(bench.vehicle.mode).toBe(modes.position);
  });

  test('ignores the mode channel of a receiver in failsafe', () => {
    const bench = flying({ parameters: goesOn });
    const before = bench.last(common.RcChannels).chan5Raw;
    bench.vehicle.loseRadio({ switchTo: 'land' });
    bench.run(2);
    expect(bench.last(common.RcChannels).chan3Raw).toBe(900);
    expect(bench.last(common.RcChannels).chan5Raw).not.toBe(before);
    expect(bench.poll(common.SysStatus).onboardControlSensorsHealth & RC_RECEIVER).toBe(0);
    bench.vehicle.regainRadio();
    bench.run(1);
    expect(bench.poll(common.SysStatus).onboardControlSensorsHealth & RC_RECEIVER).toBe(RC_RECEIVER);
    expect(bench.vehicle.lastModeChoice).toMatchObject({ by: 'autopilot', mode: modes.agent });
  });

  test.each(['silent', { switchTo: 'land' }] as const)('returns when the radio is lost: %j', (loss) => {
    const bench = flying();
    bench.vehicle.loseRadio(loss);
    bench.run(6);
    expect(bench.vehicle.lastModeChoice).toMatchObject({ by: 'failsafe', mode: modes.return });
  });

  test('boots into the mode of the switch, and takes off by stick', () => {
    const bench = flying({ airborne: false });
    expect(bench.vehicle.mode).toBe(modes.position);
    bench.vehicle.pilotArms();
    bench.vehicle.setThrottleStick(1);
    bench.run(4);
    expect(bench.last(common.RcChannels).chan3Raw).toBe(2000);
    expect(bench.heightM).toBeGreaterThan(3);
  });
});
