import { spawnSync } from 'node:child_process';

/**
 * Gives a process's first thread real-time priority, as the systemd unit does. Its other threads keep theirs.
 *
 * @returns Whether this user may.
 */
export function raisePriority(pid: number | undefined): boolean {
  return spawnSync('chrt', ['--fifo', '--reset-on-fork', '--pid', '3', String(pid)]).status === 0;
}
