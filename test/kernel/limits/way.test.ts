import fc from 'fast-check';
import { expect, it } from 'vitest';
import { placeAt } from '../../../src/geometry/place.js';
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

it('goes over a low wall, under a high one, and around one that reaches past the maximum altitude', () => {
  const over = (ceiling_above_home_m) =>
    way({ max_altitude_above_home_m: 30, prohibited_zones: [zone(WALL, { ceiling_above_home_m })] });
  expect([over(20).highestM, over(28.5).highestM]).toEqual([23, 10]);
  expect(over(28.5).lengthM).toBeGreaterThan(1000);
  expect(way({ prohibited_zones: [zone(WALL, { floor_above_home_m: 8 })] }).path.at(-1)).toEqual([0, 0, -5]);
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
