import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Kernel } from '../../kernel/kernel.js';
import type { KernelLoop } from './kernel-loop.js';

/** Long enough for a refused brake and then Land, on a link that loses frames. */
const MAX_SETTLING_NS = 5e9;
const POLL_MS = 20;

/** Tells the kernel that the guard is ending, and waits until the vehicle is in a mode that needs no guard. */
export async function settleVehicle(kernel: Kernel, loop: KernelLoop, logger: Logger): Promise<void> {
  const deadlineNs = loop.nowNs + MAX_SETTLING_NS;
  loop.tell({ kind: 'stopping' });
  while (!kernel.isSettled(loop.nowNs)) {
    if (loop.nowNs > deadlineNs) {
      logger.error({ code: 'fallback_unconfirmed' }, 'the autopilot did not confirm the fallback; take over');
      return;
    }
    await sleep(POLL_MS);
  }
}
