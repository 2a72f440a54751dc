// Logs as people really have them.
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyzeFile } from '../../../src/tools/analysis/analyze.js';
import { describeAnalysis } from '../../../src/tools/analysis/describe.js';
import { describeFleet } from '../../../src/tools/analysis/describe-fleet.js';
import { analyzeFleet } from '../../../src/tools/analysis/fleet.js';
import { scratchFolder } from '../../runtime/links/far-ends.js';
import { Dataflash, saved, tlogRecord, Ulog } from '../flight-logs/builders.js';
import { between, EPOCH_S, hoverFrames, hoverTlog, type Hover } from './hover.js';

const LOITER = 5;
const flown = (hover: Hover) => analyzeFile(saved(hoverTlog(hover)));
const heard = (frames) =>
  analyzeFile(
    saved(
      Buffer.concat(
        frames
          .toSorted((a, b) => a.timeS - b.timeS)
          .map(({ timeS, bytes }) => tlogRecord(EPOCH_S + timeS, bytes)),
      ),
    ),
  );

describe('the radio', () => {
  const frames = hoverFrames({ seconds: 30, isValid: (timeS) => timeS < 20 });

  test.each([0.6, 4])('a second link that is %d s late changes nothing', async (lateS) => {
    const both = await heard([
      ...frames,
      ...frames.map(({ timeS, bytes }) => ({ timeS: timeS + lateS, bytes })),
    ]);
    expect(both.interventions).toMatchObject([
      { start_s: expect.closeTo(20, 0), end_s: expect.closeTo(30, 0) },
    ]);
    expect(both.warnings).toContainEqual(expect.stringContaining('heard twice'));
    expect(both.warnings.join()).not.toContain('restart');
  });

  test('a stream that it loses, with most of the rest, has not stopped', async () => {
    const isLost = ({ timeS, stream }) => between(timeS, 5, 7.5) && stream !== 'attitude';
    const lossy = await heard(hoverFrames().filter((frame) => !isLost(frame)));
    expect(lossy.interventions).toEqual([]);
    expect(lossy.warnings).toContainEqual(expect.stringContaining('the radio lost frames'));
  });
});

describe('a flight by hand', () => {
  test('with no position is said to be that, and is no fault', async () => {
    const analysis = await flown({ mode: LOITER, isValid: () => false });
    expect(analysis).toMatchObject({ interventions: [], no_position_s: analysis.airborne_s });
    expect(describeAnalysis(analysis)).toMatch(/flown by hand with no position.*no fault/);
  });

  test('that loses its position is a fault', async () => {
    const { interventions } = await flown({ mode: LOITER, isValid: (timeS) => timeS < 10 });
    expect(interventions).toMatchObject([{ cause: 'estimate' }]);
  });

  test('with no position, in which the vehicle turns over, is an intervention', async () => {
    const { interventions } = await flown({
      mode: LOITER,
      isValid: () => false,
      rollRad: (timeS) => (timeS < 10 ? 0 : 3),
    });
    expect(interventions).toMatchObject([
      { cause: 'drift', channel: 'upset', start_s: expect.closeTo(11.6, 0) },
    ]);
  });
});

describe('with no landed state', () => {
  const sends = (stream: string) => stream !== 'landed';

  test('a flight below its take-off point is a flight', async () => {
    const { airborne_s } = await flown({ sends, heightM: (timeS) => -timeS, downMps: 1 });
    expect(airborne_s).toBeCloseTo(15, 0);
  });

  test("a barometer in the propellers' wash is none", async () => {
    const analysis = await flown({ sends, heightM: () => -2.5 });
    expect(describeAnalysis(analysis)).toContain('never left the ground');
  });

  test('nor is a barometer that drifts up while the autopilot stands by', async () => {
    expect((await flown({ sends, heightM: (timeS) => timeS / 5, standsBy: () => true })).airborne_s).toBe(0);
  });

  test('a hover at 1 m is one, once the autopilot has left standby', async () => {
    const hover = { sends, heightM: (timeS) => Math.min(timeS / 4, 1), standsBy: (timeS) => timeS < 1 };
    expect((await flown(hover)).airborne_s).toBeCloseTo(9, 0);
  });
});

