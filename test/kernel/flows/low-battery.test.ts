import { common } from 'node-mavlink';
import { describe, expect, test } from 'vitest';
import { drainRates, newDrain, noteReading } from '../../../src/kernel/flows/drain.js';
import { AUTOPILOTS } from '../rig.js';
import { codes, goto, GovernedRig, nearestM, registered } from './governed.js';

const MINIMUM = { min_battery_percent: 30 };
const ownFlow = (rig) => rig.messages('/flows').findLast(({ source }) => source === 'battery');
const told = (rig) =>
  rig.messages('/notices').flatMap(({ code }) => (code.startsWith('battery') ? code : []));

function drained(percent, autopilot = 'ardupilot', contract = MINIMUM, northM = 4) {
  const rig = new GovernedRig(autopilot, contract, { airborne: 4 });
  rig.finish(rig.propose(goto(northM, 0, 4)));
  rig.vehicle.battery.percent = percent;
  return rig;
}

describe.each(AUTOPILOTS)('on %s', (autopilot) => {
  test('at the minimum the guard flies home around a zone, lands, and tells everyone why', () => {
    const rig = drained(12, autopilot, MINIMUM, 24);
    rig.setSite({ prohibited_zones: [rig.zone(12, 0, 4)] });
    expect(ownFlow(rig.run(4))).toBeUndefined();
    expect(rig.status).toMatchObject({ battery: { percent: 12, minimum_percent: 30, is_low: true } });
    expect(rig.status.way_home.path.length).toBeGreaterThan(2);
    const home = ownFlow(rig.run(3));
    expect(
      ['stop', 'goto'].map((type) => rig.propose(type === 'stop' ? { type } : goto(24, 9)).state),
    ).toEqual(['REJECTED', 'ESCALATED']);
    const { state, track } = rig.fly(home);
    expect([state, rig.vehicle.armed]).toEqual(['CLOSED', false]);
    expect(nearestM(track, [12, 0])).toBeGreaterThan(5);
    expect(rig.distanceFromM([0, 0])).toBeLessThan(1.5);
    for (const link of ['agent', 'operator'])
      expect(rig.heard(link, common.StatusText).map(({ text }) => text)).toContain(
        'baudguard: battery 12%, returning home',
      );
  });
});

test('with no minimum it comes home on what the way needs, and takes no more work', () => {
  const rig = drained(6, 'ardupilot', {}, 20).run(7);
  expect(ownFlow(rig)).toMatchObject({ state: 'EXECUTING', action: { type: 'rtl' } });
  expect(codes(rig.propose(goto(5)))).toEqual(['battery_low']);
});

test.each([
  ['home is out of reach', (rig) => void (rig.vehicle.battery.percent = 1)],
  ['a zone covers home', (rig) => rig.setSite({ prohibited_zones: [rig.zone(0, 0, 5)] })],
  ['the guard holds', (rig) => rig.run(4).falseAlarm('compass', 2)],
])('it lands in place when %s', (_, trouble) => {
  const rig = drained(20, 'ardupilot', MINIMUM, 20);
  trouble(rig);
  expect(rig.until(() => rig.mode === 'land', 10).distanceFromM([20, 0])).toBeLessThan(3);
  expect(told(rig).at(-1)).toBe('battery_landing');
});

test.each([
  ['a pilot', (rig) => rig.vehicle.pilotSelects('position')],
  ["an operator's Stop", (rig) => rig.order('stop')],
  ['a landing', (rig) => rig.propose({ type: 'land' })],
])('over %s it only warns', (_, takeOver) => {
  const rig = drained(20);
  takeOver(rig);
  expect([ownFlow(rig.run(7)), told(rig)]).toEqual([undefined, ['battery_low']]);
});

test('a dip, a reading that has gone stale and an unknown battery move nothing, and the last refuses work', () => {
  const rig = drained(20).run(3);
  rig.vehicle.battery.percent = 50;
  rig.run(2).vehicle.battery.percent = 20;
  rig.run(2).tamper = (message) => ('batteryRemaining' in message ? null : undefined);
  rig.run(7).tamper = (message) => void ('batteryRemaining' in message && (message.batteryRemaining = -1));
  expect([ownFlow(rig.run(6)), told(rig)]).toEqual([undefined, []]);
  expect(rig.propose(goto(9))).toMatchObject({ state: 'REJECTED', reasons: [{ code: 'battery_unknown' }] });
});

test('an operator may lift the minimum for a flow, even once the vehicle has turned for home', () => {
  const rig = drained(90, 'ardupilot', MINIMUM, 30);
  const flow = rig.propose(goto(30, 25, 4));
  rig.vehicle.battery.percent = 25;
  expect(rig.finish(flow).state).toBe('ESCALATED');
  const home = ownFlow(rig.until(() => ownFlow(rig)).run(3));
  expect(rig.finish(rig.rule(flow, 'OVERRIDE')).state).toBe('CLOSED');
  expect([codes(rig.flow(home)), rig.distanceFromM([30, 25]) < 1]).toEqual([['superseded'], true]);
  expect(ownFlow(rig.run(7)).state).toBe('EXECUTING');
});

test("the minimum is that of the agent that flew last, through another's stop and a restart", () => {
  const rig = drained(25, 'ardupilot', { min_battery_percent: 10 });
  const spotter = registered('spotter', { min_battery_percent: 50, allowed_while_another_flies: ['stop'] });
  rig
    .register(registered('survey', { min_battery_percent: 10 }), spotter)
    .finish(rig.propose({ type: 'stop' }, { agent: 'spotter' }));
  expect(ownFlow(rig.run(0.2).restart().amendRegistry({}).run(8))).toBeUndefined();
  rig.vehicle.battery.percent = 9;
  expect(ownFlow(rig.run(7))).toMatchObject({ agent_id: 'survey', state: 'EXECUTING' });
  expect(rig.status.stopped_by).toEqual(['spotter']);
});

test('the drain is measured from steady falls, and not from one jump', () => {
  const rateOf = (percents, thenS = 0) => {
    const drain = newDrain();
    percents.forEach((percent, index) => noteReading(drain, percent, index * 5));
    return drainRates(drain, (percents.length - 1) * 5 + thenS).measured;
  };
  expect(rateOf([90, 89, 88, 87, 86, 20])).toBeCloseTo(0.2);
  expect(rateOf([90, 20])).toBeLessThan(0.1);
  expect(rateOf([90, 85, 80, 75, 70], 200)).toBeLessThan(0.1);
});
