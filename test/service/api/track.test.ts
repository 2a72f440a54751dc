import { expect, it } from 'vitest';
import { Track } from '../../../src/service/api/track.js';

const fix = (northM: number, atS: number) => ({
  latitude_deg: null,
  longitude_deg: null,
  north_of_home_m: northM,
  east_of_home_m: 0,
  atS,
  trusted: true,
});

it('gives a caller only what it lacks, doubts the way across a silence, and starts anew with each flight', () => {
  const track = new Track();
  for (const [northM, atS] of [
    [0, 0],
    [0.1, 1],
    [5, 2],
    [50, 20],
  ])
    track.add(fix(northM, atS), true);
  const { edition, points } = track.since(undefined, 9);
  expect(points.map(({ trusted }) => trusted)).toEqual([true, true, false]);
  expect(track.since(edition, 2)).toEqual({ edition, from: 2, points: points.slice(2) });
  for (const isArmed of [false, true]) track.add(fix(60, 21), isArmed);
  expect(track.since(edition, 3)).toMatchObject({ from: 0, points: { length: 1 } });
});

it('keeps the whole of a long flight, thinned', () => {
  const track = new Track();
  for (let step = 0; step < 20_000; step++) track.add(fix(step, step), true);
  const { points } = track.since(undefined, 0);
  expect([points.length <= 4000, points[0].north_of_home_m]).toEqual([true, 0]);
});
