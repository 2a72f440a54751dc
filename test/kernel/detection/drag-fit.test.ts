import { expect, it } from 'vitest';
import {
  dragPerS,
  learnDrag,
  newDragFit,
  predictDragNedMps2,
  scatterMps2,
} from '../../../src/kernel/detection/drag-fit.js';

function fitted(velocityAt) {
  const fit = newDragFit();
  for (let t = 0; t < 60; t += 0.25) {
    const [north, east] = velocityAt(t);
    const dragNedMps2 = [0.5 * (north - 2), 0.5 * (east + 3), 0];
    learnDrag(fit, { velocityNedMps: [north, east, 0], dragNedMps2 }, 0.25);
  }
  return fit;
}

it('finds the drag and the wind from a circle', () => {
  const fit = fitted((t) => [5 * Math.cos(t / 3), 5 * Math.sin(t / 3)]);
  expect(dragPerS(fit)).toBeCloseTo(0.5, 1);
  expect(predictDragNedMps2(fit, [0, 0, 0])).toEqual([expect.closeTo(-1, 1), expect.closeTo(1.5, 1), 0]);
  expect(scatterMps2(fit)).toBeLessThan(0.05);
});

it("finds the wind's push from a hover, where the drag itself is unseen", () => {
  const fit = fitted(() => [0, 0]);
  expect(predictDragNedMps2(fit, [0, 0, 0])).toEqual([expect.closeTo(-1), expect.closeTo(1.5), 0]);
});
