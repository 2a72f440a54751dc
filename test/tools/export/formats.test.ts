import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { analyzeFile } from '../../../src/tools/analysis/analyze.js';
import { exportLog } from '../../../src/tools/export/export.js';
import { verifyLog } from '../../../src/verify/verify.js';
import { openIndexed } from '../../record/library-reader.js';
import { cut, damaged, editing, eventfulFlight, newFolder, recordOf } from '../report/flights.js';

let rig;
let record: string;

beforeAll(async () => {
  rig = eventfulFlight();
  record = await recordOf(rig);
});

const exported = async (path, format) => (await exportLog(path, format, newFolder())).path;

describe('a tlog', () => {
  let tlog: string;

  beforeAll(async () => {
    tlog = await exported(await recordOf(rig, { allTelemetry: true }), 'tlog');
  });

  function entriesOf(bytes: Buffer) {
    const entries = [];
    for (let offset = 0; offset < bytes.length;) {
      const end = offset + 8 + (bytes[offset + 8] === 0xfd ? 12 : 8) + bytes[offset + 9];
      entries.push({
        unixUs: Number(bytes.readBigUInt64BE(offset)),
        hex: bytes.toString('hex', offset + 8, end),
      });
      offset = end;
    }
    return entries;
  }

  it("holds exactly what crossed the autopilot's link, dated by the GPS", async () => {
    const entries = entriesOf(readFileSync(tlog));
    const frames = rig.messages('/mavlink/frames');
    const crossed = frames.filter(({ link, to }) => link === 'autopilot' || to.includes('autopilot'));
    expect(frames.filter(({ verdict }) => verdict === 'refused').length).toBeGreaterThan(50);
    expect(entries.map(({ hex }) => hex)).toEqual(
      crossed.map(({ bytes }) => Buffer.from(bytes).toString('hex')),
    );

    const clock = rig.messages('/clock').find((each) => each.autopilot_unix_us !== null);
    const endUnixS = (clock.autopilot_unix_us - clock.stamp_ns / 1e3) / 1e6 + rig.nowS;
    expect(entries.at(-1).unixUs / 1e6).toBeCloseTo(endUnixS, 1);
  });

  it("is dated by the computer's clock without a GPS", async () => {
    const edit = editing('/clock', (clock) => ({ ...clock, autopilot_unix_us: null }));
    const beforeMs = Date.now();
    const [first] = entriesOf(readFileSync(await exported(await recordOf(rig, { edit }), 'tlog')));
    expect(first.unixUs / 1e3).toBeGreaterThanOrEqual(beforeMs - 1);
    expect(first.unixUs / 1e3).toBeLessThan(Date.now() + 1000);
  });

  it('gives analyze the faults that the guard saw', async () => {
    const { interventions } = await analyzeFile(tlog, {});
    const holds = rig.records.filter(({ message }) => message.code === 'hold_started');
    expect(interventions.map(({ start_s }) => start_s)).toEqual(
      holds.map(({ timeNs }) => expect.closeTo(timeNs / 1e9, 0)),
    );
  });

  it('is refused for a record with no frames', async () => {
    const edit = (records) => records.filter(({ topic }) => topic !== '/mavlink/frames');
    await expect(exported(await recordOf(rig, { edit }), 'tlog')).rejects.toThrow('no MAVLink frames');
  });
});

