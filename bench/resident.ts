// The resident memory of a real `baudguard run` and its children, through a long flight in real time.
// Growth is that of their own pages, without those of files.
// Usage: npm run bench:resident -- [MINUTES]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ends } from './relay/ends.js';
import { judge } from './relay/judge.js';
import { judgeMemory, MAX_GUARD_MB, ORDINARY_HZ } from './relay/measure.js';
import { familyOf, residentPartsMb, sum } from './relay/processes.js';
import { startGuard } from './relay/relays.js';
import { slopeOf } from './slope.js';

const READING_S = 10;
/** V8 is still compiling until about then. */
const SETTLED_H = 1 / 3;
/** Half of what the last release grew by. Less is lost in the wavering of an hour's readings. */
const MAX_MB_PER_HOUR = 0.5;

const hours = Number(process.argv[2] ?? 60) / 60;
if (!(hours > SETTLED_H)) throw new Error(`give more than ${60 * SETTLED_H} minutes`);
const folder = mkdtempSync(join(tmpdir(), 'baudguard-bench-'));
const guard = await startGuard(folder);
const { pid, ports } = guard.relay;
const ends = await Ends.open([ports.autopilot]);
try {
  const [own, all]: [[number, number][], [number, number][]] = [[], []];
  const most = { anonymousMb: 0, filesMb: 0 };
  let unpassed = 0;
  for (let reading = 1; reading * READING_S <= hours * 3600; reading++) {
    const { sent, delaysUs } = await ends.stream([ports.agent], ORDINARY_HZ, READING_S);
    const atH = (reading * READING_S) / 3600;
    const { anonymousMb, filesMb } = residentPartsMb(pid);
    const allMb = sum(familyOf(pid).map((each) => residentPartsMb(each).anonymousMb));
    most.anonymousMb = Math.max(most.anonymousMb, anonymousMb);
    most.filesMb = Math.max(most.filesMb, filesMb);
    if (atH >= SETTLED_H) {
      own.push([atH, anonymousMb]);
      all.push([atH, allMb]);
      unpassed += sent - delaysUs.length;
    }
    if ((reading * READING_S) % 60 > 0) continue;
    const sizes = `${anonymousMb.toFixed(1)} MB and ${filesMb.toFixed(1)} of files; with its children ${allMb.toFixed(1)}`;
    console.log(`${(60 * atH).toFixed(0)} min: ${sizes}; ${delaysUs.length} of ${sent} setpoints passed`);
  }
  judgeMemory(guard);
  judge(
    "the guard's peak, had Linux taken no page back, MB",
    most.anonymousMb + most.filesMb,
    'at most',
    MAX_GUARD_MB,
  );
  judge('setpoints that did not pass meanwhile', unpassed, 'at most', 0);
  judge("growth of the guard's process, MB an hour", Math.max(0, slopeOf(own)), 'at most', MAX_MB_PER_HOUR);
  judge('growth of everything, MB an hour', Math.max(0, slopeOf(all)), 'at most', MAX_MB_PER_HOUR);
} finally {
  ends.close();
  await guard.relay.stop();
  rmSync(folder, { recursive: true });
}
