import { spawn } from 'node:child_process';
import { openSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch } from './firmware.js';

/** Starts the firmware in the flight's directory, and returns the function that ends it. */
export function spawnFirmware(
  { binary, directory }: Launch,
  args: string[],
  env: NodeJS.ProcessEnv = {},
): () => void {
  const log = openSync(join(directory, 'firmware.log'), 'w');
  const firmware = spawn(binary, args, {
    cwd: directory,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', log, log],
  });
  firmware.on('exit', (code, signal) => {
    if (!firmware.killed)
      throw new Error(`the firmware ended with ${String(code ?? signal)}; see firmware.log`);
  });
  return () => firmware.kill('SIGKILL');
}
