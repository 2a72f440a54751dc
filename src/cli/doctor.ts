import { readConfigFile } from '../runtime/daemon/config-file.js';
import { interruption } from '../tools/demo/real-time.js';
import { describeReport } from '../tools/doctor/describe.js';
import { examine } from '../tools/doctor/examine.js';
import { configSchema } from '../schema/config.js';
import { UsageError } from '../schema/usage-error.js';

export interface DoctorFlags {
  config?: string;
  autopilot?: string;
  json?: boolean;
}

/** `baudguard doctor`: exits 1 if a finding would stop the guard working. */
export async function runDoctor(flags: DoctorFlags): Promise<number> {
  if (flags.config === '') throw new UsageError('--config needs a file');
  const config = flags.config === undefined ? configSchema.parse({}) : await readConfigFile(flags.config);
  const url = flags.autopilot ?? config.autopilot;
  if (url === undefined) {
    throw new UsageError('no autopilot link: give --autopilot URL, or set autopilot in the config');
  }
  if (process.stderr.isTTY && !flags.json)
    console.error('Listening to the autopilot; this takes under 25 s.');
  const report = await examine(url, config, interruption());
  console.log(flags.json ? JSON.stringify(report, null, 2) : describeReport(report));
  return report.ok ? 0 : 1;
}
