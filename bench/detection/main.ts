// `npm run bench:detection -- [DIR...] [--flights] [--profile FILE]`: how many faults are caught, and how many healthy
// flights are stopped. Each DIR holds a manifest.json with its logs, or one such folder for each autopilot.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { readProfileFile } from '../../src/runtime/daemon/profile-file.js';
import { UsageError } from '../../src/schema/usage-error.js';
import { benchReal, labelsIn } from './real.js';
import { benchSimulated } from './simulated.js';

async function main(): Promise<void> {
  const options = { flights: { type: 'boolean', default: false }, profile: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const corpus = process.env.BAUDGUARD_CORPUS;
  const folders =
    positionals.length > 0 || !corpus
      ? positionals
      : ['fleet-logs', 'flights'].map((name) => join(corpus, name));
  if (folders.length === 0) throw new UsageError('give a folder of flights, or set BAUDGUARD_CORPUS');
  const profile = values.profile === undefined ? undefined : await readProfileFile(values.profile);
  for (const folder of folders) {
    await (labelsIn(folder) ? benchReal : benchSimulated)(folder, profile, values.flights);
    console.log();
  }
}

await main().catch((error: unknown) => {
  if (!(error instanceof UsageError)) throw error;
  console.error(`bench:detection: ${error.message}`);
  process.exitCode = 2;
});
