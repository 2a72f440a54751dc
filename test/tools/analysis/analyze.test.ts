import { describe, expect, test } from 'vitest';
import { analyzeFile, type AnalyzeOptions } from '../../../src/tools/analysis/analyze.js';
import { FlightLog } from '../../../src/record/flight-log.js';
import { configSchema } from '../../../src/schema/config.js';
import { saved, Ulog } from '../flight-logs/builders.js';
import { scratchFolder } from '../../runtime/links/far-ends.js';
import { between, hoverFrames, hoverTlog, jumpAt, type Hover } from './hover.js';

const analyze = (bytes: Buffer, options?: AnalyzeOptions) => analyzeFile(saved(bytes), options);
const flown = (hover: Hover) => analyze(hoverTlog(hover));
const near = (seconds: number, withinS = 0.25) =>
  expect.toSatisfy((value: number) => Math.abs(value - seconds) <= withinS, `near ${seconds}`);
const saying = (...texts: string[]) =>
  expect.arrayContaining(texts.map((text) => expect.stringContaining(text)));
const without =
  (...streams: string[]) =>
  (stream: string) =>
    !streams.includes(stream);

describe('what it finds', () => {
  test('a healthy log that starts in the air has no intervention', async () => {
    expect(await flown({})).toEqual({
      format: 'tlog',
      autopilot: 'ardupilot',
      airframe: 'quadrotor',
      duration_s: 20,
      airborne_s: near(20),
      no_position_s: 0,
      cycles: 201,
      warnings: ['the log ends while the vehicle is airborne'],
      interventions: [],
      advisories: [],
    });
  });

  test('a jump is drift, and the stretch ends without a latch', async () => {
    const { interventions } = await flown({ northM: jumpAt(5), seconds: 40 });
    expect(interventions).toMatchObject([
      { start_s: near(5.1), cause: 'drift', channel: expect.stringMatching(/^position_velocity/) },
    ]);
    expect(interventions[0].end_s).toBeLessThan(35);
  });

  test('flight with no valid position is an intervention from the start', async () => {
    expect((await flown({ isValid: () => false })).interventions).toMatchObject([
      { start_s: near(0), end_s: near(20), cause: 'estimate', channel: 'estimate_invalid' },
    ]);
  });

  test('one stream that stops while the others go on is stale', async () => {
    const sends = (stream: string, timeS: number) => stream !== 'position' || !between(timeS, 5, 10);
    expect((await flown({ sends })).interventions).toMatchObject([
      { start_s: near(6.5), end_s: near(10), cause: 'stale', channel: 'position_stale' },
    ]);
  });

  test('heartbeats alone are stale telemetry, not a run of gaps', async () => {
    const sends = (stream: string, timeS: number) => stream === 'heartbeat' || !between(timeS, 5, 12);
    expect((await flown({ sends })).interventions).toMatchObject([{ cause: 'stale', end_s: near(12) }]);
  });

  test.each([
    ['is a jump', 0, [{ cause: 'drift', start_s: near(5.1) }]],
    ['with a new reset counter is a reset', 1, []],
  ])("a step of 5 m %s, in seconds from a ULog's header", async (_name, resets, interventions) => {
    const log = new Ulog(100);
    for (let step = 20; step < 100; step++) {
      const [stampS, stepped] = [100 + step / 10, step < 50 ? 0 : 1];
      const position = {
        x: 5 * stepped,
        y: 0,
        z: -10,
        vx: 0,
        vy: 0,
        vz: 0,
        xy_reset_counter: resets * stepped,
      };
      log.add('vehicle_status', stampS, { arming_state: 2, nav_state: 14 });
      log.add('vehicle_land_detected', stampS, { landed: 0 });
      log.add('vehicle_attitude', stampS, { q: [1, 0, 0, 0] });
      log.add('vehicle_local_position', stampS, position);
      log.add('estimator_status', stampS, { solution_status_flags: 0x37f });
    }
    expect(await analyze(log.bytes)).toMatchObject({ autopilot: 'px4', interventions });
  });
});

