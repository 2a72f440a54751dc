// Judges the daemon's counters. It is plain arithmetic, so the kernel's thread can afford it.
import type { Health } from '../schema/health.js';
import type { MessageOf } from '../schema/records.js';

/** A missed cycle stays a problem for this long, so that a check each few seconds sees it. */
const RECENT_S = 10;
/** About an hour of record. */
const LOW_DISK_MB = 100;

type Counters = Pick<Health, 'uptime_s' | 'monitor' | 'cycle' | 'links' | 'recorder'>;

function problemsIn({ cycle, links, recorder }: Counters): Health['problems'] {
  const problems: Health['problems'] = [];
  const add = (code: string, message: string) => problems.push({ code, message });

  for (const { role, state } of links) {
    if (role === 'autopilot' && state !== 'receiving')
      add('autopilot_unheard', `no frames from the autopilot: its link is ${state.replaceAll('_', ' ')}`);
  }
  if (cycle.kernel_faults > 0) add('kernel_fault', `internal errors: ${cycle.kernel_faults}; see the log`);
  if ((cycle.last_missed_s ?? Infinity) < RECENT_S)
    add('cycles_missed', `a cycle was missed in the last ${RECENT_S} s: the computer is overloaded`);
  if (recorder.state !== 'recording')
    add('not_recording', `not recording: ${recorder.cause ?? recorder.state}`);
  else if ((recorder.free_mb ?? Infinity) < LOW_DISK_MB)
    add('disk_low', `under ${LOW_DISK_MB} MB free for the record`);
  return problems;
}

export function healthOf(counters: Counters, lastCycle: MessageOf<'/decisions'> | undefined): Health {
  const problems = problemsIn(counters);
  const guard = lastCycle && {
    decision: lastCycle.decision.kind,
    reason: lastCycle.decision.reason,
    holder: lastCycle.holder,
    latch: lastCycle.latch,
    armed: lastCycle.vehicle.armed,
    mode: lastCycle.vehicle.mode,
  };
  return { ok: problems.length === 0, problems, guard: guard ?? null, ...counters };
}
