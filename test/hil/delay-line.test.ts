import { expect, test, vi } from 'vitest';
import { DelayLine } from '../../hil/flight/delay-line.js';

test('delivers at once when there is no delay', () => {
  const deliver = vi.fn();
  new DelayLine().carry(deliver);
  expect(deliver).toHaveBeenCalledOnce();
});

test('lets nothing overtake when the delay shrinks', async () => {
  const [line, delivered] = [new DelayLine(), [] as string[]];
  line.delayS = 0.02;
  line.carry(() => delivered.push('first'));
  line.delayS = 0;
  line.carry(() => delivered.push('second'));
  expect(delivered).toEqual([]);
  await expect.poll(() => delivered).toEqual(['first', 'second']);
});