describe('time', () => {
  test.each([
    [1, -523, 'back 52'],
    [10, -523, 'back 52'],
    [10, 3369, 'forward 3369'],
    [10, 1.7e9, 'forward'],
  ])("at %i Hz, goes on across a recorder's clock that steps by %i s", async (hz, stepS, words) => {
    const clockS = (timeS: number) => timeS + (timeS > 8 ? stepS : 0);
    const { warnings, ...rest } = await flown({ hz, clockS, isValid: (timeS) => timeS < 15 });
    expect(rest).toMatchObject({ duration_s: near(20), interventions: [{ start_s: near(15) }] });
    expect(warnings.filter((warning) => /clock|gap/.test(warning))).toEqual([
      expect.stringContaining(`clock jumps ${words}`),
    ]);
  });

  test.each([3, 100])("a logger's gap of %i s is a warning, and keeps its length", async (gapS) => {
    const hover = { seconds: 15 + gapS, northM: jumpAt(7), isValid: (timeS: number) => timeS < 12 + gapS };
    expect(await flown({ ...hover, sends: (_, timeS) => !between(timeS, 5, 5 + gapS) })).toMatchObject({
      airborne_s: near(15),
      warnings: saying(`gap of ${gapS}.0 s at 5.0 s`),
      interventions: [{ start_s: near(12 + gapS) }],
    });
  });

  test('a gap does not split an intervention', async () => {
    const { interventions } = await flown({
      isValid: () => false,
      sends: (_, timeS) => !between(timeS, 5, 8),
    });
    expect(interventions).toHaveLength(1);
  });

  test('goes on across a reboot, and compares nothing across it', async () => {
    const second = hoverTlog({ northM: () => 500, isValid: (timeS) => timeS < 10 });
    expect(await analyze(Buffer.concat([hoverTlog(), second]))).toMatchObject({
      warnings: saying('clock jumps back', 'restarts at 20.0 s'),
      interventions: [{ start_s: near(30) }],
    });
  });

  test('many troubles of a kind are counted, not listed', async () => {
    const { warnings } = await flown({ seconds: 40, sends: (_, timeS) => !between(timeS % 5, 3, 5) });
    expect(warnings.filter((warning) => warning.includes('gap'))).toHaveLength(4);
    expect(warnings).toContain('there are 8 gaps in all');
  });
});

describe('what a log lacks', () => {
  test('telemetry that is slow throughout is a warning', async () => {
    const sends = (_: string, timeS: number) => timeS % 2 === 0;
    expect(await flown({ hz: 1, seconds: 40, sends })).toMatchObject({
      warnings: saying('attitude is slow throughout', 'position is slow throughout'),
      interventions: [],
    });
  });

  test('a slow stream that stops is still stale', async () => {
    const sends = (stream: string, timeS: number) => stream !== 'position' || timeS <= 10;
    expect((await flown({ hz: 1, sends })).interventions).toMatchObject([
      { cause: 'stale', start_s: near(13.5) },
    ]);
  });

  test('with no local position or estimator status, a jump in the global position still shows', async () => {
    expect(await flown({ sends: without('position', 'estimator'), northM: jumpAt(5) })).toMatchObject({
      warnings: saying('no local position', 'no estimator status'),
      interventions: [{ cause: 'drift', start_s: near(5.1) }],
    });
  });

  test('with no landed state, airborne means armed and above 1.5 m', async () => {
    const climb = { heightM: (timeS: number) => timeS / 4, downMps: -0.25, isValid: () => false };
    expect(await flown({ ...climb, sends: without('landed') })).toMatchObject({
      airborne_s: near(14),
      warnings: saying('no landed state'),
      interventions: [{ start_s: near(6.1) }],
    });
  });

  test("old ArduCopter's upward vertical speed is no fault", async () => {
    const climb = { heightM: (timeS: number) => 2 * timeS, downMps: 2 };
    expect(await flown({ ...climb, sends: without('position', 'estimator') })).toMatchObject({
      warnings: saying('not checked against each other'),
      interventions: [],
    });
    expect((await flown(climb)).interventions).not.toEqual([]);
  });

  test('a log with no vehicle is read, and says so', async () => {
    expect(await flown({ sends: without('heartbeat') })).toMatchObject({
      autopilot: null,
      cycles: 0,
      warnings: saying('no telemetry from a PX4 or ArduPilot vehicle'),
    });
  });
});

describe('whose telemetry', () => {
  test("only the autopilot's own component counts", async () => {
    expect((await analyze(hoverTlog({}, { componentId: 154, northM: () => 50 }))).interventions).toEqual([]);
  });

  test('the first vehicle is judged, unless the config names another', async () => {
    const bytes = hoverTlog({ systemId: 7 }, { systemId: 9, isValid: () => false });
    expect(await analyze(bytes)).toMatchObject({
      warnings: saying('left out (system 9)'),
      interventions: [],
    });
    const config = configSchema.parse({ vehicle_system_id: 9 });
    expect((await analyze(bytes, { config })).interventions).toHaveLength(1);
  });

  test('warns of a profile from another autopilot', async () => {
    const { warnings } = await analyze(hoverTlog(), {
      profile: { version: 1, autopilot: 'px4', sigmas: {} },
    });
    expect(warnings[0]).toBe('the profile was fitted to PX4, but this log is from ArduCopter');
  });

  test("in our own record only the autopilot's link counts, and its silence is one that the guard heard", async () => {
    const log = await FlightLog.open({
      directory: scratchFolder(),
      config: configSchema.parse({}),
      links: [
        { id: 'fc', role: 'autopilot' },
        { id: 'survey', role: 'agent' },
      ],
      snapshot: '',
      onProblem: expect.unreachable,
    });
    for (const { timeS, bytes } of hoverFrames()) {
      const link = between(timeS, 5, 8) ? 'survey' : 'fc';
      const message = { link, to: [], verdict: 'passed' as const, bytes };
      log.write({ topic: '/mavlink/frames', timeNs: Math.round((2 + timeS) * 1e9), message });
    }
    await log.close();
    expect(await analyzeFile(log.path)).toMatchObject({
      format: 'mcap',
      interventions: [{ start_s: near(8), end_s: near(10), channel: 'attitude_stale' }],
    });
  });
});
