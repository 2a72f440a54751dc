// Each flight is flown twice: by the real guard, and by one with a fault put in. Only the frames differ.
import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { build } from '../../src/sim/protocol/codec.js';
import { describeVerdict } from '../../src/verify/describe.js';
import { verifyLog } from '../../src/verify/verify.js';
import { ARM, AUTOPILOTS, command, KILL, RESUME, Rig, velocity } from '../kernel/rig.js';
import * as bug from './bugs.js';
import { kindsIn, recordOf } from './flights.js';
import { LOST_LAND, STRAY_LAND, SWITCH_TO_BRAKE, TAKE_OFF_BY_STICK } from './pilot-flights.js';

const TAKES_STICKS = {
  px4: { COM_RC_IN_MODE: 1 },
  ardupilot: { MAV_GCS_SYSID: 1, RC_OPTIONS: 32, RC_OVERRIDE_TIME: 3 },
};

async function judge(autopilot, { options, fly }, broken = (kernel) => kernel) {
  const rig = new Rig(autopilot, options);
  rig.kernel = broken(rig.kernel, rig.config);
  fly(rig);
  return verifyLog(await recordOf(rig));
}

const expectSound = (report) => expect(report.verdict, describeVerdict(report)).toBe('holds');

describe.each(AUTOPILOTS)('on %s', (autopilot) => {
  const neverOffSticks = () => bug.corrupting(3, (state) => (state.agentSticksS = 1e6));

  it.each([
    [
      "takes a manual mode for the agent's",
      TAKE_OFF_BY_STICK,
      neverOffSticks,
      'AUTHORITY-v1 takeover_ignored',
    ],
    [
      'misses a switch to the mode in force',
      SWITCH_TO_BRAKE,
      bug.blindToSwitch,
      'AUTHORITY-v1 takeover_ignored',
    ],
    ['believes in a Land for another system', STRAY_LAND, bug.believingInLand, 'WIRE-v1 landing_not_shown'],
    ['believes in a Land that was lost', LOST_LAND, bug.believingInLand, 'WIRE-v1 landing_not_shown'],
  ])('catches a guard that %s, and not the real one', async (_, flight, broken, violation) => {
    expectSound(await judge(autopilot, flight));
    expect(kindsIn(await judge(autopilot, flight, broken()))).toContain(violation);
  });

  it('leaves a manual mode to an agent on the sticks, through a hold and until they lapse', async () => {
    const fly = (rig) => {
      // The simulator has no joystick, so these say that the autopilot takes the agent's.
      const asFloat = (integer) =>
        autopilot === 'px4' ? new Float32Array(Int32Array.of(integer).buffer)[0] : integer;
      rig.run(3);
      for (const [paramId, value] of Object.entries(TAKES_STICKS[autopilot]))
        rig.send(
          'autopilot',
          build(common.ParamValue, { paramId, paramValue: asFloat(value), paramType: 6 }),
        );
      rig.setpoint = build(common.ManualControl, { target: 1, z: 500 });
      rig.run(0.5).send('agent', rig.setMode('pilot'));
      rig.run(1).falseAlarm('compass', 0.6).run(6);
      expect([rig.mode, rig.decision]).toEqual(['pilot', 'proceed']);
      rig.setpoint = undefined;
      rig.run(4);
    };
    expectSound(await judge(autopilot, { options: { airborne: 30 }, fly }));
  });

  it("takes no lost receiver's preset for a pilot's switch", async () => {
    const fly = (rig) => {
      rig.run(3).setpoint = velocity(2);
      rig
        .run(1)
        .falseAlarm('compass', 0.6)
        .until(() => rig.mode === 'brake');
      rig.vehicle.loseRadio({ switchTo: 'brake' });
      rig.run(3);
    };
    expectSound(await judge(autopilot, { options: SWITCH_TO_BRAKE.options, fly }));
  });

  it("takes Kill and Resume to the guard's component for orders", async () => {
    const rig = Rig.onGround(autopilot);
    rig.send('agent', ARM);
    rig.run(1.5).send('operator', Object.assign(command(400), KILL, { targetComponent: 194 }));
    rig.run(2).send('operator', RESUME);
    expect(
      rig
        .run(0.5)
        .messages('/orders')
        .map(({ state }) => state),
    ).toEqual(['pending', 'confirmed', 'confirmed']);
    expectSound(await verifyLog(await recordOf(rig)));
  });

  it('reads a latch that a restart remembered', async () => {
    const rig = new Rig(autopilot, { airborne: 30 }).run(3);
    rig.govern({ type: 'order', operator: 'safety-pilot', order: { command: 'stop' } });
    rig.run(1).restart().run(3);
    expect(rig.cycle.latch).toBe('operator_stop');
    expectSound(await verifyLog(await recordOf(rig)));
  });
});

it("lets no operator's command but Resume answer a switch that bounces", async () => {
  const fly = (rig) => {
    rig.run(3).setpoint = velocity(2);
    rig.run(1).falseAlarm('compass', 0.6);
    rig.until(() => rig.mode === 'brake');
    rig.run(0.3).vehicle.pilotSelects('brake');
    rig.run(0.4).send('operator', command(common.MavCmd.DO_CHANGE_SPEED, [1, 3, -1]));
    rig.vehicle.pilotSelects('position');
    rig.run(0.08).vehicle.pilotSelects('brake');
    rig.run(4);
  };
  const flight = { options: SWITCH_TO_BRAKE.options, fly };
  expectSound(await judge('ardupilot', flight));
  expect(kindsIn(await judge('ardupilot', flight, bug.blindToSwitch()))).toContain(
    'AUTHORITY-v1 takeover_ignored',
  );
});
