import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { isLocked } from './folder-lock.js';

const numberOf = (name: string) => Number(/^flight-(\d+)\.mcap$/.exec(name)?.[1]);

/** Whether a record is the newest in the folder of a running guard. If it has no end, that is then why. */
export async function isBeingRecorded(record: string): Promise<boolean> {
  try {
    const path = await realpath(record);
    const number = numberOf(basename(path));
    if (Number.isNaN(number) || (await readdir(dirname(path))).some((name) => numberOf(name) > number))
      return false;
    return await isLocked(dirname(path));
  } catch {
    // Whatever reads it next says why it cannot.
    return false;
  }
}
