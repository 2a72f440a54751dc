import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { auditFleet } from '../../../src/tools/audit/audit.js';
import { describeAudit } from '../../../src/tools/audit/describe.js';
import { scanMcap } from '../../../src/record/mcap-scan.js';
import { baudguard } from '../../runtime/daemon/guard-process.js';
import { HOLD, scratchDirectory } from '../../record/flight.js';
import { because, escalated, flow, type Moment, newKey, recordRun } from './fleet.js';

const many = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, at) => make(at));
const rejected = () => flow({ state: 'REJECTED', reasons: because('prohibited_zone') });
const day = (index: number) => new Date(Date.UTC(2026, 0, 1 + index));

async function insideFourthChunk(path: string): Promise<number> {
  const offsets = [];
  for await (const found of scanMcap(path))
    if (found.type === 'record' && found.chunk) offsets.push(found.offset);
  return offsets[3]! + 100;
}

async function auditOf(moments: Moment[]) {
  const folder = scratchDirectory();
  await recordRun(folder, moments);
  return auditFleet(folder);
}

describe('the figures', () => {
  it('are kept apart for each agent and version of its contract', async () => {
    const { agents } = await auditOf([
      flow({ contract_version: '1.10.0' }),
      flow({ contract_version: '1.9.0', state: 'REJECTED' }),
      flow({ agent_id: '__proto__' }),
    ]);
    expect(agents.map((each) => [each.agent_id, each.contract_version, each.rejection_rate])).toEqual([
      ['__proto__', '1.0.0', 0],
      ['survey', '1.9.0', 1],
      ['survey', '1.10.0', 0],
    ]);
  });

  it("give rejections and escalations per flow and overrides per escalation, without the guard's own flows", async () => {
    const { agents } = await auditOf([
      ...many(4, () => flow()),
      ...many(2, rejected),
      flow(escalated('limit_exceeded', 'OVERRIDE')),
      flow({
        ...escalated('limit_exceeded', 'OVERRIDE'),
        state: 'REJECTED',
        reasons: because('state_changed'),
      }),
      flow({ ...escalated('low_confidence', 'ABORT'), state: 'ABORTED', reasons: because('operator_abort') }),
      flow({ ...escalated('low_confidence'), state: 'ESCALATED', reasons: because('low_confidence') }),
      flow({ source: 'silence' }),
    ]);
    expect(agents[0]).toMatchObject({
      ...{ flows: 10, rejection_rate: 0.3, escalation_rate: 0.4, override_rate: 0.5, hugging_rate: null },
      sources: { proposal: 10, silence: 1 },
      rulings: { OVERRIDE: 2, ABORT: 1 },
      reasons: { prohibited_zone: 2, limit_exceeded: 2, low_confidence: 2, state_changed: 1 },
    });
  });

  it('tell hugging a limit from breaking it', async () => {
    const usages = [0.5, 0.89, 0.9, 1, 1.21];
    const { agents } = await auditOf([
      flow(),
      ...usages.map((max_speed_mps) => flow({ usage: { max_speed_mps } })),
    ]);
    expect(agents[0]).toMatchObject({
      hugging_rate: 0.4,
      limits: { max_speed_mps: { flows: 5, mean_usage: expect.closeTo(0.9), hugging: 2, over: 1 } },
    });
  });

  it('hold confidence against the outcomes that were in the power of the agent', async () => {
    const { agents } = await auditOf([
      flow({ confidence: 1 }),
      flow({ confidence: 0.8, ...escalated('limit_exceeded', 'MODIFY') }),
      flow({
        confidence: 0.3,
        state: 'REJECTED',
        reasons: because('guard_not_proceeding', 'prohibited_zone'),
      }),
      flow({ confidence: 0.1, state: 'ABORTED', reasons: because('guard_intervened') }),
      flow({ confidence: 0.1, state: 'EXECUTING' }),
    ]);
    expect(agents[0]?.overconfidence).toBeCloseTo((0 + 0.8 + 0.3) / 3);
    expect(agents[0]?.confidence).toEqual({
      flows: 3,
      brier_score: expect.closeTo((0 + 0.64 + 0.09) / 3),
      bands: [
        { from: 0.2, to: 0.4, flows: 1, mean_confidence: 0.3, success_rate: 0 },
        { from: 0.8, to: 1, flows: 2, mean_confidence: 0.9, success_rate: 0.5 },
      ],
    });
  });

  it('count a flow once, though it spans two files, whatever their names', async () => {
    const [made, folder] = [scratchDirectory(), scratchDirectory()];
    const states = (['VALIDATING', 'EXECUTING', 'CLOSED'] as const).map((state) =>
      flow({ dfid: 'a', state }),
    );
    await recordRun(made, [states[0]!, states[1]!, 'new file', states[2]!]);
    copyFileSync(join(made, 'flight-000001.mcap'), join(folder, 'z.mcap'));
    copyFileSync(join(made, 'flight-000002.mcap'), join(folder, 'A.MCAP'));
    expect(await auditFleet(folder)).toMatchObject({
      records: 2,
      flows: 1,
      agents: [{ states: { CLOSED: 1 } }],
    });
  });
});