describe('a DataFlash log as text', () => {
  const lines = [
    'FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns',
    'FMT, 1, 23, ATT, QccccCC, TimeUS,DesRoll,Roll,DesPitch,Pitch,DesYaw,Yaw',
    'FMT, 2, 12, EV, QB, TimeUS,Id',
    'FMT, 3, 36, XKF1, QBffffff, TimeUS,C,VN,VE,VD,PN,PE,PD',
    'EV, 1000000, 10',
    'EV, 1000000, 28',
    ...Array.from({ length: 200 }, (_, step) => [
      `ATT, ${1e6 + step * 1e5}, 0, 0, 0, 0, 90, 90`,
      `XKF1, ${1e6 + step * 1e5}, 0, 0, 0, 0, ${step < 100 ? 0 : 5.5}, 0, -10`,
    ]).flat(),
    '',
  ];

  test.each([
    ['as it is', lines.join('\n')],
    ['with a banner and Windows line ends', ['7', '', 'ArduCopter V3.2.1', ...lines].join('\r\n')],
    ['with a byte order mark and no spaces', `\ufeff${lines.join('\n').replaceAll(' ', '')}`],
    ['with a line that is cut', lines.with(50, 'XKF1, 31').join('\n')],
  ])('is read %s', async (_, text) => {
    expect(await analyzeFile(saved(text))).toMatchObject({
      format: 'dataflash',
      airborne_s: expect.closeTo(20, 0),
      interventions: [{ channel: 'position_velocity', start_s: expect.closeTo(10.1, 0) }],
    });
  });
});

test.each([
  ['is slow and uneven throughout is no outage', 60, []],
  ['then stops is one', 30, [{ channel: 'gps_fix' }]],
])('a GPS whose logging %s', async (_, untilS, interventions) => {
  const log = new Ulog();
  for (let stampS = 1; stampS < 60; stampS += 0.25) {
    log.add('vehicle_status', stampS, { arming_state: 2, nav_state: 14 });
    log.add('vehicle_land_detected', stampS, { landed: 0 });
    log.add('vehicle_attitude', stampS, { q: [1, 0, 0, 0] });
    log.add('vehicle_local_position', stampS, { x: 0, y: 0, z: -10, vx: 0, vy: 0, vz: 0 });
    log.add('estimator_status', stampS, { solution_status_flags: 0x37f });
    if ([0, 1, 2].includes(stampS % 5) && stampS < untilS)
      log.add('vehicle_gps_position', stampS, {
        fix_type: 3,
        lat: 1,
        lon: 1,
        alt: 1,
        vel_n_m_s: 0,
        vel_e_m_s: 0,
      });
  }
  expect(await analyzeFile(saved(log.bytes))).toMatchObject({ interventions });
});

test("PX4's old sdlog2 format is refused by name", async () => {
  const log = new Dataflash().add('LPOS', 'fff', { X: 0, Y: 0, Z: 0 });
  await expect(analyzeFile(saved(log.bytes))).rejects.toThrow('sdlog2');
});

describe('a folder', () => {
  function folderOfLogs() {
    const folder = scratchFolder();
    mkdirSync(join(folder, 'day 2'));
    writeFileSync(join(folder, 'a.tlog'), hoverTlog({ isValid: (timeS) => timeS < 10 }));
    writeFileSync(join(folder, 'day 2', 'b.tlog'), hoverTlog({ compassRatio: 0.7 }));
    writeFileSync(join(folder, 'notes.txt'), 'windy');
    symlinkSync(folder, join(folder, 'day 2', 'loop'));
    return folder;
  }

  test('gets one summary, with each log once and the rest skipped', async () => {
    const folder = folderOfLogs();
    const fleet = await analyzeFleet([folder, join(folder, 'a.tlog')]);
    expect(fleet.skipped).toMatchObject([{ file: join(folder, 'notes.txt'), named: false }]);
    expect(fleet.summary).toMatchObject({
      logs: 2,
      airborne_hours: expect.closeTo(40 / 3600, 3),
      interventions_by_channel: { estimate_invalid: 1 },
      advisories_by_channel: { compass_ratio_long: 1 },
    });
    expect(describeFleet(fleet)).toMatch(
      /2 logs, 0.01 hours airborne.\nInterventions: 1.*\n.*estimate_invalid.*\nAdvisories: 1/,
    );
  });

  test('with a named file that is missing is still analysed, and exits 2', () => {
    const args = ['dist/cli/main.js', 'analyze', folderOfLogs(), 'none.ulg', '--json'];
    const { status, stdout } = spawnSync(process.execPath, args, { encoding: 'utf8' });
    expect([status, JSON.parse(stdout).summary.logs]).toEqual([2, 2]);
  });

  test('with no log in it is refused', async () => {
    await expect(analyzeFleet([scratchFolder()])).rejects.toThrow('no flight log in');
  });
});
