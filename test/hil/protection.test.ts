import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { fly } from '../../hil/protection/fly.js';
import { writePage } from '../../hil/protection/page.js';
import { groupFlights, planRuns, type RunSelection } from '../../hil/protection/plan.js';
import type { Row } from '../../hil/protection/row.js';
import { readRows, writeRows } from '../../hil/protection/rows-file.js';
import { judgeRows } from '../../hil/protection/targets.js';
import { requireResultsFile } from '../../hil/results-file.js';

const ONE: RunSelection = {
  autopilot: ['sim-ardupilot'],
  fault: ['gps_loss'],
  channel: ['gps_fix'],
  wind: ['cross'],
  guard: ['default'],
  seed: [1],
};

async function flyPart(selection: Partial<RunSelection>): Promise<Row[]> {
  const rows: Row[] = [];
  for (const runs of groupFlights(planRuns({ ...ONE, ...selection })).values())
    rows.push(...(await fly(runs)));
  return rows;
}

function made(figures: Partial<Row>): Row {
  return {
    ...planRuns(ONE)[0]!,
    intervention_after_s: 0.4,
    cause: 'gps_fix',
    bad_outcomes: 2,
    stopped_before_onset: false,
    distance_10s_m: 5,
    distance_30s_m: 10,
    distance_touchdown_m: 20,
    touchdown_horizontal_mps: 1,
    touchdown_vertical_mps: 0.5,
    off_path_m: 10,
    hold_distance_m: 20,
    hold_height_m: 30,
    resumed: false,
    end_s: 40,
    worst_lag_s: 0,
    ...figures,
  };
}

const misses = (rows: Row[]) =>
  judgeRows(rows)
    .filter(({ met }) => !met)
    .map(({ measured }) => measured);
const scratch = (name: string) => join(mkdtempSync(join(tmpdir(), 'protection-')), name);

describe('the matrix, on the simulator', () => {
  it('lands nearer with the guard than without when GPS is lost, and nearest by default', async () => {
    const rows = await flyPart({ guard: ['off', 'level', 'default'] });
    const [off, level, steady] = rows.map((row) => row.distance_touchdown_m ?? NaN);
    expect(level).toBeLessThan(off!);
    expect(steady).toBeLessThan(level! / 2);
    for (const row of rows) expect(row.touchdown_vertical_mps).toBeLessThan(1);
  });

  it('gives the agent the vehicle back, close by, after each false alarm', async () => {
    const channel = ['gps_fix', 'compass_ratio'] as const;
    const rows = await flyPart({ autopilot: ['sim-px4'], fault: ['false_alarm'], channel });
    expect(rows.map(({ cause, resumed }) => [cause, resumed])).toEqual(channel.map((name) => [name, true]));
    expect(misses(rows)).toEqual([]);
  });

  it('does not land for a GPS dropout of 3 s', async () => {
    expect(await flyPart({ fault: ['gps_dropout'] })).toMatchObject([
      { cause: 'gps_fix', resumed: true, distance_touchdown_m: null },
    ]);
  });
});

describe('the plan', () => {
  it('flies one seed of every cell before the next seed', () => {
    const runs = planRuns({ ...ONE, wind: ['calm', 'tail'], seed: [1, 2] });
    expect(runs.map(({ wind, seed }) => `${wind} ${seed}`)).toEqual([
      'calm 1',
      'gusty 1',
      'calm 2',
      'gusty 2',
    ]);
  });

  it('refuses a setting that the guard would refuse', () => {
    expect(() => planRuns({ ...ONE, set: { hold_timeout_s: -1 } })).toThrow(/hold_timeout_s/);
  });
});

describe('the targets', () => {
  it('judge the mean of the seeds, and the worst', () => {
    const landing = (distances: number[]) =>
      distances.map((m, seed) => made({ seed, distance_touchdown_m: m }));
    expect(misses(landing([1, 4, 40]))).toEqual([]);
    expect(misses(landing([4, 4, 40]))).toEqual(['16.0 m, at worst 40 m, at 1.0 m/s']);
    expect(misses(landing([1, 3, 41]))).toEqual(['15.0 m, at worst 41 m, at 1.0 m/s']);
  });

  it('excuse a hard touchdown only where the unguarded one is as hard', () => {
    const guarded = made({ fault: 'gyro_drift', touchdown_vertical_mps: 3 });
    const unguarded = (sinkMps: number | null) =>
      made({ fault: 'gyro_drift', guard: 'off', off_path_m: 99, touchdown_vertical_mps: sinkMps });
    expect(misses([guarded, unguarded(4)])).toEqual([]);
    expect(misses([guarded, unguarded(2)])).toEqual(['3.0 m/s against 2.0 m/s']);
    expect(misses([guarded, unguarded(null)])).toEqual(['3.0 m/s']);
  });

  it('call a landing needless where the unguarded vehicle flies on along its path', () => {
    const unguarded = made({ fault: 'gps_jump', guard: 'off', distance_touchdown_m: null });
    expect(misses([made({ fault: 'gps_jump' }), unguarded])).toEqual(['1 of 1 land']);
  });

  it('count a false alarm that never came as a miss', () => {
    const unforced = made({ fault: 'false_alarm', channel: 'gps_fix', hold_distance_m: null });
    expect(misses([unforced])).toEqual(['the alarm could not be forced']);
  });
});

describe('the results', () => {
  it('are read back as they were written', () => {
    const path = scratch('rows.json');
    writeRows(path, [made({})]);
    expect(readRows(path)).toEqual([made({})]);
  });

  it('never replace a file that holds something else', () => {
    const path = scratch('package.json');
    writeFileSync(path, '{ "name": "mine" }');
    expect(() => readRows(path)).toThrow(/does not hold rows/);
  });

  it('show a miss in bold, a short cell with its count, and a missing one as not flown', () => {
    const path = scratch('page.md');
    writePage(path, [made({ distance_touchdown_m: 200 }), made({ guard: 'off', fault: 'gps_jump' })]);
    const page = readFileSync(path, 'utf8');
    expect(page).toMatch(/cross +\| not flown +\| \*\*after 0.4 s; 5\/10 m; down 200 m.*\*\* \(n=1\)/);
    expect(readFileSync(path.replace('.md', '.svg'), 'utf8')).not.toContain('NaN');
  });

  it('are written over earlier results, and never over another page', () => {
    const path = scratch('page.md');
    writePage(path, [made({})]);
    expect(() => requireResultsFile(path, '--page')).not.toThrow();
    writeFileSync(path, '# My notes\n');
    expect(() => requireResultsFile(path, '--page')).toThrow(/does not hold earlier results/);
  });
});
