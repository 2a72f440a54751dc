import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { verifyBaud, verifyLog } from '../../src/verify/verify.js';

const CORPUS = process.env.BAUDGUARD_CORPUS;

function logsIn(folder: string) {
  const directory = join(CORPUS!, 'ghost', folder);
  const entries = JSON.parse(readFileSync(join(directory, 'expected.json'), 'utf8'));
  expect(entries.length).toBeGreaterThan(0);
  return entries.map((entry: { file: string; params: { M: number; K: number } }) => ({
    ...entry,
    path: join(directory, entry.file),
    options: { minOutcomes: entry.params.M, downgradeThreshold: entry.params.K },
  }));
}

describe.skipIf(!CORPUS)("Project Ghost's logs", () => {
  it("get Ghost's verdict, counts and failing cycles", async () => {
    for (const { file, path, options, sha256, properties } of logsIn('conformance')) {
      const { violations, ...report } = await verifyBaud(path, options);
      const { violation_count, violation_cycles_by_kind, ...expected } = properties['BAUD-v1'];
      const byKind: Record<string, number[]> = {};
      for (const { kind, cycle_index } of violations) (byKind[kind] ??= []).push(cycle_index);
      expect(report, file).toMatchObject({ ...expected, mcap_sha256: sha256 });
      expect([violations.length, byKind], file).toEqual([violation_count, violation_cycles_by_kind]);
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
