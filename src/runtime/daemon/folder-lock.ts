// One guard to a folder, by flock(2) on the folder itself. The system frees that however a process ends, and it
// needs no room on the disk.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, type FileHandle, open } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../record/error-text.js';
import { within } from '../threads/within.js';

export const DISK_TIMEOUT_MS = 2000;
const RETRY_MS = 100;

/** `onMac` is O_EXLOCK or O_SHLOCK, which Node has no name for. */
const EXCLUSIVE = { option: '-x', onMac: 0x20 };
const SHARED = { option: '-s', onMac: 0x10 };
/** The exit code of flock(1). */
const HELD_BY_ANOTHER = 1;

export interface FolderLock {
  /** It never rejects. */
  release(): Promise<void>;
}

/**
 * @returns Undefined if another has held the lock for all of `timeoutMs`.
 * @throws If the folder can't be opened or locked, or its disk does not answer.
 */
export async function lockFolder(directory: string, timeoutMs = 0): Promise<FolderLock | undefined> {
  const endMs = performance.now() + timeoutMs;
  for (;;) {
    const lock = await tryLock(directory, EXCLUSIVE);
    if (lock || performance.now() >= endMs) return lock;
    await sleep(RETRY_MS);
  }
}

/** Whether a guard has the folder now. */
export async function isLocked(directory: string): Promise<boolean> {
  try {
    const lock = await tryLock(directory, SHARED);
    await lock?.release();
    return !lock;
  } catch {
    return false;
  }
}

/** Node has no call for it. macOS locks as it opens, and on Linux a program locks our descriptor, and ends. */
async function tryLock(directory: string, kind: typeof EXCLUSIVE): Promise<FolderLock | undefined> {
  const isMac = process.platform === 'darwin';
  const opening = open(directory, constants.O_DIRECTORY | constants.O_NONBLOCK | (isMac ? kind.onMac : 0));
  const close = async () => (await opening).close();
  const release = () => within(DISK_TIMEOUT_MS, close()).catch(() => undefined);
  try {
    const folder = await within(DISK_TIMEOUT_MS, opening);
    if (isMac || (await flock(folder, kind.option))) return { release };
  } catch (error) {
    // Also if a stalled disk opens it only later.
    close().catch(() => undefined);
    if (isMac && errorCode(error) === 'EAGAIN') return undefined;
    throw error;
  }
  await release();
  return undefined;
}

async function flock({ fd }: FileHandle, option: string): Promise<boolean> {
  const child = spawn('flock', ['-n', option, '3'], { stdio: ['ignore', 'ignore', 'ignore', fd] });
  const [code] = (await within(DISK_TIMEOUT_MS, once(child, 'exit')).catch((error: unknown) => {
    throw errorCode(error) === 'ENOENT' ? new Error("util-linux's flock is not installed") : error;
  })) as [number | null];
  if (code !== 0 && code !== HELD_BY_ANOTHER) throw new Error('its file system takes no lock');
  return code === 0;
}
