// The guard's health as a few lines for a terminal.
import { WAYS_TO_END_A_KILL, WAYS_TO_END_A_LATCH } from '../../kernel/supervisor/view.js';
import type { Health, LinkHealth } from '../../schema/health.js';

const inWords = (code: string) => code.replaceAll('_', ' ');

function duration(seconds: number): string {
  if (seconds < 100) return `${seconds.toFixed(1)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function describeGuard({ guard }: Health): string {
  if (!guard) return 'no cycle has run';
  const vehicle =
    guard.mode === null ? 'no vehicle' : `${guard.armed ? 'armed' : 'disarmed'} in ${guard.mode}`;
  const holder = guard.holder === 'nobody' ? '' : `, the ${guard.holder} has it`;
  return `${inWords(guard.decision)} (${inWords(guard.reason)}); ${vehicle}${holder}`;
}

function latchRows({ guard }: Health): string[][] {
  if (guard?.killed) return [['latch', `agents are barred after a Kill; ${WAYS_TO_END_A_KILL}`]];
  return guard?.latch
    ? [['latch', `agents are barred, ${inWords(guard.latch)}; ${WAYS_TO_END_A_LATCH}`]]
    : [];
}

function describeLink(link: LinkHealth): string {
  const heard = link.last_heard_s === null ? 'never heard' : `heard ${duration(link.last_heard_s)} ago`;
  const troubles = [
    [link.garbage_bytes, 'bytes of garbage'],
    [link.ignored_frames, 'ignored'],
    [link.dropped_frames, 'not sent'],
  ].flatMap(([count, what]) => (count ? `, ${count} ${what}` : []));
  return `${inWords(link.state)}, ${heard}; ${link.frames} frames${troubles.join('')}`;
}

export function describeHealth(health: Health): string {
  const { cycle, recorder, problems } = health;
  const free = recorder.free_mb === null ? '' : `, ${recorder.free_mb} MB free`;
  const rows = [
    ['guard', describeGuard(health)],
    ...latchRows(health),
    [
      'cycles',
      `${cycle.total} at ${cycle.hz} Hz; ${cycle.missed} missed, ${cycle.late} late, at worst by ${cycle.worst_lateness_ms} ms`,
    ],
    [
      'record',
      `${recorder.state} ${recorder.path}; ${recorder.gaps} gaps, ${recorder.records_lost} records lost${free}`,
    ],
    ...health.links.map((link) => [link.id, describeLink(link)]),
  ];
  const width = Math.max(...rows.map(([name = '']) => name.length));
  const lines = [
    `${health.ok ? 'OK' : 'NOT OK'}: ${health.monitor ? 'monitoring' : 'guarding'} for ${duration(health.uptime_s)}`,
    ...problems.map(({ message }) => `  ! ${message}`),
    ...health.advisories.map(({ message, check }) => `  advisory: ${message}; ${check}`),
    ...rows.map(([name = '', words = '']) => `  ${name.padEnd(width)}  ${words}`),
  ];
  // The words came over a socket, and must not drive the terminal.
  return lines.map((line) => line.replace(/\p{Cc}/gu, '?')).join('\n');
}
