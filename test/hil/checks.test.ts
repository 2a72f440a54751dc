import { expect, test } from 'vitest';
import { Checks } from '../../hil/flight/checks.js';

const verdicts = ({ all }: Checks) => all.map(({ passed }) => passed);

test('NaN fails every limit', () => {
  const check = new Checks();
  check.atMost('turn', NaN, 10);
  check.atLeast('speed', NaN, 1);
  expect(verdicts(check)).toEqual([false, false]);
});

test('a limit is judged before the figure is rounded', () => {
  const check = new Checks();
  check.atMost('height', 3.001, 3, 'm');
  check.atMost('height', 3, 3, 'm');
  expect(verdicts(check)).toEqual([false, true]);
});

test('a list equals a value only if it holds that value alone', () => {
  const check = new Checks();
  for (const modes of [['land'], ['land', 'guided'], []]) check.equal('modes', modes, 'land');
  expect(verdicts(check)).toEqual([true, false, false]);
});
