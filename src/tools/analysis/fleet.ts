// Many logs at once, and one summary of them.
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../../schema/usage-error.js';
import { type Analysis, type AnalyzeOptions, analyzeFile } from './analyze.js';

/** What `analyze --json` prints for several files or a folder. Its keys are public: add to them, never rename them. */
export interface FleetAnalysis {
  logs: ({ file: string } & Analysis)[];
  /** `named`: the user gave this very file, and not only its folder. */
  skipped: { file: string; reason: string; named: boolean }[];
  summary: Summary;
}

export interface Summary {
  logs: number;
  logs_without_flight: number;
  airborne_hours: number;
  /** The part of them that was flown by hand with no position. */
  no_position_hours: number;
  interventions: number;
  advisories: number;
  interventions_by_channel: Record<string, number>;
  advisories_by_channel: Record<string, number>;
}

/** Most frequent first. */
function byChannel(found: readonly { channel: string }[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const { channel } of found) counts.set(channel, (counts.get(channel) ?? 0) + 1);
  return Object.fromEntries([...counts].sort(([, a], [, b]) => b - a));
}

export function summarise(logs: readonly Analysis[]): Summary {
  const hours = (key: 'airborne_s' | 'no_position_s') =>
    Math.round(logs.reduce((sum, log) => sum + log[key], 0) / 0.36) / 1e4;
  const interventions = logs.flatMap((log) => log.interventions);
  const advisories = logs.flatMap((log) => log.advisories);
  return {
    logs: logs.length,
    logs_without_flight: logs.filter((log) => log.airborne_s === 0).length,
    airborne_hours: hours('airborne_s'),
    no_position_hours: hours('no_position_s'),
    interventions: interventions.length,
    advisories: advisories.length,
    interventions_by_channel: byChannel(interventions),
    advisories_by_channel: byChannel(advisories),
  };
}

export const isFolder = (path: string): Promise<boolean> =>
  stat(path).then(
    (stats) => stats.isDirectory(),
    () => false,
  );

/** Each file once, however often it is named or linked. Hidden files in a folder are passed over. */
async function filesIn(paths: readonly string[]): Promise<{ file: string; named: boolean }[]> {
  const files: { file: string; named: boolean }[] = [];
  const seen = new Set<string>();
  async function visit(path: string, named: boolean): Promise<void> {
    const real = await realpath(path).catch(() => path);
    if (seen.has(real)) return;
    seen.add(real);
    // A folder that can't be listed is reported as a file that can't be read.
    const names = (await isFolder(path)) ? await readdir(path).catch(() => undefined) : undefined;
    if (!names) files.push({ file: path, named });
    for (const name of names?.sort() ?? []) if (!name.startsWith('.')) await visit(join(path, name), false);
  }
  for (const path of paths) await visit(path, true);
  return files;
}

/** @throws UsageError if none of the files is a flight log. */
export async function analyzeFleet(
  paths: readonly string[],
  { onProgress, ...options }: Pick<AnalyzeOptions, 'config' | 'profile' | 'onProgress'> = {},
): Promise<FleetAnalysis> {
  const files = await filesIn(paths);
  const [logs, skipped]: [FleetAnalysis['logs'], FleetAnalysis['skipped']] = [[], []];
  for (const [index, { file, named }] of files.entries()) {
    try {
      const progress = (fraction: number) => onProgress?.((index + fraction) / files.length);
      logs.push({ file, ...(await analyzeFile(file, { ...options, onProgress: progress })) });
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      skipped.push({ file, reason: error.message.replace(`cannot analyze ${file}: `, ''), named });
    }
  }
  if (logs.length > 0) return { logs, skipped, summary: summarise(logs) };
  const [first] = skipped;
  throw new UsageError(
    `no flight log in ${paths.join(', ')}${first ? `; ${first.file}: ${first.reason}` : ''}`,
  );
}
