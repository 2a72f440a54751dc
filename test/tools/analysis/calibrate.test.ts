import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { fitProfile } from '../../../src/tools/analysis/calibrate.js';
import { profileText } from '../../../src/tools/analysis/profile-text.js';
import { profileSchema } from '../../../src/schema/profile.js';

function log(
  file,
  worstM,
  { seconds = 500, autopilot = 'px4', interventions = [], advisories = [], noPositionS = 0 } = {},
) {
  const misses = {
    gps_track: { worst: worstM, watchedS: seconds },
    gps_fix: { worst: 0, watchedS: seconds },
  };
  return {
    file,
    analysis: { autopilot, airborne_s: seconds, no_position_s: noPositionS, interventions, advisories },
    misses,
  };
}
const faulty = log('bad', 9, { interventions: [{ channel: 'gps_track', start_s: 40 }] });
const sigmaFrom = (logs, options) => fitProfile(logs, options).profile.sigmas.gps_track;

describe('calibrate', () => {
  it('puts the limit at one and a half times the worst miss, and says what it rests on', () => {
    expect(fitProfile([log('a', 0.8), log('b', 1)])).toEqual({
      profile: { version: 1, autopilot: 'px4', flights: 2, airborne_s: 1000, sigmas: { gps_track: 0.5 } },
      warnings: [],
    });
  });

  it('stays nearer the default on little flight, and keeps it on almost none', () => {
    const { profile, warnings } = fitProfile([log('a', 1, { seconds: 100 })]);
    expect(profile.sigmas.gps_track).toBeGreaterThan(0.7);
    expect(profile.sigmas.gps_track).toBeLessThan(0.9);
    expect(warnings).toEqual([expect.stringContaining('under 15 minutes')]);
    expect(sigmaFrom([log('a', 1, { seconds: 20 })])).toBeUndefined();
  });

  it('never fits below the least sigma, however quiet the flights', () => {
    expect(sigmaFrom([log('a', 0), log('b', 0)])).toBe(0.3);
  });

  it('leaves out a log with an intervention and names it, unless told to keep all', () => {
    const logs = [log('a', 1), log('b', 1), faulty];
    expect(sigmaFrom(logs)).toBe(0.5);
    expect(fitProfile(logs).warnings).toEqual([
      expect.stringMatching(/^bad doesn't look healthy.*gps_track/),
    ]);
    expect(sigmaFrom(logs, { keepAll: true })).toBe(4.5);
  });

  it('leaves out a log with an advisory, or with no position', () => {
    const advised = log('weak', 2, { advisories: [{ channel: 'motor_balance', start_s: 9 }] });
    expect(sigmaFrom([log('a', 1), log('b', 1), advised, log('manual', 2, { noPositionS: 500 })])).toBe(0.5);
  });

  it('keeps the default where a healthy log missed it for a moment', () => {
    expect(sigmaFrom([log('a', 1), log('b', 4)])).toBeUndefined();
  });

  it('warns of a log that is far worse than the others', () => {
    const { warnings } = fitProfile([log('a', 0.6), log('b', 0.6), log('odd', 2.5)]);
    expect(warnings).toEqual([expect.stringMatching(/^odd may not be healthy.*gps_track/)]);
  });

  it('keeps every default, with a warning, when no healthy log is left', () => {
    const { profile, warnings } = fitProfile([faulty]);
    expect(profile).toMatchObject({ flights: 0, sigmas: {} });
    expect(warnings).toHaveLength(2);
  });

  it.each([
    ['no flight in it', [log('bench', 0, { seconds: 0 })]],
    ['different autopilots', [log('a', 1), log('b', 1, { autopilot: 'ardupilot' })]],
  ])('refuses logs with %s', (words, logs) => {
    expect(() => fitProfile(logs)).toThrow(words);
  });

  it.each([500, 5])('writes a profile that reads back the same, from %d s of flight', (seconds) => {
    const { profile } = fitProfile([log('a', 1, { seconds })]);
    expect(profileSchema.parse(parse(profileText(profile)))).toEqual(profile);
  });
});
