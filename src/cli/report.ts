import { UsageError } from '../schema/usage-error.js';
import { findLog } from '../tools/analysis/telemetry.js';
import { chooseOutput, writeWhole } from '../tools/export/output-file.js';
import { type Report, reportOnLog, reportOnRecord } from '../tools/report/report.js';
import { analysisSettings } from './analyze.js';
import { Progress } from './progress.js';

export interface ReportFlags {
  out: string;
  publicKey?: string;
  config?: string;
  profile?: string;
}

async function reportOn(file: string, { publicKey, config, profile }: ReportFlags): Promise<Report> {
  if ((await findLog(file)).format === 'mcap') {
    if ((config ?? profile) === undefined) return reportOnRecord(file, publicKey);
    throw new UsageError(`${file} is a flight record, which holds its own config and profile; give neither`);
  }
  if (publicKey !== undefined)
    throw new UsageError(`${file} is not a flight record, so it has no seal for --public-key to confirm`);
  const settings = await analysisSettings({ config, profile });
  const progress = new Progress('analyzing');
  const onProgress = (fraction: number) => progress.show(fraction);
  return reportOnLog(file, { ...settings, onProgress }).finally(() => progress.clear());
}

/** `baudguard report`. Resolves to the exit code, which is 0 for any verdict: the page tells that. */
export async function runReport(file: string, flags: ReportFlags): Promise<number> {
  const path = await chooseOutput(file, flags.out, '.html');
  const { page, headline } = await reportOn(file, flags);
  await writeWhole(path, [page]);
  process.stdout.write(`Wrote ${path}\n${headline}.\n`);
  return 0;
}
