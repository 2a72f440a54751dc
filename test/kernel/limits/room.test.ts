import fc from 'fast-check';
import { expect, it } from 'vitest';
import { placeAt } from '../../../src/geometry/place.js';
import { checkPath, checkStraight } from '../../../src/kernel/limits/airspace.js';
import { boundariesOf } from '../../../src/kernel/limits/boundaries.js';
import { measureRoom, staysInRoom } from '../../../src/kernel/limits/room.js';
import { contractSchema } from '../../../src/schema/contract.js';

const HOME = { latitudeDeg: 47.4, longitudeDeg: 8.5 };
const at = (northM, eastM) => Object.values(placeAt(HOME, [northM, eastM, 0]));
const termsOf = (limits) => contractSchema.parse({ role: 'EXECUTOR', ...limits });
const MAST = { name: 'mast', center: at(50, 0), radius_m: 10 };

it('gives a leg the same verdict wherever the room was measured', () => {
  const terms = termsOf({
    prohibited_zones: [
      MAST,
      { name: 'barn', polygon: [at(-40, 10), at(-20, 10), at(-30, 40)], ceiling_above_home_m: 15 },
    ],
    inclusion_fence: { polygon: [at(-90, -90), at(90, -90), at(20, -20), at(90, 90), at(-90, 90)] },
    max_distance_from_home_m: 100,
    max_altitude_above_home_m: 30,
  });
  const boundaries = boundariesOf(terms, HOME);
  const within = (max) => fc.integer({ min: -10 * max, max: 10 * max }).map((tenths) => tenths / 10);
  const offset = (maxM) => fc.tuple(within(maxM), within(maxM), within(20));
  const moved = (place, by) => place.map((value, axis) => value + by[axis]);
  const seen = { quick: 0, refused: 0 };
  fc.assert(
    fc.property(offset(110), offset(5), offset(25), (center, drift, leg) => {
      const from = moved(center, drift);
      const to = moved(from, leg);
      measureRoom(boundaries, center);
      const full = checkPath(terms, HOME, [from, to], 1);
      expect(checkStraight(terms, HOME, from, to, 1)).toEqual(full);
      seen.quick += Number(staysInRoom(boundaries, from, to, 1));
      seen.refused += Number(full.findings.some(({ rule }) => !rule.includes('altitude')));
    }),
    { seed: 1, numRuns: 1500 },
  );
  expect(Math.min(seen.quick, seen.refused)).toBeGreaterThan(100);
});

it.each([
  ['ends within the clearance of a zone', [39.5, 0, -10], 'prohibited_zones'],
  ['has a height that is not a number', [5, 0, NaN], 'path'],
  ['has a place that is not a number', [NaN, 0, -10], 'path'],
])('refuses a leg from the middle of the room that %s', (_name, to, rule) => {
  const terms = termsOf({ prohibited_zones: [MAST] });
  measureRoom(boundariesOf(terms, HOME), [0, 0, -10]);
  expect(checkStraight(terms, HOME, [0, 0, -10], to, 1).findings).toMatchObject([{ rule }]);
});

it('keeps no room once home has moved', () => {
  const terms = termsOf({ prohibited_zones: [MAST] });
  measureRoom(boundariesOf(terms, HOME), [0, 0, -10]);
  const { findings } = checkStraight(terms, placeAt(HOME, [30, 0, 0]), [0, 0, -10], [20, 0, -10], 1);
  expect(findings).toMatchObject([{ rule: 'prohibited_zones' }]);
});

it('finds no room beside a zone that cannot be placed', () => {
  const [terms, indoors] = [termsOf({ prohibited_zones: [MAST] }), { latitudeDeg: NaN, longitudeDeg: NaN }];
  measureRoom(boundariesOf(terms, indoors), [0, 0, -2]);
  const { findings } = checkStraight(terms, indoors, [0, 0, -2], [1, 0, -2], 1);
  expect(findings).toMatchObject([{ rule: 'no_global_position' }]);
});
