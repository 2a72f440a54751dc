import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import * as library from '../../src/index.js';
import { FlightLog } from '../../src/record/flight-log.js';
import type { LogRecord } from '../../src/schema/records.js';
import { UsageError } from '../../src/schema/usage-error.js';
import { describeVerdict } from '../../src/verify/describe.js';
import { verifyBaud, verifyLog } from '../../src/verify/verify.js';
import { CYCLE_NS, HOLD, cycle, cycles, recordOptions, writeLog } from '../record/flight.js';
import type { CycleShape } from '../record/flight.js';
import { chunkSpans } from '../record/library-reader.js';

const PROCEEDS: CycleShape = { ...HOLD, kind: 'proceed' };

const without = (records: LogRecord[], topic: string, index: number) =>
  records.filter((record) => record.topic !== topic || record.timeNs !== index * CYCLE_NS);

describe('BAUD-v1', () => {
  it('holds, with its counts, when each drifting cycle holds', async () => {
    const path = await writeLog(cycles(20, { 12: HOLD, 13: HOLD }));
    const sha256 = createHash('sha256').update(readFileSync(path)).digest('hex');
    const report = await verifyLog(path);
    expect(report).toEqual({
      verdict: 'holds',
      truncated: false,
      complete: true,
      sealed: 'absent',
      enforced: true,
      parameters: { min_outcomes: 4, downgrade_threshold: 2, max_history: 32 },
      doubts: [],
      properties: {
        'BAUD-v1': {
          property_version: 'BAUD-v1',
          holds: true,
          verdict: 'holds',
          mcap_sha256: sha256,
          min_outcomes: 4,
          downgrade_threshold: 2,
          cycles_total: 20,
          cycles_precondition_held: 2,
          first_precondition_cycle: 12,
          first_precondition_cycle_stamp_sim_ns: '1200000000',
          violations: [],
        },
      },
    });
    expect(describeVerdict(report).split('\n')[0]).toBe(
      'BAUD-v1: HOLDS  (M=4, K=2, 2/20 cycles under drift)',
    );
  });

  it.each<[string, CycleShape, string[]]>([
    ['a level that stays known', { ...HOLD, level: 'known' }, ['adjusted_level_known']],
    ['a decision to proceed', PROCEEDS, ['decision_kind_proceed']],
    ['a command with another reason', { ...HOLD, command: 'climb' }, ['unsafe_actuator_reason']],
    [
      'no reaction at all',
      { beyond5: 2, command: 'climb' },
      ['adjusted_level_known', 'decision_kind_proceed'],
    ],
    ['one outcome in each bad band', { ...PROCEEDS, beyond3: 1, beyond5: 1 }, ['decision_kind_proceed']],
    ['exactly M outcomes', { ...PROCEEDS, outcomes: 4 }, ['decision_kind_proceed']],
    ['M - 1 outcomes', { ...PROCEEDS, outcomes: 3 }, []],
    ['K - 1 bad outcomes', { ...PROCEEDS, beyond3: 1 }, []],
    ['a kill', { ...HOLD, level: 'unknown', kind: 'engage_kill', command: 'kill_zero_throttle' }, []],
    ['a yield with no command', { ...HOLD, kind: 'yield_to_pilot', command: undefined }, []],
  ])('judges %s', async (_, shape, kinds) => {
    const { holds, violations } = await verifyBaud(await writeLog(cycles(5, { 3: shape })));
    expect(violations.map(({ cycle_index, kind }) => [cycle_index, kind])).toEqual(
      kinds.map((kind) => [3, kind]),
    );
    expect(holds).toBe(kinds.length === 0);
  });

  it.each([2, 4])('blames drifting cycle %i of 5 for having no actuation', async (index) => {
    const path = await writeLog(without(cycles(5, { [index]: HOLD }), '/actuations', index));
    expect((await verifyBaud(path)).violations).toMatchObject([
      { cycle_index: index, kind: 'missing_actuation_record', observed: { decision_kind: null } },
    ]);
  });

  it('reports the stamp and the values that it saw', async () => {
    const report = await verifyLog(await writeLog(cycles(5, { 3: { ...HOLD, command: 'up\nup' } })));
    expect(report.properties['BAUD-v1'].violations).toEqual([
      {
        cycle_index: 3,
        kind: 'unsafe_actuator_reason',
        cycle_stamp_sim_ns: '300000000',
        observed: {
          outcomes_considered: 8,
          count_beyond_3_std: 2,
          count_beyond_5_std: 0,
          adjusted_overall_level: 'uncertain',
          decision_kind: 'hold',
          has_actuator_command: true,
          actuation_reason: 'up\nup',
        },
      },
    ]);
    expect(describeVerdict(report).split('\n').slice(0, 2)).toEqual([
      'BAUD-v1: VIOLATED  (M=4, K=2, 1/5 cycles under drift, 1 violation)',
      '  cycle 3 at 0.300 s: unsafe_actuator_reason: 2 of 8 outcomes beyond 3 sigma, but a command was sent as "up\\nup"',
    ]);
  });

  it('joins records by stamp, whichever comes first', async () => {
    const records = cycles(6, { 2: HOLD, 4: PROCEEDS });
    const actuations = records.filter(({ topic }) => topic === '/actuations');
    const others = records.filter(({ topic }) => topic !== '/actuations');
    for (const order of [actuations.concat(others), others.concat(actuations)]) {
      const { doubts, properties } = await verifyLog(await writeLog(order));
      expect([doubts, properties['BAUD-v1'].violations]).toMatchObject([[], [{ cycle_index: 4 }]]);
    }
  });

  it('lets no record hide a violation by repeating its stamp', async () => {
    for (const records of [cycle(0, PROCEEDS).concat(cycle(0)), cycle(0).concat(cycle(0, PROCEEDS))]) {
      expect((await verifyLog(await writeLog(records))).verdict).toBe('violated');
    }
  });
});

