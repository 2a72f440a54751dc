import { accessSync, constants, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../src/schema/usage-error.js';
import type { Autopilot } from './firmware.js';

const BINARIES: Record<Autopilot, { variable: string; example: string }> = {
  px4: { variable: 'BAUDGUARD_PX4', example: 'PX4-Autopilot/build/px4_sitl_default/bin/px4' },
  ardupilot: { variable: 'BAUDGUARD_ARDUCOPTER', example: 'ardupilot/build/sitl/bin/arducopter' },
};

/** PX4 keeps a lock in /tmp for each instance, and takes its system id from it. */
export const INSTANCES = 180;

export function findBinary(autopilot: Autopilot): string {
  const { variable, example } = BINARIES[autopilot];
  const path = process.env[variable];
  if (!path)
    throw new UsageError(`set ${variable} to a SITL binary, such as ${example}; see docs/development.md`);
  if (!isExecutable(path)) throw new UsageError(`${variable}: ${path} is not an executable file`);
  return resolve(path);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
