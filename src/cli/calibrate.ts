import { realpath } from 'node:fs/promises';
import { fitProfile, type Evidence, gatherEvidence } from '../tools/analysis/calibrate.js';
import { profileText } from '../tools/analysis/profile-text.js';
import { readConfigFile } from '../runtime/daemon/config-file.js';
import { readProfileFile } from '../runtime/daemon/profile-file.js';
import { requireReplaceable, writeWhole } from '../tools/export/output-file.js';
import { Progress } from './progress.js';

export interface CalibrateFlags {
  out: string;
  config?: string;
  keepAll?: boolean;
}

/** A log that is named twice is no more flight. */
async function distinct(files: string[]): Promise<string[]> {
  const paths = await Promise.all(files.map((file) => realpath(file).catch(() => file)));
  return files.filter((_, index) => paths.indexOf(paths[index] ?? '') === index);
}

/** `baudguard calibrate`. */
export async function runCalibrate(named: string[], flags: CalibrateFlags): Promise<number> {
  await requireReplaceable(flags.out, 'a profile', readProfileFile);
  const config = flags.config === undefined ? undefined : await readConfigFile(flags.config);
  const files = await distinct(named);
  const progress = new Progress('calibrating');
  const evidence: Evidence[] = [];
  try {
    for (const file of files) {
      const onProgress = (fraction: number) => progress.show((evidence.length + fraction) / files.length);
      evidence.push(await gatherEvidence(file, { config, onProgress }));
    }
  } finally {
    progress.clear();
  }

  const { profile, warnings } = fitProfile(evidence, flags);
  await writeWhole(flags.out, [profileText(profile)]);
  for (const warning of warnings) console.error(`warning: ${warning}`);
  const { flights = 0, airborne_s: airborneS = 0, sigmas } = profile;
  console.log(
    `Wrote ${flags.out}: ${Object.keys(sigmas).length} sigmas, resting on ${airborneS} s ` +
      `(${(airborneS / 60).toFixed(1)} min) airborne in ${flights} of ${files.length} logs.`,
  );
  return 0;
}
