// One guard to a folder. Node has no file locks, but SQLite does, and the system frees them however a process ends.
import { mkdir, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Libsql from 'libsql';
import { errorCode } from '../../record/error-text.js';
import { within } from '../threads/within.js';

/** Apart, since one folder may serve for both. */
const LOCK_FILES = { state: 'state.lock', log: 'records.lock' };
const DISK_TIMEOUT_MS = 2000;
const RETRY_MS = 100;

export interface FolderLock {
  release(): Promise<void>;
}

/**
 * Makes the folder if need be.
 *
 * @returns Undefined if another process has held the lock for all of `timeoutMs`.
 * @throws If the folder can't be written, or its disk does not answer.
 */
export async function lockFolder(
  kind: keyof typeof LOCK_FILES,
  directory: string,
  timeoutMs = 0,
): Promise<FolderLock | undefined> {
  const path = join(directory, LOCK_FILES[kind]);
  const endMs = performance.now() + timeoutMs;
  for (;;) {
    const lock = await tryLock(path);
    if (lock || performance.now() >= endMs) return lock;
    await sleep(RETRY_MS);
  }
}

/** Whether a guard has the folder now. It changes nothing there. */
export async function isLocked(kind: keyof typeof LOCK_FILES, directory: string): Promise<boolean> {
  const path = join(directory, LOCK_FILES[kind]);
  let connection;
  try {
    await stat(path);
    connection = new Libsql(path, { timeout: 0 });
    connection.exec('SELECT count(*) FROM sqlite_master');
    return false;
  } catch (error) {
    return errorCode(error) === 'SQLITE_BUSY';
  } finally {
    connection?.close();
  }
}

/** It never opens a file that is there: closing that would drop this process's own lock on it. */
async function ensureFile(path: string): Promise<number> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(path, '', { flag: 'wx', mode: 0o600 }).catch((error: unknown) => {
    if (errorCode(error) !== 'EEXIST') throw error;
  });
  return (await stat(path)).ino;
}

async function tryLock(path: string): Promise<FolderLock | undefined> {
  // SQLite blocks this thread, so the disk is first shown to answer.
  const inode = await within(DISK_TIMEOUT_MS, ensureFile(path));
  const connection = new Libsql(path, { timeout: 0 });
  try {
    connection.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    // Its last holder may have removed it meanwhile.
    if ((await within(DISK_TIMEOUT_MS, ensureFile(path))) !== inode) {
      connection.close();
      return await tryLock(path);
    }
  } catch (error) {
    connection.close();
    if (errorCode(error) === 'SQLITE_BUSY') return undefined;
    throw error;
  }
  return {
    async release() {
      await within(DISK_TIMEOUT_MS, rm(path, { force: true })).catch(() => undefined);
      connection.close();
    },
  };
}
