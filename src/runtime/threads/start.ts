import { setTimeout as sleep } from 'node:timers/promises';
import { MessagePort, Worker } from 'node:worker_threads';

const RETRY_MS = 1000;

/** What a thread says after each attempt to start. */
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

/** Not by `terminate`: libsql aborts the whole process if its thread is ended while it waits for a lock. */
export async function endThread(worker: Worker): Promise<void> {
  if (worker.threadId === -1) return;
  worker.postMessage('end');
  await new Promise((ended) => worker.once('exit', ended));
}

/** The thread's side of `startThread`. It tries `start` until that works, or the thread is ended. */
export async function greet(
  parent: MessagePort,
  start: () => unknown,
  beforeEnd = () => Promise.resolve(),
): Promise<void> {
  // In a worker this ends the thread alone.
  parent.once('message', () => void beforeEnd().finally(() => process.exit()));
  for (;;) {
    try {
      parent.postMessage({ ready: await start() } satisfies Greeting);
      return;
    } catch (error) {
      parent.postMessage({
        refused: error instanceof Error ? error.message : String(error),
      } satisfies Greeting);
    }
    await sleep(RETRY_MS);
  }
}
