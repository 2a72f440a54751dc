import { expect, it } from 'vitest';
import { offsetNedM, placeAt } from '../../../src/geometry/place.js';
import { checkPath } from '../../../src/kernel/limits/airspace.js';
import { stoppingPointNedM } from '../../../src/kernel/limits/stopping.js';
import { contractSchema } from '../../../src/schema/contract.js';

const HOME = { latitudeDeg: 47.4, longitudeDeg: 8.5 };
const at = (northM, eastM) => Object.values(placeAt(HOME, [northM, eastM, 0]));
const corners = (text) => text.split(' ').map((pair) => at(...pair.split(',').map(Number)));
/** Open to the north, with arms 10 m wide. */
const U = corners('100,0 200,0 200,10 110,10 110,40 200,40 200,50 100,50');
const MAST = { name: 'mast', center: at(50, 0), radius_m: 10 };

/** A path is written as `north,east,altitude …`, 10 m up unless it says otherwise. */
function check(limits, path, clearanceM?) {
  const points = path.split(' ').map((point) => {
    const [northM, eastM, altitudeM = 10] = point.split(',').map(Number);
    return [northM, eastM, -altitudeM];
  });
  return checkPath(contractSchema.parse({ role: 'EXECUTOR', ...limits }), HOME, points, clearanceM);
}
const broken = (...args) => check(...args).findings.map(({ rule }) => rule);

it.each([
  ['crosses a circle between two clear ends', '0,0 100,0', true],
  ['passes beside a circle', '0,11 90,11', false],
  ['crosses a circle on its second leg', '0,0 50,-30 50,30', true],
  ['leaves a circle that it starts in', '45,0 0,0', false],
  ['leaves a circle through its middle', '45,0 90,0', true],
  ['leaves a circle and comes back less deep', '49,0 0,0 42,0', true],
  ['climbs where it is, inside a circle', '45,0,5 45,0,20', false],
  ['flies into the mouth of a concave zone', '250,25 115,25', false],
  ['crosses one arm of a concave zone', '150,25 150,-20', true],
  ['cuts a polygon from corner to corner', '90,-10 120,20', true],
  ['leaves one arm by its near side', '150,8 150,25', false],
  ['leaves one arm by its far side', '150,8 150,-20', true],
  ['leaves one arm and clips the other', '150,5 150,42', true],
])('a path that %s: %s is prohibited: %s', (_name, path, isProhibited) => {
  const zones = { prohibited_zones: [MAST, { name: 'yard', polygon: U }] };
  expect(broken(zones, path)).toEqual(isProhibited ? ['prohibited_zones'] : []);
});

it.each([
  ['a circle', { max_distance_from_home_m: 30 }, '45,-30 30,25', '45,-30 32,-5'],
  [
    'a polygon',
    { inclusion_fence: { polygon: corners('-30,-30 30,-30 30,30 -30,30') } },
    '20,42 40,22',
    '20,42 31,31',
  ],
])(
  'lets a vehicle outside %s come nearer, but not pass by and away again',
  (_name, limits, passing, nearing) => {
    expect([broken(limits, passing).length, broken(limits, nearing).length]).toEqual([1, 0]);
  },
);

it('never lets a vehicle return to the fence through a zone', () => {
  const limits = { prohibited_zones: [MAST], max_distance_from_home_m: 30 };
  expect(broken(limits, '80,0 0,0')).toEqual(['prohibited_zones']);
  expect(broken(limits, '0,80 0,50')).toEqual([]);
  expect(broken(limits, '0,80 0,80.5')).toEqual(['max_distance_from_home_m']);
  expect(broken(limits, '0,80 0,-80')).toEqual(['max_distance_from_home_m']);
});

it('does not take a way in and out at the other side for a way back', () => {
  expect(broken({ max_distance_from_home_m: 30 }, '0,80 0,-70')).toEqual(['max_distance_from_home_m']);
  expect(broken({ max_distance_from_home_m: 30 }, '0,80 0,-25')).toEqual([]);
});

it('refuses a leg that leaves a concave fence between two points inside it', () => {
  expect(broken({ inclusion_fence: { polygon: U } }, '190,5 190,45')).toEqual(['inclusion_fence']);
  expect(broken({ inclusion_fence: { polygon: U } }, '190,5 105,5 105,45 190,45')).toEqual([]);
});

