import { mkdir, stat } from 'node:fs/promises';
import type { Logger } from 'pino';
import { errorText } from '../../record/error-text.js';
import { UsageError } from '../../schema/usage-error.js';
import { within } from '../threads/within.js';
import { DISK_TIMEOUT_MS, type FolderLock, lockFolder } from './folder-lock.js';

/** For a guard that is ending, or a `baudguard resume`. */
const TIMEOUT_MS = 1000;

/** Gives a name that is the same by whichever path. */
async function makeFolder(directory: string): Promise<string> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const { dev, ino } = await stat(directory, { bigint: true });
  return `${dev} ${ino}`;
}

/** The locks of one run. A second guard would overwrite this one's latch, or delete its open record. */
export class OwnFolders {
  readonly #locks = new Map<string, FolderLock>();
  readonly #failures: string[] = [];

  /**
   * A folder that can't be made or locked is no reason to leave a vehicle unguarded, and whatever uses it says so.
   *
   * @throws UsageError if another guard has it.
   */
  async claim(kind: 'state' | 'log', directory: string): Promise<void> {
    try {
      const name = await within(DISK_TIMEOUT_MS, makeFolder(directory));
      // One folder may serve for both.
      const lock = this.#locks.get(name) ?? (await lockFolder(directory, TIMEOUT_MS));
      if (!lock)
        throw new UsageError(
          `another guard is using ${directory}; stop it, or give each its own --${kind}-dir`,
        );
      this.#locks.set(name, lock);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      this.#failures.push(`cannot lock ${directory}: ${errorText(error)}; start no other guard on it`);
    }
  }

  logStartUp(logger: Logger): void {
    for (const failure of this.#failures) logger.warn({ code: 'folder_unlocked' }, failure);
  }

  async release(): Promise<void> {
    const locks = [...this.#locks.values()];
    this.#locks.clear();
    await Promise.all(locks.map((lock) => lock.release()));
  }
}
