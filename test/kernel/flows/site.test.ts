import { common } from 'node-mavlink';
import { describe, expect, test } from 'vitest';
import { BoundRig } from '../contracts/bound.js';
import { AUTOPILOTS, command, position, velocity } from '../rig.js';
import { codes, goto, GovernedRig, nearestM, registered } from './governed.js';

const mastAt = (rig, northM, more = {}) =>
  rig.setSite({ prohibited_zones: [{ ...rig.zone(northM, 0, 4), ...more }] });

test("the site binds every agent, and an override of a contract's fence does not lift the site's", () => {
  const rig = new GovernedRig('ardupilot');
  const fence = (radius_m) => ({ center: rig.zone(0, 0, 0).center, radius_m });
  mastAt(rig.register(registered('survey'), registered('other', { inclusion_fence: fence(10) })), 20);
  for (const agent of ['survey', 'other'])
    expect(codes(rig.propose(goto(40), { agent }))).toContain('prohibited_zone');
  const flow = rig.propose(goto(-40), { agent: 'other' });
  rig.setSite({ inclusion_fence: fence(30) });
  expect(rig.rule(flow, 'OVERRIDE')).toMatchObject({ state: 'REJECTED', reasons: [{ limit: 'site 2' }] });
  expect(rig.messages('/contracts').at(-1).site.version).toBe(2);
});

test('a link with no contract keeps to the site, and may still set the vehicle up', () => {
  const rig = mastAt(new GovernedRig('px4').register(), 25);
  rig.setpoint = velocity(4);
  expect(rig.run(12).vehicle.truth.positionNedM[0]).toSatisfy((northM) => northM > 8 && northM < 21);
  const grounded = mastAt(new GovernedRig('px4', {}, { airborne: undefined }), 25);
  expect(grounded.send('agent', command(241))).toBe(true);
});

test('a new site leaves alone a path that keeps to it, and stops one that does not', () => {
  const rig = new GovernedRig('ardupilot');
  const flow = rig.propose(goto(55));
  expect(mastAt(rig.run(2), -20).flow(flow).state).toBe('EXECUTING');
  expect(mastAt(rig.run(1), 35).flow(flow)).toMatchObject({
    state: 'ABORTED',
    reasons: [{ code: 'prohibited_zone' }],
  });
  expect(rig.run(6).distanceFromM([0, 0])).toBeLessThan(25);
});

test('a zone with a ceiling may be flown over, but not landed in', () => {
  const rig = mastAt(new GovernedRig('ardupilot'), 6, { ceiling_above_home_m: 7 });
  expect(rig.finish(rig.propose(goto(6))).state).toBe('CLOSED');
  expect([goto(6, 0, 5), { type: 'land' }].map((action) => codes(rig.propose(action)))).toEqual([
    ['prohibited_zone'],
    ['prohibited_zone'],
  ]);
});

test('a swapped zone is named and bars work, and a far one is only named', () => {
  const rig = new GovernedRig('ardupilot');
  rig.setSite({ prohibited_zones: [{ ...rig.zone(90_000, 0, 5), name: 'airport' }] });
  expect(rig.notices('area_far')).toMatchObject([{ message: expect.stringMatching(/"airport".* 90 km/) }]);
  expect(rig.propose(goto(2)).state).toBe('EXECUTING');
  const swapped = {
    name: 'playground',
    polygon: rig.box(10, -5, 20, 5).map((corner) => corner.toReversed()),
  };
  rig.register(registered('survey', { prohibited_zones: [swapped] }, { version: '2' }));
  expect(rig.heard('operator', common.StatusText).at(-1).text).toBe('baudguard: swapped zone "playground"');
  expect(rig.propose(goto(30)).reasons).toMatchObject([
    { code: 'area_misplaced', message: expect.stringContaining('playground') },
  ]);
  expect(rig.propose({ type: 'land' }).state).toBe('EXECUTING');
});

describe.each(AUTOPILOTS)('on %s', (autopilot) => {
  test("a link's Return that would break a limit is flown by the guard, whatever the link streams meanwhile", () => {
    const rig = new BoundRig(autopilot, { max_altitude_above_home_m: 6 }, { airborne: 3 });
    rig.finish(rig.propose(goto(20, 0, 3), { agent: 'agent' }));
    expect(mastAt(rig, 10).verdictOn(command(20))).toBe('guard_flies_it_home');
    expect(rig.heard('agent', common.CommandAck).at(-1)).toMatchObject({ command: 20, result: 0 });
    rig.setpoint = velocity(1);
    const { state, track } = rig.fly(rig.openFlows[0]);
    expect([state, rig.distanceFromM([0, 0]) < 1.5]).toEqual(['CLOSED', true]);
    expect(nearestM(track, [10, 0])).toBeGreaterThan(5);
    expect(Math.min(...track.map(([, , downM]) => downM))).toBeGreaterThan(-4);
  });

  test('indoors, proposals and setpoints are held to areas from the origin, and to none on the globe', () => {
    const room = {
      polygon_from_origin_m: [
        [-6, -6],
        [9, -6],
        [9, 6],
        [-6, 6],
      ],
    };
    const rig = new BoundRig(autopilot, {}, { airborne: undefined });
    const outdoorZone = rig.zone(50, 0, 1);
    rig.tamper = (message) =>
      'relativeAlt' in message || 'approachX' in message || 'fixType' in message ? null : undefined;
    rig.restart().bind({
      inclusion_fence: room,
      prohibited_zones: [{ name: 'pillar', center_from_origin_m: [0, 3], radius_m: 1 }],
    });
    const propose = (action) => rig.propose(action, { agent: 'agent' });
    expect(rig.run(4).finish(propose({ type: 'takeoff', altitude_above_home_m: 2 })).state).toBe('CLOSED');
    // PX4 would refuse Hold.
    expect([rig.run(3).mode, rig.speedMps < 0.2]).toEqual(['agent', true]);
    expect([goto(0, 5, 2), goto(12, 0, 2)].map((action) => propose(action).reasons[0].rule)).toEqual([
      'prohibited_zones',
      'inclusion_fence',
    ]);
    expect(rig.verdictOn(position(0, 3, -2))).toBe('prohibited_zones');
    rig.setpoint = velocity(1.5);
    expect(rig.run(10).vehicle.truth.positionNedM[0]).toSatisfy((northM) => northM > 4 && northM < 9);
    expect(rig.setSite({ prohibited_zones: [outdoorZone] }).verdictOn(velocity(-1))).toBe(
      'no_global_position',
    );
  });
});

