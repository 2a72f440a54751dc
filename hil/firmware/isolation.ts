import { spawnSync } from 'node:child_process';
import { UsageError } from '../../src/schema/usage-error.js';

/**
 * Arguments of `unshare` that run a command with loopback as its only network, so that simulated
 * firmware can never reach a real vehicle or ground station, and that end its children with it.
 */
export const ISOLATED = [
  ...(process.getuid?.() === 0 ? [] : ['--map-root-user']),
  ...['--net', '--pid', '--fork', '--kill-child'],
  ...['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'],
];

export function requireIsolation(): void {
  const { status, error, stderr } = spawnSync('unshare', [...ISOLATED, 'true'], { encoding: 'utf8' });
  if (status === 0) return;
  const cause = error?.message ?? stderr.trim();
  throw new UsageError(`cannot make a network namespace, which needs Linux, unshare and ip: ${cause}`);
}
