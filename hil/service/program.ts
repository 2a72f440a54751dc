import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

const TIMEOUT_S = 900;

/** Runs a program to its end, without stopping the vehicle that flies in this process. */
export async function attempt(
  [file = '', ...args]: readonly string[],
  options?: SpawnOptions,
): Promise<Ended> {
  const child = spawn(file, args, {
    timeout: TIMEOUT_S * 1000,
    ...options,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: child.exitCode, stdout: stdout.trim(), stderr: stderr.trim() };
}

/** Resolves to what it printed, and throws if it failed. */
export async function run(command: readonly string[], options?: SpawnOptions): Promise<string> {
  return outputOf(command.join(' '), await attempt(command, options));
}

export function outputOf(what: string, { code, stdout, stderr }: Ended): string {
  if (code !== 0) throw new Error(`${what} ended with ${code ?? 'a signal'}: ${stderr || stdout}`);
  return stdout;
}