describe("a fleet's folder", () => {
  it('counts the fullest copy of a record once, and names the others', async () => {
    const folder = scratchDirectory();
    const moments = many(40, () => flow());
    const path = await recordRun(join(folder, 'vehicle'), moments, { key: newKey() });
    writeFileSync(join(folder, 'a-cut.mcap'), readFileSync(path).fill(0, await insideFourthChunk(path)));
    copyFileSync(path, join(folder, 'z-copy.mcap'));
    symlinkSync(folder, join(folder, 'vehicle/loop'));
    const { flows, records, problems } = await auditFleet(folder);
    expect([records, flows]).toEqual([1, 40]);
    expect(problems.map(({ file, kind }) => `${file} ${kind}`)).toEqual([
      'a-cut.mcap duplicate',
      'z-copy.mcap duplicate',
    ]);
  });

  it('keeps two runs apart that booted to the same date', async () => {
    vi.setSystemTime(0);
    onTestFinished(() => void vi.useRealTimers());
    const [folder, key] = [scratchDirectory(), newKey()];
    await recordRun(folder, [flow()], { key });
    await recordRun(folder, [flow()], { key });
    expect(await auditFleet(folder)).toMatchObject({ records: 2, vehicles: 1, problems: [] });
  });

  it('names each bad file, and counts all that survives', async () => {
    const folder = scratchDirectory();
    const spoil = async (name: string, change: (bytes: Buffer, at: number) => Buffer) => {
      const moments = many(80, () => flow({ agent_id: name }));
      const path = await recordRun(join(folder, 'site', name), moments, { key: newKey() });
      writeFileSync(path, change(readFileSync(path), await insideFourthChunk(path)));
    };
    await spoil('cut', (bytes, at) => bytes.subarray(0, at));
    await spoil('damaged', (bytes, at) => bytes.fill(7, at, at + 20));
    await recordRun(join(folder, 'analysis'), [flow()], { analysis: true });
    for (const name of ['empty\x1b[2J.mcap', '._flight-000001.mcap', 'notes.txt'])
      writeFileSync(join(folder, name), '');

    const report = await auditFleet(folder);
    expect(Object.fromEntries(report.problems.map(({ file, kind }) => [file, kind]))).toEqual({
      'analysis/flight-000001.mcap': 'skipped',
      'empty\x1b[2J.mcap': 'unreadable',
      'site/cut/flight-000001.mcap': 'truncated',
      'site/damaged/flight-000001.mcap': 'damaged',
    });
    expect(report.agents.map(({ flows }) => flows > 0 && flows < 80)).toEqual([true, true]);
    expect(describeAudit(report)).toContain('empty\uFFFD[2J.mcap: unreadable: it is empty');
  });
});

