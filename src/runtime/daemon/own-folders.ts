import type { Logger } from 'pino';
import { errorText } from '../../record/error-text.js';
import { UsageError } from '../../schema/usage-error.js';
import { type FolderLock, lockFolder } from './folder-lock.js';

/** For a guard that is ending, or a `baudguard resume`. */
const TIMEOUT_MS = 1000;

/** The locks of one run. A second guard would overwrite this one's latch, or delete its open record. */
export class OwnFolders {
  readonly #locks: FolderLock[] = [];
  readonly #failures: string[] = [];

  /**
   * A folder that can't be written is no reason to leave a vehicle unguarded, and whatever uses it says so.
   *
   * @throws UsageError if another guard has it.
   */
  async claim(kind: 'state' | 'log', directory: string): Promise<void> {
    try {
      const lock = await lockFolder(kind, directory, TIMEOUT_MS);
      if (!lock)
        throw new UsageError(
          `another guard is using ${directory}; stop it, or give each its own --${kind}-dir`,
        );
      this.#locks.push(lock);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      this.#failures.push(`cannot lock ${directory}: ${errorText(error)}; start no other guard on it`);
    }
  }

  logStartUp(logger: Logger): void {
    for (const failure of this.#failures) logger.warn({ code: 'folder_unlocked' }, failure);
  }

  async release(): Promise<void> {
    await Promise.all(this.#locks.splice(0).map((lock) => lock.release()));
  }
}
