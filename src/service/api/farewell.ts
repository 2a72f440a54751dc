import { setTimeout as sleep } from 'node:timers/promises';
import type { StatusAndHealth } from './protocol.js';

/** A browser lets a tab that is out of sight ask once a second. */
const POLL_MS = 1200;

/** The guard's last word. Without it, a console could not tell a guard that was stopped from one that was lost. */
export class Farewell {
  last: { why: string; status: StatusAndHealth } | undefined;
  #followedMs = -Infinity;

  noteFollower(): void {
    this.#followedMs = performance.now();
  }

  /** At once, unless somebody is following the status. */
  async whenTold(): Promise<void> {
    if (this.last && performance.now() - this.#followedMs < POLL_MS) await sleep(POLL_MS);
  }
}
