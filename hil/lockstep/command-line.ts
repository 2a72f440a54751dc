import { InvalidArgumentError, type Command } from 'commander';
import { UsageError } from '../../src/schema/usage-error.js';
import { findBinary } from '../firmware/binaries.js';
import { requireIsolation } from '../firmware/isolation.js';
import { autopilotOf, isFirmware, type Model } from './hangar.js';

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
  };
}

/** Finds what the flights lack before the first of them starts. Returns whether any flies firmware. */
export function requireFirmware(models: readonly Model[]): boolean {
  const firmwares = [...new Set(models)].filter(isFirmware);
  firmwares.map(autopilotOf).forEach(findBinary);
  if (firmwares.length > 0) requireIsolation();
  return firmwares.length > 0;
}

/** Bad usage gets one line and exit code 2. */
export async function runProgram(program: Command, main: (flags: never) => Promise<number>): Promise<void> {
  program.exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
  try {
    process.exitCode = await main(program.parse().opts<never>());
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    console.error(`hil: ${error.message}`);
    process.exitCode = 2;
  }
}
