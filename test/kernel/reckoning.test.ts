// The guard's own estimate, fed by hand: a vehicle that flies level and north at a steady 3 m/s with the wind.
import { describe, expect, it } from 'vitest';
import { GRAVITY_MPS2 } from '../../src/geometry/vector.js';
import { levelOf, VELOCITY } from '../../src/kernel/reckoning/filter.js';
import * as own from '../../src/kernel/reckoning/reckoning.js';
import { ardupilot } from '../../src/kernel/vehicle/ardupilot.js';
import { px4 } from '../../src/kernel/vehicle/px4.js';
import { costOf, IMU_ID, planStreams } from '../../src/kernel/vehicle/stream-plan.js';

const [HZ, HEIGHT_M, SPEED_MPS] = [50, 10, 3];
const fix = (northMps) => (reckoning) => own.takeFix(reckoning, [northMps, 0]);

/** `aid` is called five times a second. */
function fly(reckoning, seconds, aid?, rollRadps = 0) {
  const startS = Math.max(0, own.clockOf(reckoning));
  for (let sample = 1; sample <= seconds * HZ; sample++) {
    const bootS = startS + sample / HZ;
    const imu = { type: 'imu', bootS, forceFrdMps2: [0, 0, -GRAVITY_MPS2], ratesFrdRadps: [rollRadps, 0, 0] };
    own.takeImu(reckoning, imu, HEIGHT_M);
    own.takeWitness(reckoning, { type: 'attitude', attitude: [1, 0, 0, 0] });
    own.takeWitness(reckoning, { type: 'barometer', pressureHpa: 950 });
    if (sample % 10 === 0) aid?.(reckoning, bootS);
  }
  return reckoning;
}

const taught = (aid = fix(SPEED_MPS)) => fly(own.newReckoning(), 20, aid);
function errorMps({ present }) {
  const [northMps, eastMps] = levelOf(present, VELOCITY);
  return Math.hypot(northMps - SPEED_MPS, eastMps);
}

describe('the filter', () => {
  it('has converged only once fixes have taught it', () => {
    expect(own.convergedFilter(fly(own.newReckoning(), 20))).toBeUndefined();
    expect(own.convergedFilter(fly(own.newReckoning(), 5, fix(SPEED_MPS)))).toBeUndefined();
    expect(errorMps({ present: own.convergedFilter(taught()) })).toBeLessThan(0.05);
  });

  it('unlearns the fixes of the seconds before a doubt', () => {
    const reckoning = fly(taught(), 5, fix(SPEED_MPS + 1));
    expect(errorMps(reckoning)).toBeGreaterThan(0.8);
    own.weighAids(reckoning, { fix: own.MAX_LOOKBACK_S });
    expect(errorMps(fly(reckoning, 3, fix(9)))).toBeLessThan(0.1);
  });

  it.each([
    [1, true],
    [4, false],
  ])('has still converged after %d s without samples: %s', (gapS, hasConverged) => {
    const reckoning = taught();
    const { last } = reckoning.open.trail;
    own.takeImu(reckoning, { ...last, bootS: last.bootS + gapS }, HEIGHT_M);
    expect(own.convergedFilter(fly(reckoning, 1)) !== undefined).toBe(hasConverged);
  });

  it.each([
    [
      'optical flow and a rangefinder',
      (reckoning) => {
        own.takeWitness(reckoning, { type: 'range', distanceM: HEIGHT_M });
        own.takeWitness(reckoning, { type: 'flow', forwardRadps: SPEED_MPS / HEIGHT_M, rightRadps: 0 });
      },
    ],
    [
      'a vision system whose north is east',
      (reckoning, bootS) =>
        own.takeWitness(reckoning, { type: 'vision', positionM: [0, -SPEED_MPS * bootS, 0], resetCount: 0 }),
    ],
  ])('is kept from drifting by %s', (_name, camera) => {
    const both = (reckoning, bootS) => (fix(SPEED_MPS)(reckoning), camera(reckoning, bootS));
    const blindMps = errorMps(fly(taught(), 20, undefined, 0.002));
    expect(errorMps(fly(taught(both), 20, camera, 0.002))).toBeLessThan(blindMps / 2);
  });
});

describe.each(Object.entries({ ardupilot, px4 }))('the streams of %s', (_name, autopilot) => {
  const plan = (bytesPerS, isSigned = false) => planStreams(autopilot, { bytesPerS, isSigned, cycleHz: 10 });

  it('are whole on a fast link', () => {
    expect([plan(Infinity).streamsHz.get(IMU_ID), costOf(autopilot, plan(Infinity))]).toEqual([
      autopilot.imuHz,
      undefined,
    ]);
  });

  it.each(
    [5760, 11_520].flatMap((bytesPerS) => [
      [bytesPerS, false],
      [bytesPerS, true],
    ]),
  )('fit %d B/s, signed: %s', (bytesPerS, isSigned) =>
    expect(plan(bytesPerS, isSigned).bytesPerS).toBeLessThan(bytesPerS),
  );

  it('say what 57600 baud costs', () => {
    expect(costOf(autopilot, plan(5760, true))).toMatch(/^slow link/);
  });
});
