import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { Installation } from './firmware.js';

/** Ends the firmware at once, and resolves when its ports are free. */
export type Stop = () => Promise<unknown>;

/** Starts the firmware in the flight's directory, and returns the function that ends it. */
export function spawnFirmware(
  { binary, directory }: Installation,
  args: string[],
  env: NodeJS.ProcessEnv = {},
): Stop {
  const log = openSync(join(directory, 'firmware.log'), 'w');
  const firmware = spawn(binary, args, {
    cwd: directory,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  firmware.on('exit', (code, signal) => {
    if (!firmware.killed)
      throw new Error(`the firmware ended with ${String(code ?? signal)}; see firmware.log`);
  });
  return () => (firmware.kill('SIGKILL') ? once(firmware, 'exit') : Promise.resolve());
}