test("indoors on PX4, which has no Hold there, an operator's Stop keeps the vehicle in its place", () => {
  const rig = new GovernedRig('px4', {}, { airborne: undefined });
  rig.tamper = (message) =>
    'relativeAlt' in message || 'approachX' in message || 'fixType' in message ? null : undefined;
  rig.restart().amendRegistry({}).run(4);
  rig.finish(rig.propose({ type: 'takeoff', altitude_above_home_m: 2 }));
  rig.propose(goto(20, 0, 2, { speed_mps: 2 }));
  rig.run(3).order('stop');
  expect(rig.run(3).status.orders).toMatchObject([{ state: 'confirmed' }]);
  const [northM, eastM] = rig.vehicle.truth.positionNedM;
  expect([rig.run(5).mode, rig.heightM > 1.5, rig.distanceFromM([northM, eastM]) < 0.5]).toEqual([
    'agent',
    true,
    true,
  ]);
  rig.order('resume');
  expect(rig.run(0.5).propose(goto(0, 0, 2)).state).toBe('EXECUTING');
});

test('the fallback rtl lands where the straight way home would cross the site', () => {
  const rig = new GovernedRig('ardupilot', {}, { config: { fallback: 'rtl' } });
  rig.finish(rig.propose(goto(20)));
  mastAt(rig, 10).run(0.2).falseAlarm('compass', 20);
  expect(rig.until(() => ['land', 'return'].includes(rig.mode)).mode).toBe('land');
});

describe('several agents', () => {
  function stopped() {
    const rig = new GovernedRig('ardupilot');
    const spotter = registered('spotter', {
      allowed_actions: ['stop'],
      allowed_while_another_flies: ['stop'],
    });
    rig.register(registered('survey'), registered('agent'), spotter).propose(goto(50));
    rig.run(2).propose({ type: 'stop' }, { agent: 'spotter' });
    return rig;
  }

  test("a stop bars the others until its own agent's release", () => {
    const rig = stopped().run(5);
    expect([goto(50), { type: 'release' }].map((action) => rig.propose(action).reasons[0].rule)).toEqual([
      'stopped_by',
      'stopped_by',
    ]);
    expect(rig.send('agent', velocity(1))).toBe(false);
    expect(rig.propose({ type: 'release' }, { agent: 'spotter' }).state).toBe('CLOSED');
    expect(rig.propose(goto(50)).state).toBe('EXECUTING');
  });

  test('a stop bars the others also on the ground and over a look, unless its agent has the vehicle', () => {
    const barsAfter = (airborne, ...flights) => {
      const rig = new GovernedRig('ardupilot', {}, { airborne });
      rig.register(registered('survey'), registered('spotter', { allowed_while_another_flies: ['stop'] }));
      for (const [agent, action] of [...flights, ['spotter', { type: 'stop' }]])
        rig.finish(rig.propose(action, { agent }));
      return rig.status.stopped_by.length > 0;
    };
    const [hop, look] = [
      ['spotter', goto(1)],
      ['survey', { type: 'look', heading_deg: 20 }],
    ];
    expect([barsAfter(undefined), barsAfter(10, look), barsAfter(10, hop, look), barsAfter(10, hop)]).toEqual(
      [true, true, true, false],
    );
  });

  test('a return passes a stop at once, and Resume ends it', () => {
    const rig = stopped();
    expect(rig.propose({ type: 'rtl' }).state).toBe('EXECUTING');
    expect(codes(rig.propose(goto(50)))).toEqual(['vehicle_busy']);
    expect(rig.order('resume').state).toBe('confirmed');
    expect(rig.propose(goto(50)).state).toBe('EXECUTING');
  });

  test("a removed agent's link moves nothing, though it was the last and is listed as having no contract", () => {
    const rig = new BoundRig('ardupilot');
    rig.setpoint = velocity(2);
    rig.run(3).amendRegistry({ agents: [], removed: ['agent'] });
    expect(rig.send('agent', velocity(2))).toBe(false);
    expect(rig.run(3).speedMps).toBeLessThan(0.3);
  });
});