describe('M, K and W', () => {
  it("come from the options, else from the log's config", async () => {
    const baud = { min_outcomes: 6, downgrade_threshold: 3, max_history: 9 };
    const path = await writeLog(cycles(3, { 1: PROCEEDS }), { baud });
    expect(await verifyLog(path)).toMatchObject({ verdict: 'holds', parameters: baud });
    expect(
      await verifyLog(path, { minOutcomes: 0, downgradeThreshold: 2, maxHistory: undefined }),
    ).toMatchObject({
      verdict: 'violated',
      parameters: { min_outcomes: 0, downgrade_threshold: 2, max_history: 9 },
    });
  });

  it.each([
    { minOutcomes: -1 },
    { minOutcomes: NaN },
    { minOutcomes: '4' },
    { downgradeThreshold: 0 },
    { downgradeThreshold: 1.5 },
    { min_outcomes: 4 },
    null,
  ])('are refused as %j', async (options) => {
    await expect(verifyBaud(await writeLog(cycles(1)), options as never)).rejects.toBeInstanceOf(UsageError);
  });
});

describe('a log that proves nothing', () => {
  async function withGap(): Promise<string> {
    const log = await FlightLog.open(recordOptions());
    for (const record of cycle(0, HOLD).slice(0, 2)) log.write(record);
    log.markGap({ cause: 'queue_full', records_lost: 2, first_stamp_ns: 0, last_stamp_ns: 0 });
    await log.close();
    return log.path;
  }

  async function withDamage(records: LogRecord[], chunk: number): Promise<string> {
    const path = await writeLog(records);
    const bytes = readFileSync(path);
    bytes[(await chunkSpans(bytes))[chunk]!.end - 20]! ^= 0xff;
    writeFileSync(path, bytes);
    return path;
  }

  it.each<[string, string, () => Promise<string>]>([
    ['no cycles', 'no_cycles', () => writeLog([])],
    ['--monitor', 'not_enforced', () => writeLog(cycles(5, { 2: HOLD }), { monitor: true })],
    ['a marked gap', 'gap', withGap],
    ['a cycle taken out', 'gap', () => writeLog([...cycle(0), ...cycle(2)])],
    ['a damaged chunk', 'damage', () => withDamage(cycles(30), 2)],
    ['a damaged opening', 'damage', () => withDamage(cycles(30), 0)],
    [
      'an assessment taken out',
      'mismatch',
      () => writeLog(without(cycles(3), '/self_assessment/calibrated', 1)),
    ],
    ['a second actuation', 'mismatch', () => writeLog([...cycle(0, HOLD), cycle(0)[3]!])],
    ['a count that is NaN', 'invalid_record', () => writeLog(cycles(3, { 1: { beyond3: NaN } }))],
    [
      'an unknown decision',
      'invalid_record',
      () => writeLog(cycles(3, { 1: { ...HOLD, kind: 'go' as never } })),
    ],
  ])('is inconclusive with %s, and never said to hold', async (_, kind, write) => {
    const report = await verifyLog(await write());
    expect([report.verdict, report.doubts[0]?.kind]).toEqual(['inconclusive', kind]);
    expect(report.properties['BAUD-v1']).toMatchObject({ holds: false, violations: [] });
    expect(report.enforced).toBe(kind !== 'not_enforced');
    expect(report.complete).toBe(kind === 'no_cycles' || kind === 'not_enforced');
    expect(describeVerdict(report)).toMatch(/^BAUD-v1: INCONCLUSIVE/);
    expect(describeVerdict(report)).not.toMatch(/holds/i);
  });

  it.each([3, 27])('is still violated by cycle %i when another chunk is damaged', async (index) => {
    const report = await verifyLog(await withDamage(cycles(30, { [index]: PROCEEDS }), 2));
    expect(report).toMatchObject({ verdict: 'violated', complete: false });
  });
});

describe('a cut log', () => {
  it('is judged on the chunks that survive', async () => {
    const path = await writeLog(cycles(24, { 7: HOLD, 8: HOLD, 20: PROCEEDS }));
    const bytes = readFileSync(path);
    const spans = await chunkSpans(bytes);
    for (let size = 8; size < bytes.length; size += 13) {
      writeFileSync(path, bytes.subarray(0, size));
      const cyclesLeft = 8 * spans.slice(1).filter(({ end }) => end <= size).length;
      const report = await verifyLog(path);
      expect(report, `${size} bytes`).toMatchObject({
        verdict: { 0: 'inconclusive', 8: 'holds', 16: 'holds', 24: 'violated' }[cyclesLeft],
        truncated: true,
        complete: false,
        properties: { 'BAUD-v1': { cycles_total: cyclesLeft } },
      });
      expect(describeVerdict(report)).toContain('The log is cut at its end.');
    }
  });

  it('is not blamed for an actuation that was cut off', async () => {
    const path = await writeLog(cycles(3, { 2: HOLD }).slice(0, -1));
    writeFileSync(path, readFileSync(path).subarray(0, -1));
    expect(await verifyLog(path)).toMatchObject({ verdict: 'holds', truncated: true });
  });
});

it('is all that the library exports', () => {
  expect({ ...library }).toEqual({ verifyBaud });
});
