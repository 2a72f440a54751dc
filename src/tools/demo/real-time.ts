import { setTimeout as sleep } from 'node:timers/promises';

const PERIOD_MS = 5;
/** After a longer stall, such as a suspended laptop, the simulation resumes instead of catching up. */
const MAX_CATCH_UP_MS = 1000;

/** The seconds since the first call, about every 5 ms, until `stop` is aborted. */
export async function* realTimeS(
  stop: AbortSignal,
  clockMs = () => performance.now(),
): AsyncGenerator<number, void> {
  let elapsedMs = 0;
  let lastMs = clockMs();
  while (!stop.aborted) {
    yield elapsedMs / 1000;
    await sleep(PERIOD_MS);
    const nowMs = clockMs();
    elapsedMs += Math.min(nowMs - lastMs, MAX_CATCH_UP_MS);
    lastMs = nowMs;
  }
}

/** Aborted by SIGINT or SIGTERM. The handlers stay, so that a second signal cannot cut the closing short. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const abort = () => controller.abort();
  process.on('SIGINT', abort).on('SIGTERM', abort);
  return controller.signal;
}
