// Flights of firmware in simulation, whose truth is known: how many faults are caught, and how soon.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { analyzeFile } from '../../src/tools/analysis/analyze.js';
import { fitProfile, type Evidence, gatherEvidence } from '../../src/tools/analysis/calibrate.js';
import type { Intervention } from '../../src/tools/analysis/findings.js';
import type { Profile } from '../../src/schema/profile.js';
import { UsageError } from '../../src/schema/usage-error.js';
import { row } from './table.js';

const time = z.number().nullish();
const manifestSchema = z.array(
  z.object({
    file: z.string(),
    autopilot: z.string(),
    agent_end_s: z.number(),
    onset_s: time,
    autopilot_alarm_s: time,
    error_exceeds_2m_s: time,
  }),
);
type Flight = z.infer<typeof manifestSchema>[number] & { path: string };
type Alarm = Pick<Intervention, 'start_s' | 'channel'>;

function readFlights(root: string): Flight[] {
  const inside = existsSync(root) ? readdirSync(root).map((name) => join(root, name)) : [];
  const folders = [root, ...inside].filter((folder) => existsSync(join(folder, 'manifest.json')));
  if (folders.length === 0) throw new UsageError(`no manifest.json in ${root}, or in a folder inside it`);
  return folders.flatMap((folder) =>
    manifestSchema
      .parse(JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8')))
      .map((flight) => ({ ...flight, path: join(folder, flight.file) })),
  );
}

function judge(
  flight: Flight,
  { interventions: alarms, advisories }: { interventions: Alarm[]; advisories: Alarm[] },
) {
  const onsetS = flight.onset_s ?? Infinity;
  const isOfFault = ({ start_s }: Alarm) => start_s >= onsetS && start_s <= flight.agent_end_s;
  const [caught, advised] = [alarms.find(isOfFault), advisories.find(isOfFault)];
  const inTime = caught !== undefined && caught.start_s <= (flight.error_exceeds_2m_s ?? NaN);
  const early = alarms.filter(({ start_s }) => start_s < onsetS);
  const words = [
    ...early.map(({ channel, start_s }) => `FALSE ${channel} at ${start_s.toFixed(1)} s`),
    ...(caught ? [`${caught.channel} +${(caught.start_s - onsetS).toFixed(1)} s`] : []),
    ...(advised && !caught
      ? [`advisory ${advised.channel} +${(advised.start_s - onsetS).toFixed(1)} s`]
      : []),
    ...(flight.onset_s == null || inTime || (advised && !caught)
      ? []
      : caught
        ? flight.error_exceeds_2m_s == null
          ? []
          : ['late']
        : ['missed']),
  ];
  const falseAdvisories = advisories.filter(({ start_s }) => start_s < onsetS).length;
  return {
    told: (caught ?? advised) !== undefined,
    held: caught !== undefined,
    inTime,
    falseAlarms: early.length,
    falseAdvisories,
    words: words.join(', '),
  };
}

export async function benchSimulated(
  root: string,
  given: Profile | undefined,
  listsEach: boolean,
): Promise<void> {
  const gathered: { flight: Flight; evidence: Evidence }[] = [];
  for (const flight of readFlights(root))
    gathered.push({ flight, evidence: await gatherEvidence(flight.path) });

  const results = [];
  for (const { flight, evidence } of gathered) {
    // A nominal flight is left out of its own profile, which can only make that profile stricter with it.
    const others = gathered.filter(
      (other) =>
        other.flight !== flight &&
        other.flight.autopilot === flight.autopilot &&
        other.flight.onset_s == null,
    );
    const profile = given ?? fitProfile(others.map((other) => other.evidence)).profile;
    const alarmS = flight.autopilot_alarm_s;
    const columns = [
      { interventions: alarmS == null ? [] : [{ start_s: alarmS, channel: 'alarm' }], advisories: [] },
      evidence.analysis,
      await analyzeFile(flight.path, { profile }),
    ];
    results.push({ flight, verdicts: columns.map((alarms) => judge(flight, alarms)) });
  }

  const headings = ['Autopilot alone', 'Default config', 'With a profile'];
  const flights = results.map(({ flight }) => flight);
  const faults = flights.filter((flight) => flight.onset_s != null);
  const timed = faults.filter((flight) => flight.error_exceeds_2m_s != null);
  const verdicts = results.map((result) => result.verdicts);
  const totals = (key: 'told' | 'held' | 'inTime' | 'falseAlarms' | 'falseAdvisories') =>
    headings.map((_, column) => verdicts.reduce((sum, each) => sum + Number(each[column]?.[key]), 0));
  row(['', ...headings]);
  row(['-', '-', '-', '-']);
  row([`Faults with a hold or an advisory, of ${faults.length}`, ...totals('told')]);
  row(['With a hold', ...totals('held')]);
  row([`Held in time, of ${timed.length}`, ...totals('inTime')]);
  row([
    `Interventions in ${flights.length - faults.length} nominal flights, or before an onset`,
    ...totals('falseAlarms'),
  ]);
  row(['Advisories in the same', ...totals('falseAdvisories')]);
  if (!listsEach) return;

  console.log();
  row(['Flight', ...headings]);
  row(['-', '-', '-', '-']);
  for (const { flight, verdicts: each } of results) {
    row([`${flight.autopilot} ${flight.file.replace(/\.tlog.*/, '')}`, ...each.map(({ words }) => words)]);
  }
}
