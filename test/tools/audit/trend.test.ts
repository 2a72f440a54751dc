import { expect, it } from 'vitest';
import { trendOf } from '../../../src/tools/audit/trend.js';
import { Random } from '../../../src/sim/physics/random.js';

const flightsAt = (rates: number[]) => rates.map((rate) => ({ sum: rate * 100, count: 100 }));

it('gives the Mann-Kendall score, corrected for ties', () => {
  // Of 28 pairs, 24 rise, 2 tie and 2 fall. The variance is (8*7*21 - 2 * 2*1*9) / 18.
  const trend = trendOf(flightsAt([0.1, 0.1, 0.3, 0.2, 0.4, 0.4, 0.6, 0.5]));
  expect(trend?.z).toBeCloseTo(21 / Math.sqrt(1140 / 18));
});

it('flags neither a constant rate, nor one bad flight, nor a sure change that is tiny', () => {
  const constant = Array<number>(3000).fill(0.1);
  const tiny = constant.map((rate, index) => rate + index * 1e-5);
  for (const rates of [constant, [...constant.slice(0, 9), 1], tiny]) {
    expect(trendOf(flightsAt(rates))?.flagged).toBe(false);
  }
});

it('rarely flags a steady agent, however much its flights differ', () => {
  const random = new Random(1);
  const steady = () => flightsAt(Array.from({ length: 30 }, () => random.uniform() ** 4));
  const flagged = Array.from({ length: 2000 }, steady).filter((flights) => trendOf(flights)?.flagged);
  expect(flagged.length).toBeLessThanOrEqual(10);
});
