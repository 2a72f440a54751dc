import { expect, it } from 'vitest';
import { moment, score } from '../../../src/wording/figures.js';
import { Ground } from '../../../src/tools/report/ground.js';
import { Peaks } from '../../../src/tools/report/peaks.js';
import { Track } from '../../../src/tools/report/track.js';

const HOUR_OF_CYCLES = 36_000;

it("keeps one cycle's peak and one cycle's dip in an hour", () => {
  const peaks = new Peaks();
  for (let cycle = 0; cycle < HOUR_OF_CYCLES; cycle++) {
    peaks.add(cycle / 10, { 777: 9, 30_001: -4 }[cycle] ?? 1 + Math.sin(cycle));
  }
  const [run, ...others] = peaks.runs(1);
  expect([others, run.length <= 1024]).toEqual([[], true]);
  expect(peaks.highest).toEqual({ timeS: 77.7, value: 9 });
  expect(run).toContainEqual({ timeS: 3000.1, value: -4 });
});

it('draws no line across a silence', () => {
  const peaks = new Peaks();
  for (const timeS of [0, 1, 2, 30, 31]) peaks.add(timeS, 1);
  expect(peaks.runs(3).map(({ length }) => length)).toEqual([3, 2]);
});

it("keeps one sample's jump in an hour's track", () => {
  const track = new Track();
  for (let cycle = 0; cycle < HOUR_OF_CYCLES; cycle++) {
    const northM = cycle === 12_345 ? 500 : 100 * Math.cos(cycle / 200);
    track.add(
      { timeS: cycle / 10, controller: 'agent', trusted: true, heightM: 0 },
      100 * Math.sin(cycle / 200),
      northM,
    );
  }
  expect(track.points.length).toBeLessThan(2100);
  expect(Math.max(...track.points.map(({ northM }) => northM))).toBe(500);
  expect(track.points.at(-1).timeS).toBe(3599.9);
});

it('stays small when control changes with every position, and drops what is not a number', () => {
  const track = new Track();
  for (let cycle = 0; cycle < HOUR_OF_CYCLES; cycle++) {
    track.add(
      { timeS: cycle / 10, controller: cycle % 3 ? 'agent' : 'guard', trusted: true, heightM: 0 },
      cycle,
      cycle % 7 ? 0 : NaN,
    );
  }
  expect(track.points.length).toBeLessThan(2100);
  expect(track.points.every(({ northM }) => northM === 0)).toBe(true);
});

it('measures across the date line the short way', () => {
  const ground = new Ground();
  const moment = { timeS: 0, controller: 'agent', trusted: true, heightM: 0 } as const;
  ground.addPlace(moment, { latitudeDeg: 60, longitudeDeg: 179.9995 });
  ground.addPlace(moment, { latitudeDeg: 60.001, longitudeDeg: -179.9995 });
  const { eastM, northM } = ground.track.points.at(-1);
  expect([eastM, northM]).toEqual([expect.closeTo(55.6, 1), expect.closeTo(111.2, 1)]);
});

it('never rounds a time to 60 seconds, or a score up to the limit', () => {
  expect([moment(119.96, 600), moment(3599.99, 7200), score(2.99)]).toEqual(['2:00.0', '1:00:00.0', '2.9']);
});
