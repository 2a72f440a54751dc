import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { verifyLog } from '../../src/verify/verify.js';
import { kindsIn, recordOf } from '../verify/flights.js';
import { AUTOPILOTS, command, GPS_LOSS, Rig } from './rig.js';

const FROZEN = { gps: { kind: 'frozen' } };
const LEVEL = { hold: 'level' };

const violations = async (rig, options?) => kindsIn(await verifyLog(await recordOf(rig, options)));

function struck(autopilot, fault, options?) {
  const rig = Rig.cruising(autopilot, options);
  rig.vehicle.inject(fault);
  return rig;
}

describe.each(AUTOPILOTS)('a lost fix under hold: level on %s', (autopilot) => {
  it('is held level, and the agent flies on after a 3 s dropout under BAUD-v1', async () => {
    const rig = struck(autopilot, GPS_LOSS, { config: LEVEL }).run(3);
    rig.vehicle.clearFaults();
    expect([rig.untilDecision('proceed').run(3).mode, rig.cycle.latch]).toEqual(['agent', null]);
    expect(rig.heightM).toBeGreaterThan(29);
    const report = await verifyLog(await recordOf(rig));
    expect(report).toMatchObject({ verdict: 'holds', baud_version: 'BAUD-v1' });
  });
});

describe.each(AUTOPILOTS)('a frozen receiver on %s', (autopilot) => {
  /** Each position of the switch that the guard sent, without repeats. */
  const switchings = (rig) => [
    ...new Set(
      rig.guardCommands().flatMap((message) => {
        if (message instanceof common.ParamSet) return message.paramValue === 0 ? 'off' : 'on';
        return message.command === 218 ? (message._param2 === 2 ? 'off' : 'on') : [];
      }),
    ),
  ];

  it.each([{}, LEVEL])('has no parameter written with %j', (config) => {
    const rig = struck(autopilot, FROZEN, { config }).run(8);
    expect([rig.cycle.latch, rig.heard('autopilot', common.ParamSet)]).toEqual(['fault_persists', []]);
    expect(switchings(rig)).toEqual(autopilot === 'px4' ? [] : ['off']);
  });

  it.each([
    ["an agent's Land", (rig) => rig.send('agent', command(21))],
    ["an operator's Land", (rig) => rig.send('operator', command(21))],
    ["an operator's Land mode", (rig) => rig.send('operator', rig.setMode('land'))],
  ])("makes %s the guard's own descent", async (_name, ask) => {
    const rig = struck(autopilot, FROZEN, { airborne: 8 }).untilDecision('hold').run(2.2);
    ask(rig);
    expect(rig.run(3).mode).not.toBe('land');
    rig.until(() => !rig.vehicle.armed, 30);
    expect(rig.vehicle.truth.lastTouchdown.sinkMps).toBeLessThan(1);
    expect(await violations(rig)).toEqual([]);
  });

  it.each([
    ['under way', (rig) => (rig.send('operator', command(21)), rig.run(1).vehicle.inject(FROZEN))],
    [
      'at the end of their Return',
      (rig) => {
        rig.send('operator', command(20));
        rig
          .until(() => rig.vehicle.truth.velocityNedMps[2] > 0.6 && rig.heightM < 18, 60)
          .falseAlarm('position', 60)
          .vehicle.inject(FROZEN);
      },
    ],
    [
      'after their own brake',
      (rig) => {
        rig.vehicle.inject(FROZEN);
        rig.untilDecision('hold').send('operator', rig.setMode('brake'));
        rig.run(1).send('operator', command(21));
      },
    ],
  ])('flies the Land of an operator who has the vehicle: %s', async (_name, arrange) => {
    const rig = Rig.cruising(autopilot, { airborne: 20 }).run(3);
    arrange(rig);
    const start = rig.until(() => rig.notices('descending').length > 0, 8).vehicle.truth.positionNedM;
    const { sinkMps, sidewaysMps } = rig.until(() => rig.mode === 'land' && rig.heightM < 0.1, 30).vehicle
      .truth.lastTouchdown;
    expect([sinkMps < 1, sidewaysMps < 1.5, rig.distanceFromM(start) < 25]).toEqual([true, true, true]);
    expect(await violations(rig)).toEqual([]);
  });

  it("leaves a Land on the pilot's switch to the pilot", () => {
    const rig = Rig.cruising(autopilot, { airborne: 20 });
    rig.vehicle.pilotSelects('land');
    const sinceS = rig.run(1).nowS;
    rig.vehicle.inject(FROZEN);
    expect([rig.run(6).mode, rig.guardCommands(sinceS)]).toEqual(['land', []]);
  });

  it('is switched off by the latch and on again at disarming, which only that config verifies', async () => {
    const asked = { ...LEVEL, frozen_gps: 'switch_off' };
    const rig = struck(autopilot, FROZEN, { airborne: 5, config: asked }).untilDecision('hold').run(3);
    expect([rig.cycle.latch, switchings(rig)]).toEqual([null, []]);
    expect(switchings(rig.run(1))).toEqual(['off']);
    expect(switchings(rig.until(() => !rig.vehicle.armed).run(3))).toEqual(['off', 'on']);
    const setting = rig
      .heard('operator', common.ParamValue)
      .filter(({ paramId }) => paramId === 'EKF2_GPS_CTRL');
    expect(setting.at(-1)?.paramValue).toBe(setting[0]?.paramValue);
    expect(await violations(rig)).toEqual([]);
    const config = { ...rig.config, frozen_gps: 'keep' };
    expect(await violations(rig, { config })).toEqual(['WIRE-v1 unrecorded_command']);
  });

  it.each([{ frozen_gps: 'keep' }, { monitor: true }])('is left alone with %j', (config) => {
    const rig = struck(autopilot, FROZEN, { config }).run(6);
    expect([rig.cycle.latch, switchings(rig)]).toEqual(['fault_persists', []]);
  });

  it('is left alone under a pilot', () => {
    const rig = struck(autopilot, FROZEN).untilDecision('hold');
    rig.vehicle.pilotSelects('altitude');
    expect(switchings(rig.run(5))).toEqual([]);
  });

  it('is not a receiver that has only jumped', () => {
    const rig = struck(autopilot, { gps: { kind: 'jump', offsetNedM: [0, 25, 0] } }, { config: LEVEL }).run(
      7,
    );
    expect([rig.cycle.latch, switchings(rig)]).toEqual(['fault_persists', []]);
  });
});

