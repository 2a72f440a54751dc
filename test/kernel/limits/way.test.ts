import fc from 'fast-check';
import { expect, it } from 'vitest';
import { allow, isSpent } from '../../../src/geometry/effort.js';
import { placeAt } from '../../../src/geometry/place.js';
import { lengthOf, polyline } from '../../../src/geometry/polyline.js';
import { checkPath } from '../../../src/kernel/limits/airspace.js';
import { chartOf, wayHome } from '../../../src/kernel/limits/way.js';
import { contractSchema } from '../../../src/schema/contract.js';

const HOME = { latitudeDeg: 47.4, longitudeDeg: 8.5 };
const at = (northM, eastM) => Object.values(placeAt(HOME, [northM, eastM, 0]));
const corners = (text) => text.split(' ').map((pair) => at(...pair.split(',').map(Number)));
const zone = (text, more = {}) => ({ name: 'zone', polygon: corners(text), ...more });
const WALL = '40,-500 60,-500 60,500 40,500';
const termsOf = (limits) => contractSchema.parse({ role: 'EXECUTOR', ...limits });

/** From 100 m north and 10 m up. */
function way(limits, from = [100, 0, -10]) {
  const targets = wayHome(chartOf(termsOf(limits), HOME), from);
  const path = targets && [from, ...targets];
  const lengthM = path
    ?.slice(1)
    .reduce((sum, to, index) => sum + Math.hypot(...to.map((m, axis) => m - path[index][axis])), 0);
  return path && { path, lengthM, highestM: Math.max(...path.map(([, , downM]) => -downM)) };
}

it('goes over a low wall, and around one that reaches past the maximum altitude', () => {
  const over = (ceiling_above_home_m) =>
    way({ max_altitude_above_home_m: 30, prohibited_zones: [zone(WALL, { ceiling_above_home_m })] });
  expect([over(20).highestM, over(28.5).highestM]).toEqual([23, 10]);
  expect(over(28.5).lengthM).toBeGreaterThan(1000);
});

it('never goes down to pass under a zone, and takes a floor of 0 for the ground', () => {
  const under = (floor_above_home_m, from) =>
    way({ min_altitude_above_home_m: -1e4, prohibited_zones: [zone(WALL, { floor_above_home_m })] }, from);
  for (const floorM of [0, 4, 8])
    expect(new Set(under(floorM).path.map(([, , downM]) => downM))).toEqual(new Set([-10]));
  expect(under(15).path).toHaveLength(2);
  expect(under(0, [100, 0, 5]).lengthM).toBeGreaterThan(1000);
});

const ring = (northM, radiusOf, count = 2000) =>
  Array.from({ length: count }, (_, index) => {
    const angle = (2 * Math.PI * index) / count;
    return at(northM + radiusOf(index) * Math.cos(angle), radiusOf(index) * Math.sin(angle));
  });
const sited = (site) => ({ ...termsOf({}), site: { version: 1, prohibited_zones: [], ...site } });

it('finds a short way around a zone of 2,000 corners, round or ragged, and keeps its margin', () => {
  for (const radiusOf of [() => 25, (index) => 24 + Math.sin(index * index)]) {
    const terms = sited({ prohibited_zones: [{ name: 'lake', polygon: ring(50, radiusOf) }] });
    const path = [[100, 1, -10], ...wayHome(chartOf(terms, HOME), [100, 1, -10])];
    expect(checkPath(terms, HOME, path, 2.9).findings).toEqual([]);
    expect(lengthOf(polyline(path))).toBeLessThan(125);
  }
});

it('checks a long path by a fence of 2,000 corners in few steps, and refuses one that would take too many', () => {
  const terms = sited({ inclusion_fence: { polygon: ring(0, () => 55) } });
  const check = (northOf, steps) => {
    const effort = allow(steps);
    const path = Array.from({ length: 1000 }, (_, index) => [northOf(index), index / 1000, -10]);
    return [...checkPath(terms, HOME, path).findings.map(({ rule }) => rule), isSpent(effort)];
  };
  expect(check((index) => 40 + (index % 2), 3e5)).toEqual([false]);
  expect(check((index) => 57 + (index % 2), 3e5)).toEqual(['inclusion_fence', false]);
  expect(check((index) => 1000 - index / 2, 1.1e6)).toEqual(['path', false]);
});

it('takes the short way around, out of a dead end, and along a bent fence', () => {
  expect(way({ prohibited_zones: [zone('40,-10 60,-10 60,80 40,80')] }).lengthM).toBeLessThan(106);
  expect(
    way({ prohibited_zones: [zone('80,-20 130,-20 130,-10 90,-10 90,10 130,10 130,20 80,20')] }).lengthM,
  ).toBeGreaterThan(170);
  const fence = { polygon: corners('-10,-10 10,-10 10,50 90,50 90,-10 110,-10 110,70 -10,70') };
  expect(way({ inclusion_fence: fence }).path.map(([, eastM]) => Math.round(eastM))).toEqual([0, 53, 53, 0]);
});

it('leaves a zone that it is in by the nearest edge', () => {
  expect(way({ prohibited_zones: [zone('50,-40 105,-40 105,40 50,40')] }).path[1][0]).toBeCloseTo(108);
});

it('finds none past a wall that meets the fence, or into a ring', () => {
  expect(way({ max_distance_from_home_m: 200, prohibited_zones: [zone(WALL)] })).toBeUndefined();
  const ring = zone('-50,-50 50,-50 50,50 -50,50', { holes: [corners('-20,-20 20,-20 20,20 -20,20')] });
  expect(way({ prohibited_zones: [ring] })).toBeUndefined();
  expect(way({ prohibited_zones: [ring] }, [15, 15, -10]).path).toHaveLength(2);
});

it('finds a way that keeps its margin among zones that leave gaps', () => {
  const shape = fc.record({
    radiusM: fc.integer({ min: 2, max: 15 }),
    sides: fc.constantFrom(0, 3, 4, 7, 60),
    turn: fc.integer({ min: 0, max: 6 }),
  });
  fc.assert(
    fc.property(
      fc.array(shape, { minLength: 25, maxLength: 25 }),
      fc.integer({ min: -80, max: 80 }),
      (shapes, eastM) => {
        const prohibited_zones = shapes.map(({ radiusM, sides, turn }, index) => {
          const [north, east] = [
            40 + 40 * Math.floor(index / 5),
            40 * (index % 5) - 80 + 20 * (Math.floor(index / 5) % 2),
          ];
          const corner = (_, side) =>
            at(
              north + radiusM * Math.cos(turn + (side * 2 * Math.PI) / sides),
              east + radiusM * Math.sin(turn + (side * 2 * Math.PI) / sides),
            );
          return sides
            ? { name: 'z', polygon: Array.from({ length: sides }, corner) }
            : { name: 'z', center: at(north, east), radius_m: radiusM };
        });
        const { path, lengthM } = way({ prohibited_zones }, [240, eastM, -10]);
        expect(checkPath(termsOf({ prohibited_zones }), HOME, path, 2.9).findings).toEqual([]);
        expect(lengthM).toBeLessThan(1.25 * Math.hypot(240, eastM));
      },
    ),
    { seed: 16, numRuns: 25 },
  );
});