describe('a table', () => {
  async function rowsOf(path) {
    const lines = readFileSync(await exported(path, 'csv'), 'utf8')
      .slice(1)
      .trimEnd()
      .split('\r\n');
    const [header, ...rows] = lines.map((line) =>
      [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^",]*)),/g)].map(
        ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare,
      ),
    );
    expect(new Set(rows.map(({ length }) => length))).toEqual(new Set([header.length]));
    return rows.map((row) => Object.fromEntries(row.map((cell, index) => [header[index], cell])));
  }

  it('has a row for each cycle, with its decision, scores and refusals', async () => {
    const rows = await rowsOf(record);
    const cycles = rows.filter(({ cycle }) => cycle !== '');
    expect(cycles.map(({ decision }) => decision)).toEqual(
      rig.messages('/decisions').map(({ decision }) => decision.kind),
    );
    expect(cycles.find(({ decision }) => decision === 'hold')).toMatchObject({
      holder: 'agent',
      command: 'attitude_hold_hold',
      score_compass_ratio: String(
        rig.messages('/predictions/outcomes').find(({ score }) => score >= 3).score,
      ),
      notices: expect.stringContaining('hold, compass ratio'),
      latitude_deg: expect.stringMatching(/^47\./),
    });
    const refused = rig.messages('/mavlink/frames').filter(({ verdict }) => verdict === 'refused');
    expect(rows.reduce((sum, row) => sum + Number(row.frames_refused), 0)).toBe(refused.length);
  });

  it("keeps the log's text as text", async () => {
    const cells = {
      '=1+1': "'=1+1",
      '@SUM(A1)': "'@SUM(A1)",
      '\t-2+3': "' -2+3",
      '007': "'007",
      'a;=1+1': "a;'=1+1",
      'naïve, "quoted"\nnext': 'naïve, "quoted" next',
    };
    const texts = Object.keys(cells);
    const edit = editing('/decisions', (each) => ({ ...each, latch: texts[each.cycle] ?? null }));
    const rows = await rowsOf(await recordOf(rig, { edit }));
    expect(rows.slice(0, texts.length).map(({ latch }) => latch)).toEqual(Object.values(cells));
  });

  it('marks where the record is damaged or cut', async () => {
    const marks = async (path) => (await rowsOf(path)).flatMap(({ missing }) => missing || []);
    expect(await marks(record)).toEqual([]);
    expect(await marks(await damaged(record, 0.5))).toEqual([expect.stringContaining('damaged at byte')]);
    expect(await marks(await cut(record, 0.5))).toEqual(['the record is cut off here']);
  });
});

describe("Ghost's format", () => {
  const isDrifting = ({ adjustment_reason }) => adjustment_reason === 'downgrade_from_calibration';
  const asGhost = async (path) => (await verifyLog(path, { compat: 'ghost' })).properties['BAUD-v1'];
  const relabelled = editing('/actuations', (each) => ({ ...each, reason: 'full_thrust' }));

  async function messagesOn(path, topic) {
    const messages = [];
    for await (const { data } of (await openIndexed(readFileSync(path))).readMessages({ topics: [topic] })) {
      messages.push(JSON.parse(Buffer.from(data).toString()));
    }
    return messages;
  }

  it('keeps every level, decision and reason as recorded', async () => {
    const path = await exported(record, 'ghost');
    for (const topic of ['/self_assessment/calibrated', '/decisions', '/predictions/outcomes']) {
      expect(await messagesOn(path, topic)).toMatchObject(rig.messages(topic));
    }
    const labels = ({ decision, reason, mode_request }) => [decision.kind, reason, mode_request];
    expect((await messagesOn(path, '/actuations')).map(labels)).toEqual(
      rig.messages('/actuations').map(labels),
    );
    expect(await asGhost(path)).toMatchObject({
      holds: true,
      cycles_precondition_held: rig.messages('/self_assessment/calibrated').filter(isDrifting).length,
    });
  });

  it('keeps a violation', async () => {
    const path = await exported(await recordOf(rig, { edit: relabelled }), 'ghost');
    expect((await asGhost(path)).violations[0].kind).toBe('unsafe_actuator_reason');
  });

  it('keeps a cut', async () => {
    const path = await exported(await cut(record, 0.5), 'ghost');
    expect(await verifyLog(path)).toMatchObject({ truncated: true, complete: false });
  });

  it('is refused where it would hide a broken seal or a command', async () => {
    await expect(exported(await damaged(record, 0.5), 'ghost')).rejects.toThrow('seal is broken');
    const edit = editing('/actuations', (each) => ({
      ...each,
      actuator_command: { velocity_ned_mps: [9, 0, 0] },
    }));
    await expect(exported(await recordOf(rig, { edit }), 'ghost')).rejects.toThrow(
      'no shape for the command',
    );
  });

  it.skipIf(!process.env.BAUDGUARD_GHOST)(
    "is judged by Ghost's own verifier as by ours",
    async () => {
      const ghost = async (path) => {
        const args = ['verify-properties', '--json', '--mcap', await exported(path, 'ghost')];
        return JSON.parse(spawnSync(process.env.BAUDGUARD_GHOST, args).stdout.toString()).properties[
          'BAUD-v1'
        ];
      };
      expect(await ghost(record)).toMatchObject({
        holds: true,
        cycles_precondition_held: rig.messages('/self_assessment/calibrated').filter(isDrifting).length,
      });
      expect(await ghost(await recordOf(rig, { edit: relabelled }))).toMatchObject({ holds: false });
    },
    60_000,
  );
});