describe('a Land that falls', () => {
  /** Latched by a false position. Land then sinks at up to 4 m/s, and the estimator reports none of it. */
  function falling() {
    const parameters = { MPC_LAND_SPEED: 4, MPC_Z_VEL_MAX_DN: 4 };
    const rig = Rig.cruising('px4', { airborne: 14, parameters, config: LEVEL }).falseAlarm('position', 99);
    const alarm = rig.until(() => rig.mode === 'land').tamper;
    rig.tamper = (message) => {
      alarm(message);
      if ('z' in message && 'vz' in message)
        message.vz -= Math.max(0, rig.vehicle.truth.velocityNedMps[2]) + 1;
    };
    return rig.until(() => rig.notices('landing_in_steps').length > 0);
  }

  it('is caught by the level hold again and again, down to the ground, under BAUD-v1', async () => {
    const rig = falling();
    rig.until(() => rig.vehicle.truth.onGround, 60);
    expect(rig.vehicle.truth.lastTouchdown.sinkMps).toBeLessThan(1.2);
    expect(rig.modeRequests().slice(0, 4)).toEqual(['land', 'offboard', 'land', 'offboard']);
    expect(await violations(rig)).toEqual([]);
  });

  it("is the pilot's as soon as the pilot switches", () => {
    const rig = falling().run(0.3);
    rig.vehicle.pilotSelects('position');
    const sinceS = rig.run(0.2).nowS;
    expect([rig.run(3).mode, rig.guardCommands(sinceS)]).toEqual(['pilot', []]);
  });
});
