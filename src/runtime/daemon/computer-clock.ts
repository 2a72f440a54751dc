// A clock that all processes of this computer share, and that never jumps.
import { readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import type { Moment } from '../../schema/state-files.js';

/** Linux's name for this start of the computer. */
function readBootId(): string | null {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  } catch {
    return null;
  }
}

const BOOT_ID = readBootId();

export const now = (): Moment => ({ computer_boot_id: BOOT_ID, computer_uptime_s: uptime() });

/** Null if the computer has restarted since. */
export function secondsSince({ computer_boot_id, computer_uptime_s }: Moment): number | null {
  const ageS = uptime() - computer_uptime_s;
  return computer_boot_id === BOOT_ID && ageS >= 0 ? ageS : null;
}
