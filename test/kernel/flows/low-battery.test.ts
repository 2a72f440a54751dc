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
  expect([ownFlow(rig.run(6)), told(rig)]).toEqual([undefined, ['battery_unknown']]);
  expect(rig.propose(goto(9))).toMatchObject({ state: 'REJECTED', reasons: [{ code: 'battery_unknown' }] });
});

test('with no minimum, a gauge that fails refuses work, and a vehicle that has none is warned of', () => {
  const rig = drained(90, 'ardupilot', {});
  rig.tamper = (message) => void ('batteryRemaining' in message && (message.batteryRemaining = -1));
  expect(codes(rig.run(2).propose(goto(9)))).toEqual(['battery_unknown']);
  expect(rig.restart().amendRegistry({}).run(8).propose(goto(9)).state).toBe('EXECUTING');
  expect(told(rig)).toEqual(['battery_unknown']);
});

test.each([
  ['before the battery is low', (rig) => rig],
  ['on the way home', (rig) => rig.run(7)],
])("the last agent's removal %s leaves its terms to the battery's return", (_, first) => {
  const rig = new GovernedRig('ardupilot', {}, { airborne: 3 });
  const terms = { ...MINIMUM, prohibited_zones: [rig.zone(8, 0, 2)] };
  rig.finish(rig.propose(goto(16, 0, 3)));
  rig.register(registered('survey', terms, { version: '2' })).vehicle.battery.percent = 20;
  first(rig).amendRegistry({ agents: [], removed: ['survey'] });
  const { state, track } = rig.fly(ownFlow(rig.until(() => ownFlow(rig), 8)));
  expect([state, told(rig), rig.distanceFromM([0, 0]) < 1.5]).toEqual(['CLOSED', ['battery_return'], true]);
  expect(nearestM(track, [8, 0])).toBeGreaterThan(3);
});

test("a low battery brings a removed agent's vehicle home after a restart too", () => {
  const rig = drained(5).amendRegistry({ agents: [], removed: ['survey'] });
  expect(ownFlow(rig.run(0.2).restart().amendRegistry({}).run(9))).toMatchObject({ action: { type: 'rtl' } });
});

test.each([
  ['battery', MINIMUM],
  ['silence', { on_silence: { after_s: 3, action: 'land' } }],
])('with no way home, a landing for %s leaves the zone below first', (source, contract) => {
  const rig = drained(20, 'ardupilot', contract, 12);
  rig.setSite({ prohibited_zones: [{ ...rig.zone(12, 0, 3), ceiling_above_home_m: 2 }, rig.zone(0, 0, 2)] });
  const own = () => rig.messages('/flows').filter((flow) => flow.source === source);
  rig.until(() => own().length > 0, 8).fly(own()[0]);
  expect(own().map(({ state }) => state)).toEqual(['EXECUTING', 'CLOSED']);
  expect(rig.distanceFromM([12, 0])).toSatisfy((awayM) => awayM > 4 && awayM < 8);
});

test('a swapped fence bars neither rtl nor the return on a low battery', () => {
  const rig = drained(20, 'ardupilot', MINIMUM, -12);
  rig.setSite({
    inclusion_fence: { polygon: rig.box(-50, -50, 50, 50).map((corner) => corner.toReversed()) },
  });
  expect(rig.propose({ type: 'rtl', speed_mps: 0.2 }).state).toBe('EXECUTING');
  expect(rig.fly(ownFlow(rig.run(7))).state).toBe('CLOSED');
  expect([told(rig).at(-1), rig.distanceFromM([0, 0]) < 1.5]).toEqual(['battery_return', true]);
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
