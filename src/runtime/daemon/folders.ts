// Where the guard keeps things.
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { UsageError } from '../../schema/usage-error.js';

/** systemd's StateDirectory, or else the user's own. */
export function defaultStateDir({ STATE_DIRECTORY, XDG_STATE_HOME } = process.env): string {
  const [ofService] = STATE_DIRECTORY?.split(':') ?? [];
  if (ofService) return ofService;
  const base =
    XDG_STATE_HOME && isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local', 'state');
  return join(base, 'baudguard');
}

/**
 * No shell sees a config, a unit file or `--state-dir=~/x`. Taken as it stands, such a path names a new, empty
 * folder, with no contract and no latch.
 *
 * @throws UsageError for what only a shell could expand.
 */
export function expandHome(path: string): string {
  if (path === '~' || path.startsWith('~/')) return join(homedir(), path.slice(1));
  if (!/^~|\$[{A-Za-z_]/.test(path)) return path;
  throw new UsageError(`${JSON.stringify(path)} is not expanded; write the path out, or start it with ~/`);
}