describe('drift', () => {
  const worsening = (flight: number) => many(10, (index) => (index < flight ? rejected() : flow()));

  it("follows GPS time across vehicles, and not the files' names or dates", async () => {
    const folder = scratchDirectory();
    for (const flight of [3, 8, 0, 5, 1, 7, 4, 2, 6]) {
      await recordRun(join(folder, `vehicle-${flight % 2}`), worsening(flight), { gpsDate: day(flight) });
    }
    await recordRun(join(folder, 'indoors'), worsening(9));
    const report = await auditFleet(folder);
    expect(report.agents[0]?.drift).toMatchObject({
      flagged: true,
      ordered_by: 'gps_time',
      flights_left_out: 1,
    });
    expect(describeAudit(report)).toContain('FLAGGED: rejection rate rose from 10.0% to 70.0%');
  });

  it('follows the armings of one vehicle that has no GPS', async () => {
    const report = await auditOf(many(8, (flight) => [...worsening(8 - flight), { armed: false }]).flat());
    expect(report.flights).toBe(8);
    expect(report.agents[0]?.drift).toMatchObject({ flagged: true, ordered_by: 'file_number' });
    expect(describeAudit(report)).toContain('rejection rate fell');
  });

  it('is not judged on a few flights', async () => {
    expect(describeAudit(await auditOf(worsening(5)))).toContain('not judged');
  });
});

describe('baudguard audit', () => {
  it('prints JSON alone, and writes tables that DuckDB joins', async () => {
    const [folder, out] = [scratchDirectory(), join(scratchDirectory(), 'new', 'tables')];
    const justification = `=1+1 "río" 🚁\n'); DROP TABLE flows; --`;
    const overridden = flow({
      ...escalated('limit_exceeded', 'OVERRIDE'),
      justification,
      usage: { a: 0.2, b: 1.5 },
    });
    await recordRun(join(folder, 'a'), [{}, HOLD, HOLD, overridden], { key: newKey(), gpsDate: day(0) });
    await recordRun(join(folder, 'b'), [flow({ source: 'link', proposal: null, action: null })]);
    const { stdout, code } = await baudguard(['audit', folder, '--json', '--parquet', out]);
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { flights: 2, cycles: 5, flows: 2 }]);
    expect(readdirSync(out)).toEqual([
      'cycles.parquet',
      'flights.parquet',
      'flows.parquet',
      'orders.parquet',
    ]);

    const database = await (await DuckDBInstance.create()).connect();
    const rows = async (sql: string) =>
      (await database.runAndReadAll(sql.replace(/@(\w+)/g, `'${out}/$1.parquet'`))).getRowsJson();
    expect(
      await rows('FROM @flights SELECT epoch_ms(start_time)::DOUBLE, holds, sealed ORDER BY file'),
    ).toEqual([
      [+day(0), 1, 'valid'],
      [null, 0, 'absent'],
    ]);
    expect(
      await rows(
        `FROM @cycles JOIN @flights USING (flight_id) SELECT file, time_s WHERE decision = 'hold' ORDER BY 2`,
      ),
    ).toEqual([0.1, 0.2].map((timeS) => ['a/flight-000001.mcap', timeS]));
    const columns = 'justification, operator, nearest_limit, confidence';
    expect(await rows(`FROM @flows JOIN @flights USING (flight_id) SELECT ${columns} ORDER BY file`)).toEqual(
      [
        [justification, 'safety-pilot', 'b', 0.9],
        [null, null, null, null],
      ],
    );
  });

  it('refuses, in one line, a folder that is missing or holds no record, and tables that it cannot write', async () => {
    const folder = scratchDirectory();
    mkdirSync(join(folder, 'empty'));
    const path = await recordRun(folder, [{}]);
    await expect(auditFleet(join(folder, 'missing'))).rejects.toThrow(/missing: no such file or directory$/);
    await expect(auditFleet(join(folder, 'empty'))).rejects.toThrow('holds no flight record');
    await expect(auditFleet(folder, { parquetDirectory: path })).rejects.toThrow(
      /^cannot write .*flights.parquet/,
    );
  });
});
