import { afterEach, expect, test, vi } from 'vitest';
import { planJobs } from '../../hil/plan.js';
import { UsageError } from '../../src/schema/usage-error.js';

// Nothing is flown here, so any executable and any file will do.
const selection = { cli: 'package.json', out: 'logs', only: ['gps-loss', 'gps-loss-hover-0.3'] };

function withBinaries(px4: string, arducopter: string) {
  vi.stubEnv('BAUDGUARD_PX4', px4);
  vi.stubEnv('BAUDGUARD_ARDUCOPTER', arducopter);
}

afterEach(() => vi.unstubAllEnvs());

test('names the variable of a missing binary', () => {
  withBinaries(process.execPath, '');
  expect(() => planJobs(selection)).toThrow(UsageError);
  expect(() => planJobs(selection)).toThrow(/^set BAUDGUARD_ARDUCOPTER/);
});

test('refuses a binary that cannot be run', () => {
  withBinaries('hil', process.execPath);
  expect(() => planJobs(selection)).toThrow('BAUDGUARD_PX4: hil is not an executable file');
});

test('needs only the binary of the chosen autopilot', () => {
  withBinaries('', process.execPath);
  expect(planJobs({ ...selection, autopilot: 'ardupilot' })).toMatchObject([{ scenario: 'gps-loss' }]);
});

test('flies a scenario on both autopilots unless it is for one, each as its own instance', () => {
  withBinaries(process.execPath, process.execPath);
  const jobs = planJobs(selection);
  expect(jobs.map(({ autopilot }) => autopilot)).toEqual(['px4', 'ardupilot', 'px4']);
  expect(new Set(jobs.map(({ instance }) => instance)).size).toBe(3);
});

test('refuses a scenario that does not exist', () => {
  expect(() => planJobs({ ...selection, only: ['gps-los'] })).toThrow('no scenario is called gps-los');
});
