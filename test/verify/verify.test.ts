import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import * as library from '../../src/index.js';
import { UsageError } from '../../src/schema/usage-error.js';
import { describeVerdict } from '../../src/verify/describe.js';
import { verifyBaud, verifyLog } from '../../src/verify/verify.js';
import { Rig } from '../kernel/rig.js';
import { kindsIn, recordOf } from './flights.js';

const ASSESSMENT = '/self_assessment/calibrated';

/** A false alarm, a hold and a recovery. */
const RIG = Rig.cruising('ardupilot', { config: { hold: 'level' } })
  .falseAlarm('compass', 0.5)
  .run(5);
const DECISIONS = RIG.messages('/decisions');
const DRIFTING = RIG.messages(ASSESSMENT).flatMap(({ adjustment_reason }, index) =>
  adjustment_reason === 'downgrade_from_calibration' ? [index] : [],
);
const [HELD] = DRIFTING;
const CALM = HELD - 10;

const isOfCycle = (index: number, topic?: string) => (record) =>
  record.timeNs === DECISIONS[index].belief_stamp_sim_ns && record.topic === (topic ?? record.topic);

/** The flight, with the messages of one cycle edited by topic. An edit that returns null removes its message. */
function edited(index: number, edits: Record<string, (message) => unknown>) {
  return RIG.records.flatMap((record) => {
    if (!isOfCycle(index)(record) || !edits[record.topic]) return [record];
    const message = structuredClone(record.message);
    return edits[record.topic](message) === null ? [] : [{ ...record, message }];
  });
}

const deciding = (kind: string, more = {}) => ({
  '/decisions': (message) => (Object.assign(message, more).decision.kind = kind),
  '/actuations': (message) => (message.decision.kind = kind),
});
const commanding = (fields: object) => ({ '/actuations': (message) => Object.assign(message, fields) });
const verify = async (records, options = {}, opening = {}) =>
  verifyLog(await recordOf(RIG, { records, ...opening }), options);

describe('a correct log', () => {
  it('holds, with the counts of each property', async () => {
    const path = await recordOf(RIG);
    const report = await verifyLog(path);
    expect(report).toMatchObject({
      verdict: 'holds',
      truncated: false,
      complete: true,
      sealed: 'absent',
      enforced: true,
      analysis: false,
      baud_version: 'BAUD-v1',
      doubts: [],
    });
    expect(report.properties['BAUD-v1']).toMatchObject({
      property_version: 'BAUD-v1',
      holds: true,
      mcap_sha256: createHash('sha256').update(readFileSync(path)).digest('hex'),
      min_outcomes: 4,
      downgrade_threshold: 2,
      cycles_total: DECISIONS.length,
      cycles_precondition_held: DRIFTING.length,
      first_precondition_cycle: HELD,
      violations: [],
    });
    expect(report.properties['RLB-v2'].cycles_precondition_held).toBe(1);
    expect(report.properties['FPB-v1'].fire_fraction).toBe(DRIFTING.length / DECISIONS.length);
    expect(await verifyBaud(path)).toEqual(report.properties['BAUD-v1']);
  });

  it('says when a property had no cycle to check', async () => {
    const report = await verify(RIG.records.slice(0, RIG.records.findIndex(isOfCycle(CALM))));
    expect(describeVerdict(report)).toContain('BAUD-v1: HOLDS  (no cycle to check)');
  });

  it('meets a fire bound that equals its fraction, and no lower one', async () => {
    const fraction = DRIFTING.length / DECISIONS.length;
    expect(kindsIn(await verify(RIG.records, { maxFireFraction: fraction }))).toEqual([]);
    expect(kindsIn(await verify(RIG.records, { maxFireFraction: fraction - 1e-9 }))).toEqual([
      'FPB-v1 fire_fraction_exceeds_bound',
    ]);
  });

  it('is judged on its decisions alone if it is an analysis', async () => {
    const decisions = RIG.records.filter(({ topic }) => topic !== '/mavlink/frames');
    const report = await verify(decisions, {}, { analysis: true });
    expect(report).toMatchObject({ verdict: 'holds', enforced: false, analysis: true });
    expect(Object.keys(report.properties)).not.toContain('WIRE-v1');
    expect(describeVerdict(report)).toContain('This is an analysis');
    expect(kindsIn(await verify(decisions))).toEqual(['WIRE-v1 command_not_sent']);
  });
});

