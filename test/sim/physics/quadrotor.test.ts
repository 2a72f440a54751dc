import { expect, test } from 'vitest';
import { fromEuler, tiltOf } from '../../../src/geometry/quaternion.js';
import { GRAVITY_MPS2, length } from '../../../src/geometry/vector.js';
import { MOTORS_OFF, Quadrotor } from '../../../src/sim/physics/quadrotor.js';
import { turn } from '../../../src/sim/physics/rotation.js';

const ALOFT = [0, 0, -10] as const;

test.each([0.3, 0.5, 0.7])('hovers at a hover thrust of %d', (hoverThrust) => {
  const quadrotor = new Quadrotor({ hoverThrust, positionNedM: ALOFT });
  expect(quadrotor.step(quadrotor.mix(hoverThrust, [0, 0, 0]), 5).positionNedM[2]).toBeCloseTo(-10);
});

test('stays on the ground below hover thrust, even in wind, and lifts off above it', () => {
  const quadrotor = new Quadrotor({ wind: { meanNedMps: [5, 0, 0], gustSigmaMps: 1 } });
  const resting = quadrotor.step([0.4, 0.4, 0.4, 0.4], 2);
  expect(length(resting.positionNedM)).toBe(0);
  expect(resting.specificForceFrdMps2[2]).toBeCloseTo(-GRAVITY_MPS2);
  expect(quadrotor.step([0.6, 0.6, 0.6, 0.6], 1).onGround).toBe(false);
});

test('the front right motor rolls left, pitches up and yaws right', () => {
  const { ratesFrdRadps } = new Quadrotor({ positionNedM: ALOFT }).step([0.6, 0.5, 0.5, 0.5], 0.1);
  expect(ratesFrdRadps.map(Math.sign)).toEqual([-1, 1, 1]);
});

test('mixed commands give the angular acceleration that was asked for', () => {
  const quadrotor = new Quadrotor({ hoverThrust: 0.3, positionNedM: ALOFT });
  const { ratesFrdRadps } = quadrotor.step(quadrotor.mix(0.3, [0.3, -0.2, 0.1]), 0.2);
  // The motors' lag and the air take a sixth of the 0.2 s.
  expect(ratesFrdRadps.map((rate) => Math.round(rate * 60))).toEqual([3, -2, 1]);
});

test.each([
  [30, 5],
  [10, 4.2],
])('a level vehicle at %d m takes on the speed of the wind there, %d m/s', (heightM, speedMps) => {
  const wind = { meanNedMps: [0, 5, 0], gustSigmaMps: 0 };
  const quadrotor = new Quadrotor({ positionNedM: [0, 0, -heightM], wind });
  expect(quadrotor.step([0.5, 0.5, 0.5, 0.5], 30).velocityNedMps[1]).toBeCloseTo(speedMps, 1);
});

test('a fall ends level and at rest, and its speed is kept', () => {
  const quadrotor = new Quadrotor({ positionNedM: ALOFT });
  quadrotor.step([0.55, 0.5, 0.5, 0.5], 0.1);
  const truth = quadrotor.step(MOTORS_OFF, 5);
  expect(truth.lastTouchdown?.sinkMps).toBeCloseTo(12, 0);
  expect(length(truth.velocityNedMps)).toBeCloseTo(0);
  expect(tiltOf(truth.attitude)).toBeCloseTo(0);
});

test('a seed fixes the gusts', () => {
  const fly = (seed: number) =>
    new Quadrotor({ seed, positionNedM: ALOFT, wind: { meanNedMps: [0, 0, 0], gustSigmaMps: 2 } }).step(
      [0.5, 0.5, 0.5, 0.5],
      3,
    );
  expect(fly(7)).toEqual(fly(7));
  expect(fly(7)).not.toEqual(fly(8));
});

test('rates turn the body about its own axes', () => {
  const turned = turn(fromEuler(0, 0, 1), [1, 0, 0], 0.01);
  fromEuler(0.01, 0, 1).forEach((part, index) => expect(turned[index]).toBeCloseTo(part, 6));
});
