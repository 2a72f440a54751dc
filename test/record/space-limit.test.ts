import { copyFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FlightLog } from '../../src/record/flight-log.js';
import { SpaceLimit } from '../../src/record/space-limit.js';
import { cycles, HOLD, recordOptions } from './flight.js';

type Kind = 'quiet' | 'hold' | 'analysis';

/** Writes these records, and then keeps the folder to a little more than so many of them. */
async function tidy(kinds: Kind[], files: number, isNew: boolean, prepare?: (directory: string) => void) {
  const options = recordOptions();
  prepare?.(options.directory);
  let path = '';
  for (const kind of kinds) {
    const log = await FlightLog.open({ ...options, analysis: kind === 'analysis' });
    for (const record of cycles(5, kind === 'hold' ? { 3: HOLD } : {})) log.write(record);
    await log.close();
    path = log.path;
  }
  const deleted: number[] = [];
  const limit = new SpaceLimit(options.directory, ((files + 0.5) * statSync(path).size) / 1e6);
  await limit.enforce(path, isNew, (name) => deleted.push(Number(name.slice(7, 13))));
  return { deleted, left: readdirSync(options.directory) };
}

it('deletes the oldest quiet flights, and only as many as it must', async () => {
  expect((await tidy(['hold', 'quiet', 'quiet', 'quiet', 'quiet'], 3, true)).deleted).toEqual([2, 3]);
});

it('deletes a flight with an intervention only when no quiet one is left, not even the open one', async () => {
  const kinds: Kind[] = ['hold', 'hold', 'quiet', 'quiet'];
  expect((await tidy(kinds, 2, true)).deleted).toEqual([3, 1]);
  expect((await tidy(kinds, 2, false)).deleted).toEqual([3]);
});

it('never deletes the open file, or one that a running guard did not write', async () => {
  const { deleted, left } = await tidy(['analysis', 'quiet', 'quiet'], 0, true, (directory) => {
    writeFileSync(join(directory, 'flight-000001.mcap'), 'notes');
    copyFileSync('test/record/formats/version-2.mcap', join(directory, 'kept.mcap'));
    symlinkSync('kept.mcap', join(directory, 'flight-000002.mcap'));
  });
  expect([deleted, left.length]).toEqual([[4], 5]);
});
