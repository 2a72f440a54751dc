import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Rig } from '../kernel/rig.js';
import { scratchDirectory } from '../record/flight.js';
import { recordOf } from './flights.js';

const RIG = Rig.cruising('ardupilot').falseAlarm('compass', 0.5).run(8);

function verify(...args: string[]) {
  const options = { encoding: 'utf8', maxBuffer: 1 << 24 } as const;
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['dist/cli/main.js', 'verify', ...args],
    options,
  );
  return { status, stdout, stderr };
}

function expectRefusal(args: string[], cause: string): void {
  const { status, stdout, stderr } = verify(...args);
  expect([status, stdout, stderr.trimEnd().split('\n')]).toEqual([2, '', [expect.stringContaining(cause)]]);
}

it('exits with 0 when the rules held, 1 when one was broken and 3 when it cannot tell', async () => {
  const path = await recordOf(RIG);
  expect(verify(path)).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Verdict: HOLDS\n/) });
  expect(verify(path, '--max-fire-fraction', '.01', '--compat', 'ghost')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/RLB-v1: .*FPB-v1: VIOLATED.*is over 0.01/s),
  });
  expect(verify(await recordOf(RIG, { records: [] })).status).toBe(3);
});

it('prints JSON alone with --json, all of it even through a pipe', async () => {
  const flags = ['--min-outcomes', '0', '--downgrade-threshold', '1', '--max-history', '200'];
  const { status, stdout, stderr } = verify(await recordOf(RIG), '--json', ...flags);
  expect([status, stderr, stdout.length > 1 << 16]).toEqual([1, '', true]);
  expect(JSON.parse(stdout).parameters).toEqual({
    min_outcomes: 0,
    downgrade_threshold: 1,
    max_history: 200,
  });
});

it('refuses a missing file in one line', () => {
  const directory = scratchDirectory();
  const path = join(directory, 'log.mcap');
  expectRefusal([path], `cannot read ${path}: no such file or directory`);
});

it('names the flag whose value is wrong', () => {
  expectRefusal(['log.mcap', '--max-fire-fraction', ''], '--max-fire-fraction must be a number from 0 to 1');
});
