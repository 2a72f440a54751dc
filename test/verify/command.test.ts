import { spawnSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CHANNELS } from '../../src/record/channels.js';
import { McapWriter } from '../../src/record/mcap-writer.js';
import { loadZstd } from '../../src/record/zstd.js';
import { HOLD, cycle, cycles, scratchDirectory, writeLog } from '../record/flight.js';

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

it('exits with 0 when the property holds, 1 when it is violated and 3 when it cannot tell', async () => {
  const path = await writeLog(cycles(9, { 4: HOLD, 5: { beyond3: 1 } }));
  expect(verify(path)).toMatchObject({ status: 0, stdout: expect.stringMatching(/^BAUD-v1: HOLDS /) });
  expect(verify(path, '--downgrade-threshold', '1')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('cycle 5 at 0.500 s'),
  });
  expect(verify(await writeLog([])).status).toBe(3);
});

it('prints JSON alone with --json, all of it even through a pipe', async () => {
  const path = await writeLog(
    Array.from({ length: 1000 }, (_, index) => cycle(index, { beyond5: 4 })).flat(),
  );
  const { status, stdout, stderr } = verify(path, '--json');
  expect([status, stderr, JSON.parse(stdout).properties['BAUD-v1'].violations.length]).toEqual([1, '', 2000]);
  expect(verify(path).stdout).toContain('and 1980 more');
});

it('refuses a missing, empty or foreign file, or a directory, in one line', () => {
  const directory = scratchDirectory();
  const path = join(directory, 'log.mcap');
  expectRefusal([path], `cannot read ${path}: no such file or directory`);
  writeFileSync(path, '');
  expectRefusal([path], 'it is empty');
  writeFileSync(path, 'some other kind of file');
  expectRefusal([path, '--json'], 'it is not an MCAP file');
  expectRefusal([directory], 'it is a directory');
});

it('refuses a newer format, and says to upgrade', async () => {
  const path = join(scratchDirectory(), 'log.mcap');
  const writer = new McapWriter((bytes) => appendFileSync(path, bytes), CHANNELS, await loadZstd());
  writer.add('/log/opening', 0n, '{"format_version":1000}');
  writer.end();
  expectRefusal([path], 'upgrade baudguard');
});

it('names the flag whose value is wrong', () => {
  expectRefusal(['log.mcap', '--min-outcomes', 'four'], '--min-outcomes must be a whole number, 0 or more');
  expectRefusal(['log.mcap', '--downgrade-threshold', '0'], '--downgrade-threshold must be');
});
