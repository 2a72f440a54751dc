// The default sigmas against real vehicles, and against real firmware with faults.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { analyzeFile } from '../../../src/tools/analysis/analyze.js';

const corpus = process.env.BAUDGUARD_CORPUS;
const found = async (...path) => (await analyzeFile(join(corpus, ...path))).interventions;

describe.skipIf(!corpus)('the default config', () => {
  it.each([
    'px4-mission-rtl.ulg',
    'px4-mission-ekf-switch.ulg',
    'px4-offboard-vision-a.ulg',
    'px4-offboard-vision-b.ulg',
    'px4-position-low.ulg',
    'copyleft/copter41-survey-a.tlog',
    'copyleft/copter41-survey-b.tlog',
    'copyleft/copter32-loiter.bin',
  ])('lets the healthy %s fly', async (file) => {
    expect(await found('real-logs', file)).toEqual([]);
  });

  it('lets a vehicle fly at 20 m/s, and steps in when it falls', async () => {
    const [first] = await found('real-logs', 'px4-fast-flight-then-fall.ulg');
    expect(first.start_s).toBeGreaterThan(66);
    expect(first.start_s).toBeLessThan(72);
  });

  it('calls a flight by hand with no position no fault', async () => {
    const analysis = await analyzeFile(join(corpus, 'real-logs', 'px4-estimate-runaway.ulg'));
    expect(analysis).toMatchObject({ interventions: [], no_position_s: analysis.airborne_s });
  });

  it.each([
    ['dronekit-43a825c4.tlog.gz', 'takes off just after an invalid estimate'],
    ['Arrow-air-31b4e5a1.bin.gz', 'has a barometer in its own downwash'],
    ['Arrow-air-695e7e40.bin.gz', 'lands on steel'],
    ['Devmangrani-7852f1fb.tlog.gz', 'is heard over a radio that loses frames'],
  ])('lets %s fly, which %s', async (file) => {
    expect(await found('fleet-logs', file)).toEqual([]);
  });

  it.each([
    ['Mercy2Green-dacae963.ulg.gz', 10.1],
    ['squilter-74f7fcaa.log.gz', 91.7],
  ])('steps in when %s stops following its attitude target', async (file, atS) => {
    const [first] = await found('fleet-logs', file);
    expect(first).toMatchObject({ channel: 'attitude_tracking', start_s: expect.closeTo(atS, 0) });
  });

  it.each(['px4', 'ardupilot'])('catches every jump of GPS on %s before it is 2 m off', async (autopilot) => {
    const manifest = JSON.parse(readFileSync(join(corpus, 'flights', autopilot, 'manifest.json'), 'utf8'));
    const jumps = manifest.filter(({ scenario }) => scenario.startsWith('gps_jump'));
    expect(jumps).not.toEqual([]);
    for (const { file, onset_s, error_exceeds_2m_s } of jumps) {
      const [first] = await found('flights', autopilot, file);
      expect(first.start_s).toBeGreaterThanOrEqual(onset_s);
      expect(first.start_s).toBeLessThanOrEqual(error_exceeds_2m_s);
    }
  });
});
