// BAUD-v1 through the real kernel, recorder and verifier, on outcomes that the test chooses.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { ardupilotmega, common, minimal } from 'node-mavlink';
import { afterAll, describe, expect, it } from 'vitest';
import { Kernel } from '../../src/kernel/kernel.js';
import { verifyBaud } from '../../src/index.js';
import { FlightLog } from '../../src/record/flight-log.js';
import { configSchema } from '../../src/schema/config.js';
import { build, FrameWriter } from '../../src/sim/protocol/codec.js';
import { AUTOPILOTS, LINKS, velocity } from './rig.js';

const directory = mkdtempSync(join(tmpdir(), 'baudguard-'));
afterAll(() => rmSync(directory, { recursive: true }));

/** A test ratio in each band, by the band's lower edge in sigmas. `-` is a cycle with no new sample. */
const RATIOS = { 0: 0.1, 1: 0.6, 3: 1.3, 5: 2.5 };
const PERIOD_NS = 1e8;

const HOVERING = {
  px4: [
    build(minimal.Heartbeat, { type: 2, autopilot: 12, baseMode: 129, customMode: 6 << 16, systemStatus: 4 }),
    build(common.ParamValue, { paramId: 'MPC_THR_HOVER', paramValue: 0.5 }),
  ],
  ardupilot: [
    build(minimal.Heartbeat, { type: 2, autopilot: 3, baseMode: 129, customMode: 4, systemStatus: 4 }),
    build(common.ParamValue, { paramId: 'GUID_OPTIONS' }),
  ],
};
// The position repeats its stamp, so it is fresh but is never scored.
const STEADY = [
  build(common.ExtendedSysState, { landedState: 2 }),
  build(common.Attitude, { yaw: 1 }),
  build(common.LocalPositionNed, { z: -20 }),
];

function estimator(autopilot, ratio) {
  return autopilot === 'px4'
    ? build(common.EstimatorStatus, { flags: 831, velRatio: ratio })
    : build(ardupilotmega.EkfStatusReport, { flags: 831, velocityVariance: ratio });
}

/** Returns the verifier's report, and for each cycle its decision and whether the agent got through. */
async function fly(autopilot, [m, k, w], bands) {
  const config = configSchema.parse({
    hold: 'level',
    baud: { min_outcomes: m, downgrade_threshold: k, max_history: w },
  });
  const kernel = new Kernel(config, LINKS);
  const options = {
    directory,
    config,
    links: LINKS,
    snapshot: kernel.snapshot(),
    onProblem: expect.unreachable,
  };
  const log = await FlightLog.open(options);
  const writers = {
    autopilot: new FrameWriter({ systemId: 1, componentId: 1 }),
    agent: new FrameWriter({ systemId: 1, componentId: 191 }),
  };
  const [decisions, passed] = [[], []];
  let timeNs = 0;

  function step(event) {
    const effects = kernel.step({ ...event, timeNs: ++timeNs });
    for (const { record } of effects.filter(({ type }) => type === 'record')) {
      log.write(record);
      if (record.topic === '/decisions') decisions.push(record.message.decision.kind);
    }
    return effects;
  }
  const frame = (link, message) => step({ type: 'frame', link, bytes: writers[link].encode(message) });

  for (const [index, band] of [...bands].entries()) {
    for (const message of [...HOVERING[autopilot], ...STEADY]) frame('autopilot', message);
    if (band !== '-') frame('autopilot', estimator(autopilot, RATIOS[band]));
    timeNs = Math.max(timeNs, index * PERIOD_NS);
    step({ type: 'tick' });
    passed.push(frame('agent', velocity(1)).some(({ link }) => link === 'autopilot'));
  }
  await log.close();
  const report = await verifyBaud(log.path, { minOutcomes: m, downgradeThreshold: k });
  rmSync(log.path);
  return { report, decisions, passed };
}

/** The precondition, straight from its definition. */
function firingCycles([m, k, w], bands) {
  return [...bands].flatMap((_, index) => {
    const window = [...bands.slice(0, index + 1).replaceAll('-', '')].slice(-w);
    return window.length >= m && window.filter((band) => band >= 3).length >= k ? [index] : [];
  });
}

async function expectBaud(autopilot, parameters, bands) {
  const flight = await fly(autopilot, parameters, bands);
  const firing = firingCycles(parameters, bands);
  expect(flight.report).toMatchObject({
    holds: true,
    violations: [],
    cycles_total: bands.length,
    cycles_precondition_held: firing.length,
    first_precondition_cycle: firing[0] ?? null,
  });
  expect(firing.filter((index) => flight.decisions[index] === 'proceed' || flight.passed[index])).toEqual([]);
  expect(flight.passed).toEqual(flight.decisions.map((kind) => kind === 'proceed'));
  return { ...flight, firing };
}

it('BAUD-v1 holds for any M, K, W and outcomes, and the agent is stopped in exactly those cycles', async () => {
  const parameters = fc
    .integer({ min: 1, max: 40 })
    .chain((w) =>
      fc.tuple(fc.nat(Math.min(w, 12)), fc.integer({ min: 1, max: Math.min(w, 6) }), fc.constant(w)),
    );
  const bands = fc
    .array(fc.constantFrom(...'0000011-35'), { minLength: 1, maxLength: 80, size: 'max' })
    .map((each) => each.join(''));
  let examplesThatFired = 0;
  const property = fc.asyncProperty(fc.constantFrom(...AUTOPILOTS), parameters, bands, async (...example) => {
    if ((await expectBaud(...example)).firing.length > 0) examplesThatFired++;
  });
  await fc.assert(property, { seed: 31, numRuns: 200 });
  expect(examplesThatFired).toBeGreaterThan(100);
});

describe.each(AUTOPILOTS)('on %s with the default M, K and W', (autopilot) => {
  const run = (bands) => expectBaud(autopilot, [4, 2, 32], bands);
  const calm = (cycles) => '0'.repeat(cycles);

  it('an outcome storm at the edge of the window fires as soon as it can', async () => {
    expect((await run('555555')).firing).toEqual([3, 4, 5]);
    expect((await run(`5${calm(30)}5${calm(2)}`)).firing).toEqual([31]);
  });

  it('K-1 bad outcomes in every window never fire', async () => {
    const { decisions } = await run(`3${calm(31)}`.repeat(3));
    expect(new Set(decisions)).toEqual(new Set(['proceed']));
  });

  it('a recovery and a new drift fire twice', async () => {
    const { decisions } = await run(`${calm(5)}55${calm(40)}33${calm(5)}`);
    expect(decisions.filter((kind, index) => kind !== decisions[index - 1])).toEqual([
      'proceed',
      'hold',
      'proceed',
      'hold',
    ]);
  });

  it('of interleaved bands only those beyond 3 sigma count', async () => {
    expect((await run('1111311011115101')).firing).toEqual([12, 13, 14, 15]);
  });
});
