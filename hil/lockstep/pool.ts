// Flights share a few long-lived processes, each in a network namespace of its own, so that the
// TypeScript is loaded and warmed once.
import { spawn, type ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { INSTANCES } from '../firmware/binaries.js';
import { ISOLATED } from '../firmware/isolation.js';

export type Answer<Result> = { result: Result } | { error: string };

export interface PoolOptions {
  /** A module that calls `serve`. */
  readonly worker: URL;
  readonly atOnce: number;
  /** Firmware needs the namespace, and our simulator does not. */
  readonly isolated: boolean;
}

/** Runs every job, in order of starting. A worker that fails is replaced, since its firmware may live on. */
export async function runAll<Task extends object, Result>(
  jobs: readonly Task[],
  options: PoolOptions,
  onAnswer: (job: Task, answer: Answer<Result>) => void,
): Promise<void> {
  const queue = jobs.values();
  const program = bundle(options.worker);
  let started = 0;
  const work = async (_: unknown, slot: number): Promise<void> => {
    let worker: ChildProcess | undefined;
    for (const job of queue) {
      worker ??= start(
        program,
        options.isolated ? isolation(slot) : [],
        (process.pid + started++) % INSTANCES,
      );
      const answer = await ask<Result>(worker, job);
      if ('error' in answer) {
        worker.kill('SIGKILL');
        worker = undefined;
      }
      onAnswer(job, answer);
    }
    worker?.kill('SIGKILL');
  };
  await Promise.all(Array.from({ length: options.atOnce }, work));
}

/** The worker's side of `runAll`. */
export function serve(run: (job: never) => Promise<unknown>): void {
  const fail = (error: unknown): void => {
    process.send?.({ error: error instanceof Error ? error.message : String(error) });
  };
  process.on('uncaughtException', fail).on('disconnect', () => process.exit());
  process.on('message', (job) => void run(job as never).then((result) => process.send?.({ result }), fail));
}

/** tsx would name every closure as it is made, which slows the physics severalfold. */
function bundle(worker: URL): string {
  const options = {
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    write: false,
  } as const;
  return buildSync({ ...options, entryPoints: [fileURLToPath(worker)] }).outputFiles[0]?.text ?? '';
}

/** The firmware and its flight take turns, which costs least and repeats best on a single core. */
function isolation(slot: number): string[] {
  const allowed = /Cpus_allowed_list:\s*(\S+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '0';
  const cores = allowed.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
  return ['taskset', '-c', String(cores[(process.pid + slot) % cores.length]), 'unshare', ...ISOLATED];
}

function start(program: string, wrapper: readonly string[], instance: number): ChildProcess {
  const node = [process.execPath, '--input-type=module', '-'];
  const [command = '', ...args] = [...wrapper, ...node];
  const worker = spawn(command, args, {
    stdio: ['pipe', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, BAUDGUARD_INSTANCE: String(instance) },
  });
  worker.stdin?.end(program);
  return worker;
}

function ask<Result>(worker: ChildProcess, job: object): Promise<Answer<Result>> {
  return new Promise((resolve) => {
    const crashed = (): void => resolve({ error: 'the flight crashed' });
    worker.once('exit', crashed).once('message', (answer) => {
      worker.off('exit', crashed);
      resolve(answer as Answer<Result>);
    });
    worker.send(job);
  });
}
