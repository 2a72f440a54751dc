// Whether memory stays flat over a long flight: the kernel and the recorder's thread, under a contract, on
// virtual time. The simulator is in the same process, so the level is not the daemon's; `npm run bench` has that.
// Usage: npm run bench:memory -- [HOURS]
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { readContractFile } from '../src/runtime/daemon/contract-file.js';
import { applyHeapSettings } from '../src/runtime/daemon/heap-settings.js';
import { Recorder } from '../src/record/recorder.js';
import { configSchema } from '../src/schema/config.js';
import { SimulatedVehicle } from '../src/sim/simulated-vehicle.js';
import { ClosedLoop } from '../src/tools/closed-loop/closed-loop.js';
import { circlingSetpoint } from './relay/wire.js';

const STEP_MS = 50;
const FIRST_READING_MIN = 10;
const MAX_GROWTH_MB = 10;
const MAX_QUEUED_RECORDS = 1000;

applyHeapSettings();
const minutes = 60 * Number(process.argv[2] ?? 10);
const directory = mkdtempSync(join(tmpdir(), 'baudguard-bench-'));
const config = configSchema.parse({});
const loop = new ClosedLoop({
  vehicle: new SimulatedVehicle({ autopilot: 'px4', airborne: 30 }),
  config,
  links: [{ id: 'survey', role: 'agent' }],
  onRecord: (record) => recorder.write(record),
});
const { privateKey: key } = generateKeyPairSync('ed25519');
const snapshot = loop.kernel.snapshot();
const recorder: Recorder = await Recorder.open({
  directory,
  config,
  links: loop.links,
  snapshot,
  key,
  onProblem: console.error,
});
applyHeapSettings();

async function flyMinute(minute: number): Promise<void> {
  for (let ms = minute * 60_000; ms < (minute + 1) * 60_000; ms += STEP_MS) {
    loop.advanceTo(ms / 1e3);
    loop.give({ type: 'frame', link: 'survey', bytes: circlingSetpoint(ms / 1e3) });
    loop.tick();
    if (ms % 1000 === 0) await nextTurn();
    while (recorder.health().queued_records > MAX_QUEUED_RECORDS) await sleep(1);
  }
}

try {
  const standing = { mission_context_hash: '', tokens: null, suspension: null, revision: 0 };
  const agents = (await readContractFile('config/contracts/survey.yaml')).map((entry) => ({
    ...entry,
    ...standing,
  }));
  loop.give({ type: 'registry', run_id: 'bench', agents });
  const readingsMb: number[] = [];
  for (let minute = 1; minute <= minutes; minute++) {
    await flyMinute(minute - 1);
    if (minute % (minute < 60 ? FIRST_READING_MIN : 60) !== 0) continue;
    readingsMb.push(process.memoryUsage.rss() / 1e6);
    const { guard, flying_agent: flying } = loop.kernel.status(minute * 60e9);
    console.log(
      `${minute} min: ${readingsMb.at(-1)?.toFixed(0) ?? ''} MB; ${guard.decision}, flown by ${flying ?? 'nobody'}`,
    );
  }
  process.exitCode = Math.max(...readingsMb) - (readingsMb[0] ?? 0) <= MAX_GROWTH_MB ? 0 : 1;
} finally {
  await recorder.close();
  rmSync(directory, { recursive: true });
}
