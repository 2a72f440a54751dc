// The processes that work for the guard. They share no heap, lock or thread with it, so only spawning one holds it up.
import { type ChildProcess, spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { COMPILER_FLAGS } from './compiler-flags.js';

/** Each needs under 20 MB. A leak ends the process, and the next one starts clean. */
const HEAP_FLAGS = [
  '--max-old-space-size=192',
  '--max-semi-space-size=1',
  '--heap-growing-percent=20',
  '--expose-gc',
];
/** Each of V8's helper threads keeps the memory that its largest compilation took. */
const THREAD_FLAGS = ['--v8-pool-size=1'];
const SWEEP_MS = 120_000;

/**
 * What Node can't do for a child. On Linux it gives up the guard's priority. And a shell stays behind, which kills
 * the whole group, with any report, when descriptor 4 closes. That takes no help from a guard that was killed, or
 * from a child that hangs.
 */
const LAUNCH = `
chrt --other --pid 0 $$ 2>/dev/null
{ trap '' HUP INT TERM; read -r _ <&4; kill -s KILL 0; } 2>&- 3>&- &
unset NOTIFY_SOCKET
exec "$@" 4<&-`;

/** A built file of ours, such as `service/main.js`, as a process that never outlives this one. */
export class Child<Request extends object> {
  /** How it ended. It never rejects, and by then the process has let go of its files and ports. */
  readonly ended: Promise<string>;
  #process: ChildProcess | undefined;

  constructor(file: string, args: string[], onMessage: (message: never) => void) {
    // The same built file from src/ and from dist/.
    const path = fileURLToPath(new URL(`../../../dist/${file}`, import.meta.url));
    const command = [process.execPath, ...HEAP_FLAGS, ...THREAD_FLAGS, ...COMPILER_FLAGS, path, ...args];
    this.ended = new Promise<string>((resolve, reject) => {
      const child = spawn('/bin/sh', ['-c', LAUNCH, 'sh', ...command], {
        stdio: ['ignore', 'ignore', 'inherit', 'ipc', 'pipe'],
        serialization: 'advanced',
        // A group of its own, which also keeps Ctrl-C from it while the guard ends.
        detached: true,
      });
      child.on('error', reject);
      if (child.pid === undefined) return;
      this.#process = child
        .on('message', (message) => onMessage(message as never))
        .on('exit', () => child.stdio[4]?.destroy())
        .on('close', (code, signal) => resolve(`it ended with ${signal ?? `exit code ${code ?? 0}`}`));
    }).catch((error: unknown) => `it could not be started: ${(error as Error).message}`);
  }

  get pid(): number | undefined {
    return this.#process?.pid;
  }

  /** It never waits or throws, and the caller must bound what it has sent and not had answered. */
  send(request: Request): void {
    if (this.#process?.connected) this.#process.send(request, () => undefined);
  }

  kill(): void {
    this.#process?.kill('SIGKILL');
    this.#process?.stdio[4]?.destroy();
    // One that is stuck on its disk can't be ended, and must not keep the guard from ending.
    this.#process?.unref();
    this.#process?.channel?.unref();
  }
}

/** Each child calls it. A signal that is sent to every process must leave the guard the time to end it. */
export function outlastSignals(): void {
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => undefined);
}

/**
 * Each thread of a child calls it. Little reaches their old generations, so V8 would go for hours without a full
 * collection, and the garbage there would grow by 2 MB an hour.
 */
export function sweepHeapRegularly(): void {
  setInterval(() => globalThis.gc?.(), SWEEP_MS).unref();
}
