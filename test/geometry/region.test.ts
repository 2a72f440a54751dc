import fc from 'fast-check';
import { expect, it } from 'vitest';
import { comesWithin, crossings, depthM, forEachEdge, polygon } from '../../src/geometry/region.js';
import { distanceToLegM, turn } from '../../src/geometry/strip.js';

it('answers by its index what a look at every edge would', () => {
  const place = fc.tuple(
    ...[0.13, 0.37].map((offM) => fc.integer({ min: -60, max: 60 }).map((m) => m + offM)),
    fc.constant(0),
  );
  const radii = fc.array(fc.integer({ min: 10, max: 50 }), { minLength: 3, maxLength: 150, size: 'max' });
  fc.assert(
    fc.property(radii, place, place, (radiiM, from, to) => {
      const ringOf = (share) =>
        radiiM.map((radiusM, index) => {
          const angle = (2 * Math.PI * index) / radiiM.length;
          return [share * radiusM * Math.cos(angle), share * radiusM * Math.sin(angle), 0];
        });
      const rings = [ringOf(1), ringOf(0.4)];
      const crosses = (a, b, end) =>
        turn(a, b, from) * turn(a, b, end) < 0 && turn(from, end, a) * turn(from, end, b) < 0;
      let [nearestM, gapM, met, sign] = [Infinity, Infinity, 0, -1];
      forEachEdge(rings, (a, b) => {
        nearestM = Math.min(nearestM, distanceToLegM(from, a, b));
        gapM = Math.min(gapM, nearestM, distanceToLegM(to, a, b), distanceToLegM(a, from, to));
        met += Number(crosses(a, b, to));
        if (crosses(a, b, [313, 771, 0])) sign = -sign;
      });
      expect(depthM(polygon(...rings), 'inside', from)).toBeCloseTo(sign * nearestM, 9);
      expect(crossings(rings, from, to)).toHaveLength(met);
      expect(comesWithin(rings, from, to, 2)).toBe(met > 0 || gapM <= 2);
    }),
    { seed: 16, numRuns: 200 },
  );
});
