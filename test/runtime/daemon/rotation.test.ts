import { expect, test } from 'vitest';
import { Rotation } from '../../../src/runtime/daemon/rotation.js';

test('starts a new file for its size only while disarmed', () => {
  const rotation = new Rotation();
  expect(rotation.claim(undefined, false, 0)).toBe(false);
  expect(rotation.claim('size', true, 1)).toBe(false);
  expect(rotation.claim('size', false, 2)).toBe(true);
});

test('starts a new file after a write error at once, even in flight, and then every 5 s', () => {
  const rotation = new Rotation();
  const seconds = Array.from({ length: 12 }, (_, second) => second);
  expect(seconds.filter((second) => rotation.claim('error', true, second * 1e9))).toEqual([0, 5, 10]);
});
