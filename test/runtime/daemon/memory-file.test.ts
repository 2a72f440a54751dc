import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { now } from '../../../src/runtime/daemon/computer-clock.js';
import { MemoryFile, readMemory, writeMemory } from '../../../src/runtime/daemon/memory-file.js';
import type { Memory } from '../../../src/schema/host.js';
import { eventually, scratchFolder } from '../links/far-ends.js';

const LONG_S = 1_234_567.123_456_789;
const LONGEST: Memory = {
  autopilot: 'ardupilot',
  system_id: 255,
  autopilot_boot_s: LONG_S,
  killed: false,
  flight: {
    mode: 2 ** 32 - 1,
    holder: 'failsafe',
    agent_has_flown: false,
    resume_mode: 2 ** 32 - 1,
    latch: { cause: 'failsafe_in_setpoint_mode', fallback: 'return', since_boot_s: LONG_S },
  },
};

function fileIn(folder: string) {
  const problems: string[] = [];
  return { problems, file: new MemoryFile(folder, (message) => problems.push(message)) };
}

test('gives the next run the last thing that it was told', async () => {
  const folder = scratchFolder();
  const { file, problems } = fileIn(folder);
  expect(await file.recall()).toBeUndefined();
  file.keep(LONGEST, 0);
  file.keep({ ...LONGEST, flight: null }, 0.1);
  await file.close();
  expect(await fileIn(folder).file.recall()).toMatchObject({ memory: { ...LONGEST, flight: null } });
  expect([problems, statSync(join(folder, 'flight-state.json')).mode & 0o077]).toEqual([[], 0]);
});

test('keeps a state that is longer than a sector, and a short one after it', async () => {
  const folder = scratchFolder();
  const latch = { ...LONGEST.flight!.latch!, cause: 'x'.repeat(1000) };
  for (const memory of [{ ...LONGEST, flight: { ...LONGEST.flight!, latch } }, LONGEST]) {
    const { file } = fileIn(folder);
    file.keep(memory, 0);
    await file.close();
    expect(await fileIn(folder).file.recall()).toMatchObject({ memory });
  }
});

test('syncs a write that came while the disk was still syncing the one before', async () => {
  const folder = scratchFolder();
  const handle = await open(folder);
  await handle.close();
  const synced: boolean[] = [];
  const isKilled = () => JSON.parse(readFileSync(join(folder, 'flight-state.json'), 'utf8')).memory.killed;
  const spy = vi.spyOn(Object.getPrototypeOf(handle), 'datasync').mockImplementation(async () => {
    synced.push(isKilled());
    await eventually(() => expect(isKilled()).toBe(true));
  });
  onTestFinished(() => spy.mockRestore());
  const { file } = fileIn(folder);
  file.keep({ ...LONGEST, flight: null }, 0);
  await eventually(() => expect(synced).toEqual([false]));
  file.keep({ ...LONGEST, flight: null, killed: true }, 0.1);
  await file.close();
  expect(synced).toEqual([false, true]);
});

test.each(['', '{"version":1,"mem', '{"version":2}'])(
  'takes it that a latch may be lost if the file holds %j',
  async (text) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'flight-state.json'), text);
    const { file, problems } = fileIn(folder);
    expect([await file.recall(), problems]).toEqual([
      { kind: 'state_unreadable' },
      [expect.stringContaining('starts latched')],
    ]);
  },
);

test('gives up on a read that never returns', async () => {
  const folder = scratchFolder();
  const pipe = join(folder, 'flight-state.json');
  execFileSync('mkfifo', [pipe]);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { file, problems } = fileIn(folder);
  const recalled = file.recall();
  vi.runAllTimers();
  expect([await recalled, problems]).toEqual([
    { kind: 'state_unreadable' },
    [expect.stringContaining('does not answer')],
  ]);
  // Frees the thread that waits.
  await writeFile(pipe, '');
});

test('says once that it cannot write', async () => {
  const { file, problems } = fileIn(join(scratchFolder(), 'missing'));
  for (const nowS of [0, 10]) file.keep(LONGEST, nowS);
  await file.close();
  expect(problems).toEqual([expect.stringContaining('cannot write')]);
});

test.each([
  ["keeps the date of the last run's memory when Resume amends it", LONG_S, true],
  ["dates a memory of this run's own anew", LONG_S + 10, false],
])('%s', async (_name, bootS, keepsDate) => {
  const folder = scratchFolder();
  const latched = { ...LONGEST, latch: 'guard_stopping' };
  await writeMemory(folder, { version: 1, ...now(), computer_uptime_s: 1, memory: latched });
  const { file, problems } = fileIn(folder);
  await file.recall();
  file.keep({ ...latched, autopilot_boot_s: bootS, latch: null }, 0);
  await file.close();
  const { computer_uptime_s: uptimeS, memory } = await readMemory(folder);
  expect([uptimeS === 1, memory.latch, problems]).toEqual([keepsDate, null, []]);
});
