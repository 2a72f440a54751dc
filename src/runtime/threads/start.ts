import { once } from 'node:events';
import { MessagePort, Worker } from 'node:worker_threads';
import { UsageError } from '../../schema/usage-error.js';

/** A thread's first message. */
type Greeting = { ready: unknown } | { refused: string };

/**
 * Starts the thread of a built file, such as `service/ledger/thread.js`, and waits for its greeting.
 *
 * @throws UsageError if it refuses to start.
 */
export async function startThread(
  file: string,
  workerData: object,
): Promise<{ worker: Worker; ready: unknown }> {
  // A worker can't load TypeScript. This names the built file from src/ and from dist/ alike.
  const worker = new Worker(new URL(`../../../dist/${file}`, import.meta.url), {
    workerData,
    transferList: Object.values(workerData).filter((value) => value instanceof MessagePort),
    // It would inherit the flags of our process, and refuses some of them.
    execArgv: [],
  });
  const [greeting] = (await once(worker, 'message')) as [Greeting];
  if ('ready' in greeting) return { worker, ready: greeting.ready };
  await worker.terminate();
  throw new UsageError(greeting.refused);
}

/** The thread's side of `startThread`. Whatever `start` throws is the reason to refuse. */
export async function greet(parent: MessagePort, start: () => unknown): Promise<void> {
  try {
    parent.postMessage({ ready: await start() });
  } catch (error) {
    parent.postMessage({ refused: error instanceof Error ? error.message : String(error) });
  }
}
