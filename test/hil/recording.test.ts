import { expect, it } from 'vitest';
import { flightNames, planFlight } from '../../hil/recording/plan.js';

const descriptions = (seed: number) =>
  flightNames('mixed').map((name) => planFlight(name, 'px4', seed).description);

it('draws the same flights from the same seed, and others from another', () => {
  expect(descriptions(1)).toEqual(descriptions(1));
  expect(descriptions(2).filter((description) => descriptions(1).includes(description))).toEqual([]);
});

it('gives a fault to every flight that is named for one, and to no other', () => {
  for (const name of [...flightNames('mixed'), ...flightNames('spoofs')]) {
    expect(planFlight(name, 'ardupilot', 1).fault !== undefined).toBe(name.startsWith('fault_'));
  }
});