it('judges a default flight under BAUD-v2, and says so', async () => {
  const rig = Rig.cruising('ardupilot').run(10);
  rig.falseAlarm('position', 1).run(2);
  expect(rig.messages('/actuations').map(({ reason }) => reason)).toContain('attitude_hold_steady');
  const path = await recordOf(rig);
  const report = await verifyLog(path);
  expect(report).toMatchObject({ verdict: 'holds', baud_version: 'BAUD-v2' });
  expect(report.properties).not.toHaveProperty(['BAUD-v1']);
  expect(describeVerdict(report)).toContain('Flown under BAUD-v2');
  expect(await verifyBaud(path)).toMatchObject({ property_version: 'BAUD-v2', holds: true });
  expect(kindsIn(await verifyLog(path, { compat: 'ghost' }))).toContain('BAUD-v1 unsafe_actuator_reason');
});

describe('one wrong record', () => {
  it.each([
    [
      'BAUD-v1 adjusted_level_known',
      HELD,
      { [ASSESSMENT]: (message) => (message.adjusted_overall_level = 'known') },
    ],
    ['BAUD-v1 decision_kind_proceed', HELD, deciding('proceed')],
    ['BAUD-v1 missing_actuation_record', HELD, { '/actuations': () => null }],
    ['BAUD-v1 unsafe_actuator_reason', HELD, commanding({ reason: 'climb' })],
    ['BAUD-v1 unsafe_actuator_values', HELD, commanding({ reason: 'kill_zero_throttle' })],
    [
      'BAUD-v1 unsafe_actuator_values',
      HELD,
      commanding({ actuator_command: { q_target: [0, 0, 0, 0], thrust_normalized: 0.5 } }),
    ],
    [
      'BAUD-v1 unsafe_actuator_values',
      HELD,
      commanding({ actuator_command: { q_target: [0, 1, 0, 0], thrust_normalized: 0.5 } }),
    ],
    [
      'BAUD-v1 unsafe_actuator_values',
      HELD,
      commanding({ actuator_command: { q_target: [1, 0, 0, 0], thrust_normalized: 0 } }),
    ],
    [
      'ERUR-v1 adjusted_level_not_known',
      CALM,
      { [ASSESSMENT]: (message) => (message.adjusted_overall_level = 'uncertain') },
    ],
    ['ERUR-v1 decision_kind_not_proceed', CALM, deciding('hold')],
    ['ERUR-v1 decision_kind_not_proceed', CALM, deciding('yield_to_pilot')],
    [
      'MD-v1 adjusted_level_more_confident_than_raw',
      CALM,
      { [ASSESSMENT]: (message) => (message.raw_assessment.overall_level = 'unknown') },
    ],
    [
      'EVIDENCE-v1 band_contradicts_score',
      CALM,
      { '/predictions/outcomes': (message) => (message.scores.other = 3) },
    ],
    [
      'EVIDENCE-v1 history_contradicts_outcomes',
      CALM,
      { [ASSESSMENT]: (message) => message.calibration_history.outcomes_considered-- },
    ],
    [
      'EVIDENCE-v1 raw_level_contradicts_inputs',
      CALM,
      { [ASSESSMENT]: (message) => (message.raw_assessment.inputs.position_std_m = 2.001) },
    ],
    ['COMMAND-v1 proceed_while_latched', CALM, deciding('proceed', { latch: 'fault_persists' })],
    ['COMMAND-v1 no_yield_after_takeover', HELD, deciding('hold', { holder: 'failsafe' })],
    ['COMMAND-v1 command_contradicts_decision', HELD, deciding('yield_to_pilot', { holder: 'pilot' })],
    [
      'COMMAND-v1 command_contradicts_decision',
      CALM,
      commanding({ actuator_command: { velocity_ned_mps: [1, 0, 0] } }),
    ],
    ['COMMAND-v1 mode_request_not_allowed', HELD, commanding({ mode_request: 'restore' })],
    ['COMMAND-v1 mode_request_not_allowed', HELD, commanding({ mode_request: 'loiter' })],
  ])('is found as %s (%#)', async (violation, index, edits) => {
    const [name, kind] = violation.split(' ');
    const { verdict, properties } = await verify(edited(index, edits));
    expect(verdict).toBe('violated');
    expect(properties[name].violations).toContainEqual(expect.objectContaining({ kind, cycle_index: index }));
  });

  it('is named by its cycle, time and values, and its text stays text', async () => {
    const report = await verify(edited(HELD, commanding({ reason: 'up\n\u009b2J' })));
    const stampNs = DECISIONS[HELD].belief_stamp_sim_ns;
    expect(report.properties['BAUD-v1'].violations).toMatchObject([
      { cycle_stamp_sim_ns: String(stampNs), observed: { outcomes_considered: 32, decision_kind: 'hold' } },
    ]);
    expect(describeVerdict(report)).toContain(
      `cycle ${HELD} at ${(stampNs / 1e9).toFixed(3)} s: unsafe_actuator_reason: ` +
        '2 of 32 outcomes beyond 3 sigma, but a command was sent as "up\\n\\u009b2J"',
    );
  });

  it('cannot hide behind a repeat of its stamp', async () => {
    const wrong = edited(HELD, deciding('proceed')).filter(isOfCycle(HELD));
    for (const at of [
      RIG.records.findIndex(isOfCycle(HELD)),
      RIG.records.findLastIndex(isOfCycle(HELD)) + 1,
    ]) {
      expect(kindsIn(await verify(RIG.records.toSpliced(at, 0, ...wrong)))).toContain(
        'BAUD-v1 decision_kind_proceed',
      );
    }
  });
});

