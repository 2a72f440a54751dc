// Judges the daemon's counters. It is plain arithmetic, so the kernel's thread can afford it.
import type { Kernel } from '../../kernel/kernel.js';
import type { Health } from '../../schema/health.js';
import type { Advisory, LogRecord, MessageOf } from '../../schema/records.js';

/** A missed cycle stays a problem for this long, so that a check each few seconds sees it. */
const RECENT_S = 10;
/** The kernel repeats its notice every 30 s. */
const SIDE_SETPOINTS_S = 35;
/** About an hour of record. */
const LOW_DISK_MB = 100;
/** Half of what makes it stale. */
const LATE_TELEMETRY_S = 0.5;

type Counters = Pick<Health, 'uptime_s' | 'monitor' | 'cycle' | 'links' | 'recorder'>;

/** What the kernel's health is judged by. */
export class KernelNews {
  lastCycle: MessageOf<'/decisions'> | undefined;
  sideSetpointsS = -Infinity;
  readonly advisories = new Map<string, Advisory>();
  readonly kernel: Pick<Kernel, 'killed' | 'telemetryDelayS'>;

  constructor(kernel: KernelNews['kernel']) {
    this.kernel = kernel;
  }

  take({ topic, message, timeNs }: LogRecord): void {
    if (topic === '/decisions') this.lastCycle = message;
    else if (topic === '/notices' && message.code === 'side_setpoints') this.sideSetpointsS = timeNs / 1e9;
    else if (topic === '/notices' && message.advisory) {
      if (message.code === 'advisory') this.advisories.set(message.advisory.channel, message.advisory);
      else this.advisories.delete(message.advisory.channel);
    }
  }
}

function problemsIn({ uptime_s, cycle, links, recorder }: Counters, news: KernelNews): Health['problems'] {
  const problems: Health['problems'] = [];
  const add = (code: string, message: string) => problems.push({ code, message });

  for (const { role, state } of links) {
    if (role === 'autopilot' && state !== 'receiving')
      add('autopilot_unheard', `no frames from the autopilot: its link is ${state.replaceAll('_', ' ')}`);
  }
  const delayS = news.kernel.telemetryDelayS;
  if (!(delayS <= LATE_TELEMETRY_S))
    add(
      'telemetry_late',
      `telemetry is ${delayS.toFixed(1)} s late: the autopilot's link buffers, or is too slow`,
    );
  if (uptime_s - news.sideSetpointsS < SIDE_SETPOINTS_S)
    add('side_setpoints', 'setpoints reach the autopilot without passing the guard');
  if (cycle.kernel_faults > 0) add('kernel_fault', `internal errors: ${cycle.kernel_faults}; see the log`);
  if ((cycle.last_missed_s ?? Infinity) < RECENT_S)
    add('cycles_missed', `a cycle was missed in the last ${RECENT_S} s: the computer is overloaded`);
  if (recorder.state !== 'recording')
    add('not_recording', `not recording: ${recorder.cause ?? recorder.state}`);
  else if ((recorder.free_mb ?? Infinity) < LOW_DISK_MB)
    add('disk_low', `under ${LOW_DISK_MB} MB free for the record`);
  return problems;
}

export function healthOf(counters: Counters, news: KernelNews, ofServices: Health['problems']): Health {
  const { lastCycle, kernel } = news;
  const problems = [...problemsIn(counters, news), ...ofServices];
  const guard = lastCycle && {
    decision: lastCycle.decision.kind,
    reason: lastCycle.decision.reason,
    holder: lastCycle.holder,
    latch: lastCycle.latch,
    killed: kernel.killed,
    telemetry_delay_s: Math.round(kernel.telemetryDelayS * 1e3) / 1e3,
    armed: lastCycle.vehicle.armed,
    mode: lastCycle.vehicle.mode,
  };
  return {
    ok: problems.length === 0,
    problems,
    advisories: [...news.advisories.values()],
    guard: guard ?? null,
    ...counters,
  };
}
