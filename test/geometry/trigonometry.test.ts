import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fromEuler, headingOf, levelAt, rotate, tiltOf } from '../../src/geometry/quaternion.js';
import { atan2, cos, sin } from '../../src/geometry/trigonometry.js';

const between = (min, max) => fc.integer({ min: min * 1e6, max: max * 1e6 }).map((n) => n / 1e6);
const check = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 1000 });

it('agrees with Math to 13 places', () => {
  check(between(-20, 20), between(-20, 20), (a, b) => {
    expect(sin(a)).toBeCloseTo(Math.sin(a), 13);
    expect(cos(a)).toBeCloseTo(Math.cos(a), 13);
    expect(atan2(a, b)).toBeCloseTo(Math.atan2(a, b), 13);
  });
});

it('keeps NaN', () => {
  expect([sin(NaN), cos(Infinity), atan2(NaN, 1), atan2(1, NaN)]).toEqual([NaN, NaN, NaN, NaN]);
});

it('recovers heading and tilt from an attitude', () => {
  check(between(-1, 1), between(-1, 1), between(-3, 3), (roll, pitch, yaw) => {
    const attitude = fromEuler(roll, pitch, yaw);
    expect(headingOf(attitude)).toBeCloseTo(yaw, 10);
    expect(Math.cos(tiltOf(attitude))).toBeCloseTo(rotate(attitude, [0, 0, 1])[2], 10);
    expect(tiltOf(levelAt(yaw))).toBe(0);
  });
});
