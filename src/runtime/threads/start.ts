import { setTimeout as sleep } from 'node:timers/promises';
import { MessagePort, Worker } from 'node:worker_threads';

const RETRY_MS = 1000;

/** What a service says after each attempt to start. */
export type Greeting = { ready: unknown } | { refused: string };

/** Starts the thread of a built file, such as `service/ledger/thread.js`. Its messages are `Greeting`s. */
export function startThread(file: string, workerData: object): Worker {
  // A worker can't load TypeScript. This names the built file from src/ and from dist/ alike.
  return new Worker(new URL(`../../../dist/${file}`, import.meta.url), {
    workerData,
    transferList: Object.values(workerData).filter((value) => value instanceof MessagePort),
    // It would inherit the flags of our process, and refuses some of them.
    execArgv: [],
  });
}

/** Tries `start` until that works, and tells of each try. */
export async function greet(tell: (greeting: Greeting) => void, start: () => unknown): Promise<void> {
  for (;;) {
    try {
      tell({ ready: await start() });
      return;
    } catch (error) {
      tell({ refused: error instanceof Error ? error.message : String(error) });
    }
    await sleep(RETRY_MS);
  }
}
