import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, it } from 'vitest';
import { now } from '../../../src/runtime/daemon/computer-clock.js';
import { MemoryFile, readMemory, writeMemory } from '../../../src/runtime/daemon/memory-file.js';

const LATCHED = {
  autopilot: 'px4',
  system_id: 1,
  autopilot_boot_s: 151.5,
  killed: false,
  latch: 'guard_stopping',
  flight: { mode: 17, holder: 'agent', agent_has_flown: true, resume_mode: null, latch: null },
};

it.each([
  ["keeps the date of the last run's memory when Resume amends it", 151.5, true],
  ["dates a memory of this run's own anew", 160, false],
])('%s', async (_name, bootS, keepsDate) => {
  const folder = mkdtempSync(join(inject('runFolder'), 'memory-'));
  await writeMemory(folder, { version: 1, ...now(), computer_uptime_s: 1, memory: LATCHED });
  const file = new MemoryFile(folder, (problem) => expect.fail(problem));
  await file.recall();
  file.keep({ ...LATCHED, autopilot_boot_s: bootS, latch: null }, 0);
  await file.close();
  const { computer_uptime_s: uptimeS, memory } = await readMemory(folder);
  expect([uptimeS === 1, memory.latch]).toEqual([keepsDate, null]);
});
