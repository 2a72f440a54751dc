import { analyzeFile } from '../tools/analysis/analyze.js';
import { describeAnalysis } from '../tools/analysis/describe.js';
import { readConfigFile } from '../runtime/daemon/config-file.js';
import { readProfileFile } from '../runtime/daemon/profile-file.js';
import { UsageError } from '../schema/usage-error.js';
import { Progress } from './progress.js';

export interface AnalyzeFlags {
  config?: string;
  profile?: string;
  out?: string;
  json?: boolean;
}

/** `baudguard analyze`. It exits 0 whatever it finds. */
export async function runAnalyze(file: string, flags: AnalyzeFlags): Promise<number> {
  for (const flag of ['config', 'profile', 'out'] as const) {
    if (flags[flag] === '') throw new UsageError(`--${flag} needs a file`);
  }
  const config = flags.config === undefined ? undefined : await readConfigFile(flags.config);
  const profileFile = flags.profile ?? config?.profile;
  const profile = profileFile === undefined ? undefined : await readProfileFile(profileFile);

  const progress = new Progress('analyzing');
  const onProgress = (fraction: number) => progress.show(fraction);
  const analysis = await analyzeFile(file, { config, profile, out: flags.out, onProgress }).finally(() =>
    progress.clear(),
  );
  const written = flags.out === undefined ? '' : `\n\nWrote ${flags.out}`;
  const text = flags.json ? JSON.stringify(analysis, undefined, 2) : describeAnalysis(analysis) + written;
  // A pipe takes a long report in parts, and exiting before the last one would cut it.
  await new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));
  return 0;
}
