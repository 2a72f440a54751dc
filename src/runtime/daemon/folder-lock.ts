// One guard to a folder, by flock(2), which the system frees however a process ends.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, type FileHandle, mkdir, open, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../record/error-text.js';
import { within } from '../threads/within.js';

/** Apart, since one folder may serve for both. */
const LOCK_FILES = { state: 'state.lock', log: 'records.lock' };
const DISK_TIMEOUT_MS = 2000;
const RETRY_MS = 100;

/** `onMac` is O_EXLOCK or O_SHLOCK, which Node has no name for. */
const EXCLUSIVE = { flags: constants.O_RDWR | constants.O_CREAT, option: '-x', onMac: 0x20 };
const SHARED = { flags: constants.O_RDONLY, option: '-s', onMac: 0x10 };
/** The exit code of flock(1). */
const HELD_BY_ANOTHER = 1;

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
  try {
    const file = await openLocked(join(directory, LOCK_FILES[kind]), SHARED);
    await file?.close();
    return !file;
  } catch {
    return false;
  }
}

async function tryLock(path: string): Promise<FolderLock | undefined> {
  await within(DISK_TIMEOUT_MS, mkdir(dirname(path), { recursive: true, mode: 0o700 }));
  const file = await openLocked(path, EXCLUSIVE);
  if (!file) return undefined;
  const close = () => within(DISK_TIMEOUT_MS, file.close()).catch(() => undefined);
  // Its last holder may have removed it meanwhile.
  const stats = Promise.all([file.stat(), stat(path).catch(() => undefined)]);
  const [held, named] = await within(DISK_TIMEOUT_MS, stats).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  if (held.ino !== named?.ino) {
    await close();
    return tryLock(path);
  }
  return {
    async release() {
      await within(DISK_TIMEOUT_MS, rm(path, { force: true })).catch(() => undefined);
      await close();
    },
  };
}

/**
 * Undefined if another holds the lock. Node has no call for it. macOS locks as it opens, and Linux has a program
 * that locks a descriptor of ours, which then keeps the lock.
 */
async function openLocked(path: string, lock: typeof EXCLUSIVE): Promise<FileHandle | undefined> {
  const isMac = process.platform === 'darwin';
  const flags = lock.flags | constants.O_NONBLOCK | (isMac ? lock.onMac : 0);
  const file = await within(DISK_TIMEOUT_MS, open(path, flags, 0o600)).catch((error: unknown) => {
    if (errorCode(error) !== 'EAGAIN') throw error;
  });
  if (!file) return undefined;
  let isOurs = isMac;
  try {
    isOurs ||= await flock(file, lock.option);
    return isOurs ? file : undefined;
  } finally {
    if (!isOurs) await file.close();
  }
}

async function flock({ fd }: FileHandle, option: string): Promise<boolean> {
  const child = spawn('flock', ['-n', option, '3'], { stdio: ['ignore', 'ignore', 'ignore', fd] });
  const [code] = (await within(DISK_TIMEOUT_MS, once(child, 'exit'))) as [number | null];
  if (code !== 0 && code !== HELD_BY_ANOTHER) throw new Error('its file system takes no lock');
  return code === 0;
}
