// `npm run bench:detection -- [DIR] [--flights]`: how many faults are caught, and how many healthy flights
// are stopped. DIR holds a manifest.json with its tlogs, or one such folder for each autopilot.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { analyzeFile } from '../src/tools/analysis/analyze.js';
import { fitProfile, type Evidence, gatherEvidence } from '../src/tools/analysis/calibrate.js';
import type { Intervention } from '../src/tools/analysis/findings.js';
import { readProfileFile } from '../src/runtime/daemon/profile-file.js';
import { UsageError } from '../src/schema/usage-error.js';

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

function judge(flight: Flight, alarms: Alarm[]) {
  const onsetS = flight.onset_s ?? Infinity;
  const caught = alarms.find(({ start_s }) => start_s >= onsetS && start_s <= flight.agent_end_s);
  const inTime = caught !== undefined && caught.start_s <= (flight.error_exceeds_2m_s ?? NaN);
  const early = alarms.filter(({ start_s }) => start_s < onsetS);
  const words = [
    ...early.map(({ channel, start_s }) => `FALSE ${channel} at ${start_s.toFixed(1)} s`),
    ...(caught ? [`${caught.channel} +${(caught.start_s - onsetS).toFixed(1)} s`] : []),
    ...(flight.onset_s == null || inTime
      ? []
      : caught
        ? flight.error_exceeds_2m_s == null
          ? []
          : ['late']
        : ['missed']),
  ];
  return { caught: caught !== undefined, inTime, falseAlarms: early.length, words: words.join(', ') };
}

const row = (cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);

async function main(): Promise<void> {
  const options = { flights: { type: 'boolean' }, profile: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const corpus = process.env.BAUDGUARD_CORPUS;
  const root = positionals[0] ?? (corpus && join(corpus, 'flights'));
  if (!root) throw new UsageError('give a folder of flights, or set BAUDGUARD_CORPUS');
  const given = values.profile === undefined ? undefined : await readProfileFile(values.profile);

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
      alarmS == null ? [] : [{ start_s: alarmS, channel: 'alarm' }],
      evidence.analysis.interventions,
      (await analyzeFile(flight.path, { profile })).interventions,
    ];
    results.push({ flight, verdicts: columns.map((alarms) => judge(flight, alarms)) });
  }

  const headings = ['Autopilot alone', 'Default config', 'With a profile'];
  const flights = results.map(({ flight }) => flight);
  const faults = flights.filter((flight) => flight.onset_s != null);
  const timed = faults.filter((flight) => flight.error_exceeds_2m_s != null);
  const verdicts = results.map((result) => result.verdicts);
  const totals = (key: 'caught' | 'inTime' | 'falseAlarms') =>
    headings.map((_, column) => verdicts.reduce((sum, each) => sum + Number(each[column]?.[key]), 0));
  row(['', ...headings]);
  row(['-', '-', '-', '-']);
  row([`Faults caught, of ${faults.length}`, ...totals('caught')]);
  row([`Caught in time, of ${timed.length}`, ...totals('inTime')]);
  row([
    `Interventions in ${flights.length - faults.length} nominal flights, or before an onset`,
    ...totals('falseAlarms'),
  ]);
  if (!values.flights) return;

  console.log();
  row(['Flight', ...headings]);
  row(['-', '-', '-', '-']);
  for (const { flight, verdicts: each } of results) {
    row([`${flight.autopilot} ${flight.file.replace(/\.tlog.*/, '')}`, ...each.map(({ words }) => words)]);
  }
}

await main().catch((error: unknown) => {
  if (!(error instanceof UsageError)) throw error;
  console.error(`bench:detection: ${error.message}`);
  process.exitCode = 2;
});
