import fc from 'fast-check';
import { expect, it } from 'vitest';
import { leaningInto, pushOf } from '../../src/geometry/lean.js';
import { fromEuler, headingOf } from '../../src/geometry/quaternion.js';

const within = (limit) => fc.double({ min: -limit, max: limit, noNaN: true });

it('leans so that it is pushed as asked, and keeps its heading', () => {
  const property = fc.property(within(8), within(8), within(3), (north, east, headingRad) => {
    const attitude = leaningInto([north, east, 0], headingRad);
    expect(Math.hypot(...attitude)).toBeCloseTo(1, 9);
    expect(headingOf(attitude)).toBeCloseTo(headingRad, 9);
    expect(pushOf(attitude)).toEqual([north, east, 0].map((value) => expect.closeTo(value, 9)));
  });
  fc.assert(property, { seed: 1 });
});

it('is pushed forward with its nose down, and has no push on its side', () => {
  expect(pushOf(fromEuler(0, -Math.PI / 4, 0))[0]).toBeCloseTo(9.807, 3);
  expect(pushOf(fromEuler(1.2, 0, 0))).toBeUndefined();
});