it.each([
  ['0,0,0 0,0,40', []],
  ['0,0,-0.2 0,0,3', []],
  ['0,0 0,0,40.1', ['max_altitude_above_home_m']],
  ['0,0 9,0,4.9', ['min_altitude_above_home_m']],
  ['0,0,60 90,0,50', []],
  ['0,0,60 90,0,60', ['max_altitude_above_home_m']],
  ['0,0,60 0,0,30 0,0,50', ['max_altitude_above_home_m']],
  ['0,0,1 90,0,1', ['min_altitude_above_home_m']],
  ['0,0 NaN,0', ['path']],
  ['0,0 0,0,Infinity', ['path']],
])('between 5 m and 40 m, %s breaks %j', (path, rules) => {
  expect(broken({ min_altitude_above_home_m: 5, max_altitude_above_home_m: 40 }, path)).toEqual(rules);
});

it('keeps a clearance from a polygon that no end of the leg is near', () => {
  const zones = { prohibited_zones: [{ name: 'yard', polygon: U }] };
  expect(broken(zones, '0,-1 300,-1')).toEqual([]);
  expect(broken(zones, '0,-1 300,-1', 2)).toEqual(['prohibited_zones']);
  expect(broken(zones, '150,-1 150,-30', 2)).toEqual([]);
});

it('names the rule, the limit, the value and a remedy, and gives the share of each limit', () => {
  const { findings, usage } = check(
    { max_altitude_above_home_m: 40, max_distance_from_home_m: 200 },
    '0,0 30,40,60',
  );
  expect(findings).toMatchObject([{ code: 'limit_exceeded', limit: 40, value: 60 }]);
  expect(findings[0].message).toBe(
    'max_altitude_above_home_m: the path reaches 60, and the limit is 40; fly no higher than 40 m above home',
  );
  expect(usage).toMatchObject({ max_altitude_above_home_m: 1.5, max_distance_from_home_m: 0.25 });
});

it('lays the zones out again when home moves', () => {
  const contract = contractSchema.parse({ role: 'EXECUTOR', prohibited_zones: [MAST] });
  const north = [0, 100].map((northM) => [northM, 0, -10]);
  expect(checkPath(contract, HOME, north).findings).toHaveLength(1);
  expect(checkPath(contract, placeAt(HOME, [0, 30, 0]), north).findings).toEqual([]);
});

it('finds a place from its offset, across the antimeridian too', () => {
  const from = { latitudeDeg: -17, longitudeDeg: 179.9999 };
  const place = placeAt(from, [-300, 400, 0]);
  expect(place.longitudeDeg).toBeLessThan(-179);
  expect(offsetNedM(from, place)).toEqual([expect.closeTo(-300), expect.closeTo(400), 0]);
});

it('allows more room to stop than either autopilot has been measured to need', () => {
  expect(stoppingPointNedM([0, 0, 0], [4, 0, 0])[0]).toBeGreaterThan(6.9);
  expect(stoppingPointNedM([0, 0, 0], [0, -10, 0])[1]).toBeLessThan(-23);
  expect(stoppingPointNedM([0, 0, 0], [0, 0, -3])[2]).toBeLessThan(-4.5);
  expect(stoppingPointNedM([1, 2, 3], [0.1, 0, 0.1])).toEqual([1, 2, 3]);
});

it.each([
  ['passes over it', '0,0,31 100,0,31', false],
  ['passes under it', '0,0,19 100,0,19', false],
  ['passes through it', '0,0,25 100,0,25', true],
  ['climbs into it from below', '50,0,10 50,0,40', true],
  ['sinks into it from just above', '50,0,30.2 50,0,29', true],
  ['climbs past it in time', '0,0,20 50,0,35', false],
  ['climbs past it too late', '30,0,20 50,0,35', true],
  ['leaves it by its ceiling', '50,0,29 50,0,35', false],
  ['goes deeper, from under its ceiling', '50,0,29 50,0,25', true],
])('with a zone from 20 to 30 m, a path that %s (%s) is prohibited: %s', (_name, path, isProhibited) => {
  const zones = { prohibited_zones: [{ ...MAST, floor_above_home_m: 20, ceiling_above_home_m: 30 }] };
  for (const clearanceM of [0, 0.5])
    expect(broken(zones, path, clearanceM)).toHaveLength(Number(isProhibited));
});
