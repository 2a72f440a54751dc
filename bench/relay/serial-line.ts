import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { raisePriority } from './priority.js';

/** A pseudo-terminal at `path`, and its far end. It needs socat. */
export async function openLine(path: string) {
  const socat = spawn('socat', [`PTY,link=${path},rawer`, 'STDIO'], { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(socat, 'spawn');
  raisePriority(socat.pid);
  while (!existsSync(path) && socat.exitCode === null) await sleep(20);
  return { path, toGuard: socat.stdin, fromGuard: socat.stdout, close: () => void socat.kill() };
}

export type Line = Awaited<ReturnType<typeof openLine>>;
