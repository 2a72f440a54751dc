import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/**
 * Gives a process's first thread real-time priority, as the systemd unit does. Its other threads keep theirs,
 * unless it is one of the benchmark's own, whose waits must not count against a relay. That one needs
 * `--single-threaded-gc`, as helper-priority.ts explains.
 *
 * @returns Whether this user may.
 */
export function raisePriority(pid: number | undefined, threads: 'first' | 'all' = 'first'): boolean {
  const chrt = (priority: number, ...flags: string[]) =>
    spawnSync('chrt', ['--fifo', '--reset-on-fork', ...flags, '--pid', String(priority), String(pid)]);
  if (threads === 'all') chrt(1, '--all-tasks');
  return chrt(3).status === 0;
}

const REAL_TIME = ['chrt', '--fifo', '--reset-on-fork', '3'];
const UNIT = readFileSync('systemd/baudguard.service', 'utf8');
const UNITS_VARIABLES = UNIT.match(/(?<=^Environment=).*/gm) ?? [];
const [, UNITS_FLAGS = ''] = /exec node ([^"]+) "/.exec(UNIT) ?? [];

/** Node as the unit starts it, with real-time priority where this user may give it. */
export const nodeAsInTheUnit = (): string[] => [
  ...['env', ...UNITS_VARIABLES],
  ...(spawnSync('env', [...REAL_TIME, 'true']).status === 0 ? REAL_TIME : []),
  process.execPath,
  ...UNITS_FLAGS.split(' '),
];
