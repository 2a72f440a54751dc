// Logs of real vehicles, by the label that their manifest gives each.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Profile } from '../../src/schema/profile.js';
import { type Analysis, analyzeFile } from '../../src/tools/analysis/analyze.js';
import { summarise } from '../../src/tools/analysis/fleet.js';
import { row } from './table.js';

/** A simulated flight's entry has the times of its agent, which a real one's lacks. */
const manifestSchema = z.array(
  z.object({ file: z.string(), kind: z.string(), agent_end_s: z.never().optional() }),
);
type Labels = z.infer<typeof manifestSchema>;

/** Undefined unless the folder has a manifest of real logs. */
export function labelsIn(folder: string): Labels | undefined {
  const path = join(folder, 'manifest.json');
  return existsSync(path) ? manifestSchema.safeParse(JSON.parse(readFileSync(path, 'utf8'))).data : undefined;
}

const listed = (found: Analysis['interventions' | 'advisories']) =>
  found.map(({ channel, start_s }) => `${channel} at ${start_s.toFixed(1)} s`).join(', ');

export async function benchReal(
  folder: string,
  profile: Profile | undefined,
  listsEach: boolean,
): Promise<void> {
  const logs: (Analysis & Labels[number])[] = [];
  for (const label of labelsIn(folder) ?? [])
    logs.push({ ...label, ...(await analyzeFile(join(folder, label.file), { profile })) });

  const headings = [
    'Real logs',
    'Logs',
    'Hours',
    'Holds',
    'An hour',
    'Advisories',
    'An hour',
    'Logs with a hold',
    'With either',
  ];
  row(headings);
  row(headings.map(() => '-'));
  for (const kind of new Set(logs.map((log) => log.kind))) {
    const ofKind = logs.filter((log) => log.kind === kind);
    const { airborne_hours: hours, interventions, advisories } = summarise(ofKind);
    const withRate = (count: number) => [count, hours > 0 ? (count / hours).toFixed(1) : ''];
    const held = ofKind.filter((log) => log.interventions.length > 0);
    const told = ofKind.filter((log) => log.interventions.length + log.advisories.length > 0);
    row([
      kind,
      ofKind.length,
      hours.toFixed(2),
      ...withRate(interventions),
      ...withRate(advisories),
      held.length,
      told.length,
    ]);
  }
  if (!listsEach) return;

  console.log();
  row(['Log', 'Label', 'Holds', 'Advisories']);
  row(['-', '-', '-', '-']);
  for (const { file, kind, interventions, advisories } of logs)
    row([file, kind, listed(interventions), listed(advisories)]);
}
