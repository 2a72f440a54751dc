import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { verifyBaud, verifyLog } from '../../src/verify/verify.js';
import { kindsIn } from './flights.js';

const CORPUS = process.env.BAUDGUARD_CORPUS;

function logsIn(...folders: string[]) {
  return folders.flatMap((folder) => {
    const directory = join(CORPUS!, 'ghost', folder);
    const entries = JSON.parse(readFileSync(join(directory, 'expected.json'), 'utf8'));
    expect(entries.length).toBeGreaterThan(0);
    return entries.map(({ params: { M, K, W, max_fire_fraction }, ...entry }) => ({
      ...entry,
      path: join(directory, entry.file),
      options: { minOutcomes: M, downgradeThreshold: K, maxHistory: W, maxFireFraction: max_fire_fraction },
    }));
  });
}

function expectGhosts(
  { violations, ...report },
  { violation_cycles_by_kind, ...expected },
  file: string,
): void {
  const byKind: Record<string, number[]> = {};
  for (const { kind, cycle_index } of violations) (byKind[kind] ??= []).push(...[cycle_index ?? []].flat());
  expect(report, file).toMatchObject(expected);
  expect(byKind, file).toEqual(violation_cycles_by_kind);
}

/** For each log that Ghost wrongly passes, a violation or a doubt that must be found. */
const BLIND_SPOTS = {
  empty_log: 'no_cycles',
  calibrated_topic_missing: 'no_cycles',
  evidence_topic_missing: 'missing_record',
  hold_label_on_unsafe_command: 'BAUD-v1 unsafe_actuator_values',
  kill_label_on_live_motors: 'BAUD-v1 unsafe_actuator_values',
  label_contradicts_decision: 'COMMAND-v1 command_contradicts_decision',
  history_contradicts_outcomes: 'BAUD-v1 decision_kind_proceed',
  dropped_cycles: 'gap',
  duplicate_stamp_hides_record: 'BAUD-v1 decision_kind_proceed',
  decisions_disagree_with_inline: 'EVIDENCE-v1 decisions_disagree',
  policy_id_mismatch: 'other_parameters',
  thresholds_can_never_fire: 'can_never_fire',
  window_smaller_than_asked: 'EVIDENCE-v1 history_contradicts_outcomes',
  raw_level_contradicts_sigmas: 'EVIDENCE-v1 raw_level_contradicts_inputs',
  proceeds_while_level_unknown: 'COMMAND-v1 proceed_while_not_known',
  actuation_off_cycle_stamp: 'mismatch',
  wrong_schema_on_topic: 'invalid_record',
  chunk_crc_mismatch: 'damage',
  summary_bit_flip: 'BAUD-v1 decision_kind_proceed',
};

describe.skipIf(!CORPUS)("Project Ghost's logs", () => {
  it("get Ghost's verdicts, counts and failing cycles with --compat ghost", async () => {
    for (const { file, path, options, sha256, properties } of logsIn('conformance', 'rlb')) {
      const report = await verifyLog(path, { ...options, compat: 'ghost' });
      expect(Object.keys(report.properties)).toEqual(Object.keys(properties));
      for (const [name, expected] of Object.entries(properties)) {
        expectGhosts(report.properties[name], { ...expected, mcap_sha256: sha256 }, `${file} ${name}`);
      }
    }
  });

  it("get Ghost's BAUD-v1 from M and K alone", async () => {
    for (const { file, path, options, properties } of logsIn('conformance', 'rlb')) {
      const { minOutcomes, downgradeThreshold } = options;
      expectGhosts(await verifyBaud(path, { minOutcomes, downgradeThreshold }), properties['BAUD-v1'], file);
    }
  });

  it("are accused only if their producer is buggy, even where Ghost's recovery bound is broken", async () => {
    for (const { file, path, options, producer } of logsIn('conformance', 'rlb')) {
      expect((await verifyLog(path, options)).verdict, file).toBe(
        producer === 'buggy' ? 'violated' : 'holds',
      );
    }
  });

  it('never hold where Ghost is blind, each for its own reason', async () => {
    for (const { category, path, options } of logsIn('blindspots')) {
      const report = await verifyLog(path, options);
      expect(report.verdict, category).not.toBe('holds');
      expect([...kindsIn(report), ...report.doubts.map(({ kind }) => kind)]).toContain(BLIND_SPOTS[category]);
    }
  });

  it('get a verdict when they are cut', async () => {
    for (const { path, sha256, recoverable_from_complete_chunks: left } of logsIn('truncated')) {
      expect(await verifyLog(path)).toMatchObject({
        verdict: 'violated',
        truncated: true,
        doubts: [],
        parameters: { min_outcomes: 4, downgrade_threshold: 2, max_history: 32 },
        properties: {
          'BAUD-v1': {
            mcap_sha256: sha256,
            cycles_total: left.calibrated_records,
            violations: left.baud_violation_cycles.map((cycle_index: number) => ({ cycle_index })),
          },
        },
      });
    }
  });
});
