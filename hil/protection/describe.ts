import { cellOf, nameOf, type Row } from './row.js';
import { judgeRows, TARGETS } from './targets.js';

export function describeRow(row: Row): string {
  const figure = (value: number | null, unit: string): string => `${value?.toFixed(1) ?? '?'} ${unit}`;
  const landing = `down ${figure(row.distance_touchdown_m, 'm')} away at ${figure(row.touchdown_vertical_mps, 'm/s')}, ${figure(row.touchdown_horizontal_mps, 'm/s')} sideways`;
  const resumption = `resumed after ${figure(row.hold_distance_m, 'm')} and ${figure(row.hold_height_m, 'm')} of height`;
  const parts = [
    row.stopped_before_onset && 'STOPPED BEFORE THE ONSET',
    row.intervention_after_s === null
      ? 'no intervention'
      : `${row.cause ?? 'level'} after ${figure(row.intervention_after_s, 's')}`,
    `${figure(row.distance_10s_m, 'm')} at 10 s, ${figure(row.distance_30s_m, 'm')} at 30 s`,
    row.distance_touchdown_m !== null && landing,
    row.resumed && resumption,
    `${figure(row.off_path_m, 'm')} off its path`,
  ];
  return `${nameOf(row)}: ${parts.filter(Boolean).join('; ')}`;
}

/** A line for each target that the rows bear on, and one for each cell that misses it. */
export function describeTargets(rows: readonly Row[]): string[] {
  const verdicts = judgeRows(rows);
  return TARGETS.flatMap((target) => {
    const judged = verdicts.filter((verdict) => verdict.target === target);
    const misses = judged
      .filter(({ met }) => !met)
      .map(({ cell, measured }) => `  MISS ${cellOf(cell.run)}: ${measured}`);
    return judged.length === 0
      ? []
      : [`${target.aim}: met in ${judged.length - misses.length} of ${judged.length} cells`, ...misses];
  });
}
