import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, it } from 'vitest';
import { withLocalGuard } from '../../../src/tools/demo/local-guard.js';
import { AGENT_ENTRY } from '../../../src/tools/demo/mission.js';
import { realTimeS } from '../../../src/tools/demo/real-time.js';

it("leaves a stall of the computer out of both the vehicle's time and its guard's", async () => {
  const logDir = mkdtempSync(join(inject('runFolder'), 'stall-'));
  await withLocalGuard({ entry: AGENT_ENTRY, logDir, onRecord() {} }, async ({ daemon, clockMs }) => {
    const times = realTimeS(new AbortController().signal, clockMs);
    const read = async () => [(await times.next()).value, daemon.health().uptime_s];
    const before = await read();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    for (const [index, timeS] of (await read()).entries()) expect(timeS - before[index]).toBeLessThan(1);
  });
});
