import { analyzeFile, type AnalyzeOptions } from '../tools/analysis/analyze.js';
import { describeAnalysis } from '../tools/analysis/describe.js';
import { describeFleet } from '../tools/analysis/describe-fleet.js';
import { analyzeFleet, isFolder } from '../tools/analysis/fleet.js';
import { EXIT_USAGE } from './exit-codes.js';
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

const asJson = (result: object) => JSON.stringify(result, undefined, 2);

async function analyzeOne(file: string, { out, json }: AnalyzeFlags, options: AnalyzeOptions) {
  const analysis = await analyzeFile(file, { ...options, out });
  const written = out === undefined ? '' : `\n\nWrote ${out}`;
  return { text: json ? asJson(analysis) : describeAnalysis(analysis) + written, exitCode: 0 };
}

async function analyzeMany(paths: string[], { out, json }: AnalyzeFlags, options: AnalyzeOptions) {
  if (out !== undefined) throw new UsageError('--out writes the record of one log; give one file');
  const fleet = await analyzeFleet(paths, options);
  const exitCode = fleet.skipped.some(({ named }) => named) ? EXIT_USAGE : 0;
  return { text: json ? asJson(fleet) : describeFleet(fleet), exitCode };
}

/** The config and the profile that the flags name. */
export async function analysisSettings(
  flags: AnalyzeFlags,
): Promise<Pick<AnalyzeOptions, 'config' | 'profile'>> {
  for (const flag of ['config', 'profile', 'out'] as const) {
    if (flags[flag] === '') throw new UsageError(`--${flag} needs a file`);
  }
  const config = flags.config === undefined ? undefined : await readConfigFile(flags.config);
  const profileFile = flags.profile ?? config?.profile;
  return { config, profile: profileFile === undefined ? undefined : await readProfileFile(profileFile) };
}

/** `baudguard analyze`. It exits 0 whatever it finds, unless a file that was named could not be read. */
export async function runAnalyze(paths: string[], flags: AnalyzeFlags): Promise<number> {
  const settings = await analysisSettings(flags);
  const progress = new Progress('analyzing');
  const onProgress = (fraction: number) => progress.show(fraction);
  const options = { ...settings, onProgress };
  const [file = ''] = paths;
  const isOne = paths.length === 1 && !(await isFolder(file));
  const { text, exitCode } = await (
    isOne ? analyzeOne(file, flags, options) : analyzeMany(paths, flags, options)
  ).finally(() => progress.clear());
  // A pipe takes a long report in parts, and exiting before the last one would cut it.
  await new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));
  return exitCode;
}