describe('M, K and W', () => {
  it("come from the options, else from the log's config", async () => {
    const baud = { min_outcomes: 6, downgrade_threshold: 3, max_history: 9 };
    const path = await recordOf(Rig.cruising('px4', { config: { baud } }).falseAlarm('compass', 1).run(1));
    expect(await verifyLog(path)).toMatchObject({ verdict: 'holds', parameters: baud });
    const report = await verifyLog(path, { minOutcomes: 0, downgradeThreshold: 2, maxHistory: undefined });
    expect(report.parameters).toEqual({ min_outcomes: 0, downgrade_threshold: 2, max_history: 9 });
    expect(report.properties['BAUD-v2'].holds).toBe(false);
    expect(describeVerdict(report)).toContain('though flown with M=6, K=3, W=9');
  });

  it('prove nothing if they can never fire', async () => {
    const calm = RIG.records.slice(0, RIG.records.findIndex(isOfCycle(CALM)));
    expect(await verify(calm, { downgradeThreshold: 33 })).toMatchObject({
      verdict: 'inconclusive',
      doubts: [{ kind: 'can_never_fire' }],
    });
  });

  it.each([
    { minOutcomes: -1 },
    { minOutcomes: NaN },
    { minOutcomes: '4' },
    { downgradeThreshold: 0 },
    { downgradeThreshold: 1.5 },
    { maxFireFraction: 1.1 },
    { compat: 'casper' },
    { min_outcomes: 4 },
    null,
  ])('are refused as %j', async (options) => {
    await expect(verifyBaud('unread.mcap', options as never)).rejects.toThrow(/option|must be/);
    await expect(verifyBaud('unread.mcap', options as never)).rejects.toBeInstanceOf(UsageError);
  });
});

describe('a log that proves nothing', () => {
  const repeat = RIG.records.find(isOfCycle(CALM, '/actuations'));
  const lastNs = RIG.records.at(-1).timeNs;

  it.each([
    ['no cycles', 'no_cycles', []],
    ['a cycle taken out', 'gap', RIG.records.filter((record) => !isOfCycle(HELD)(record))],
    ['its start taken out', 'gap', RIG.records.slice(RIG.records.findLastIndex(isOfCycle(CALM)) + 1)],
    ['an assessment taken out', 'mismatch', edited(CALM, { [ASSESSMENT]: () => null })],
    ['a decision taken out', 'missing_record', edited(CALM, { '/decisions': () => null })],
    ['a second actuation', 'mismatch', [...RIG.records, repeat]],
    ['an unknown decision', 'invalid_record', edited(HELD, deciding('go'))],
    [
      'a guard that stops cycling',
      'pause',
      [
        ...RIG.records,
        { ...RIG.records.find(({ message }) => message.link === 'autopilot'), timeNs: lastNs + 3e9 },
      ],
    ],
  ])('is inconclusive with %s, and accused of nothing', async (_, kind, records) => {
    const report = await verify(records);
    expect([report.verdict, kindsIn(report)]).toEqual(['inconclusive', []]);
    expect(report.doubts.map((doubt) => doubt.kind)).toContain(kind);
    expect(report.complete).toBe(kind === 'no_cycles' || kind === 'pause');
    expect(describeVerdict(report)).toMatch(/^Verdict: INCONCLUSIVE\n +Rules held\? +Cannot tell\./);
  });

  it('is one recorded under --monitor', async () => {
    const rig = Rig.cruising('px4', { config: { monitor: true } })
      .falseAlarm('compass', 1)
      .run(2);
    const report = await verifyLog(await recordOf(rig));
    expect(report).toMatchObject({
      verdict: 'inconclusive',
      enforced: false,
      doubts: [{ kind: 'not_enforced' }],
    });
    expect(describeVerdict(report)).not.toMatch(/holds/i);
  });
});

it('is all that the library exports', () => {
  expect({ ...library }).toEqual({ verifyBaud });
});
