import { describe, expect, it } from 'vitest';
import { fromEuler } from '../../../src/geometry/quaternion.js';
import { DEG_PER_M, END_S, interventions, ONSET_S, onlyAdvised } from './flight.js';

const lose = () => null;
const hpaPerM = -1000 / 8434;
const gusts = (t) => 5 + 1.5 * Math.sin(t / 1.3) + 1.2 * Math.sin(t / 3.1);

describe('a healthy flight has no intervention and no advisory', () => {
  it.each([
    ['in a hover', { speedMps: 0 }],
    ['at 15 m/s', { speedMps: 15 }],
    ['with telemetry at 1 Hz', { speedMps: 10, hz: 1 }],
    ['in gusts', { windMps: gusts }],
    [
      'indoors, with no GPS and no compass',
      {
        always: {
          global: lose,
          gps: (s) => void Object.assign(s, { hasFix: false, latitudeDeg: 0 }),
          estimator: (s) => void Object.assign(s.ratios, { velocity: NaN, compass: NaN }),
        },
      },
    ],
    [
      'indoors, when GPS finds a far fix for a moment',
      {
        always: {
          gps: (s, t) => void Object.assign(s, { hasFix: t > 0 && t < 4, latitudeDeg: 40 * DEG_PER_M }),
        },
      },
    ],
    [
      'under rate control, where PX4 repeats an old attitude target',
      {
        faults: {
          attitude_target: (s) => void Object.assign(s, { attitude: fromEuler(0.7, 0, 0), setS: 69 }),
        },
      },
    ],
    [
      'when the estimator announces a reset of 5 m',
      { faults: { position: (s) => void ((s.positionNedM[0] += 5), s.quality.resetCount++) } },
    ],
    [
      'with a compass that is disturbed near the ground',
      {
        always: { global: (s) => void (s.altitudeAboveHomeM = 1) },
        faults: { estimator: (s) => void (s.ratios.compass = 6) },
      },
    ],
    [
      'when two motors work harder and two less',
      { faults: { motors: (s) => void (s.outputsUs = [1550, 1600, 1450, 1400]) } },
    ],
    [
      'when it leans as asked, but has not yet turned to its heading',
      {
        faults: {
          attitude: (s) => void (s.attitude = fromEuler(0, -0.5, 0)),
          attitude_target: (s) => void (s.attitude = fromEuler(0, -0.5, 2.5)),
          position: (s, t) => void (s.quality.resetCount = t),
        },
      },
    ],
    [
      'when the estimate was not valid until the take-off',
      {
        hz: 2,
        always: {
          landed: (s, t) => void (s.state = t < 0 ? 'on_ground' : 'in_air'),
          estimator: (s, t) => void (s.valid = t < -60 || t > -1),
        },
      },
    ],
    [
      'when the attitude target is empty',
      { faults: { attitude_target: (s) => void (s.attitude = [0, 0, 0, 0]) } },
    ],
  ])('%s', (_, flight) => {
    expect(onlyAdvised(flight)).toEqual([]);
  });
});

describe('a fault that goes on is caught, and is never learnt as normal', () => {
  it.each([
    ['GPS jumps 5 m', 'gps_', 0.5, { faults: { gps: (s) => void (s.latitudeDeg += 5 * DEG_PER_M) } }],
    [
      'GPS position walks off, and the estimate with it',
      'gps_track',
      20,
      {
        faults: {
          gps: (s, t) => void (s.latitudeDeg += 0.7 * t * DEG_PER_M),
          global: (s, t) => void (s.latitudeDeg += 0.7 * t * DEG_PER_M),
        },
      },
    ],
    ['GPS velocity is wrong', 'gps_velocity', 0.3, { faults: { gps: (s) => void (s.velocityNeMps[1] = 4) } }],
    ['GPS loses its fix', 'gps_fix', 0.3, { faults: { gps: (s) => void (s.hasFix = false) } }],
    ['GPS falls silent', 'gps_fix', 3, { faults: { gps: lose } }],
    [
      'the position creeps at 1.5 m/s',
      'position_velocity_long',
      12,
      { faults: { position: (s, t) => void (s.positionNedM[1] += 1.5 * t) } },
    ],
    [
      'a weak motor nears its limit',
      'motor_balance',
      4,
      { faults: { motors: (s) => void (s.outputsUs[2] += 330) } },
    ],
    [
      'the vehicle ignores its target',
      'attitude_tracking',
      1.3,
      { faults: { attitude_target: (s) => void (s.attitude = fromEuler(0.7, 0, 0)) } },
    ],
    [
      'a sensor is rejected',
      'velocity_ratio',
      0.3,
      { faults: { estimator: (s) => void (s.ratios.velocity = 1.5) } },
    ],
    [
      'the compass is rejected, and the accelerometers dispute the velocity',
      'compass_ratio',
      3,
      { faults: { estimator: (s) => void Object.assign(s.ratios, { compass: 1.5, velocity: 0.7 }) } },
    ],
    [
      'the vehicle stays upside down, with no target to compare with',
      'upset',
      2,
      {
        always: { attitude_target: lose },
        faults: { attitude: (s) => void (s.attitude = fromEuler(3, 0, 0)) },
      },
    ],
  ])('%s', (_, channel, withinS, flight) => {
    const [first, ...others] = interventions(flight);
    expect(first).toMatchObject({ cause: 'drift', channel: expect.stringContaining(channel) });
    expect(first.start_s).toBeGreaterThanOrEqual(ONSET_S);
    expect(first.start_s).toBeLessThan(ONSET_S + withinS);
    expect(first.end_s).toBeGreaterThanOrEqual(END_S);
    expect(others).toEqual([]);
  });
});

it.each([
  ['steps 15 m', 1.5, () => 15],
  ['drifts at 0.4 m/s', 35, (t) => 0.4 * t],
])(
  'a barometer that %s is caught, and set aside once the estimate is seen not to follow it',
  (_, withinS, errorM) => {
    const [first, ...others] = interventions({
      faults: { barometer: (s, t) => void (s.pressureHpa += errorM(t) * hpaPerM) },
    });
    expect(first.channel).toContain('barometer_gps');
    expect(first.start_s).toBeLessThan(ONSET_S + withinS);
    expect(first.end_s - first.start_s).toBeGreaterThan(3);
    expect(first.end_s - first.start_s).toBeLessThan(10);
    expect(others).toEqual([]);
  },
);

it('takes a step of 5 m that the estimator does not announce for a jump', () => {
  const [first] = interventions({ faults: { position: (s) => void (s.positionNedM[0] += 5) } });
  expect(first).toMatchObject({ channel: 'position_velocity', start_s: expect.closeTo(ONSET_S + 0.1, 1) });
});

it('takes a stream that repeats its stamp for a stale one', () => {
  const found = interventions({ faults: { position: (s) => void (s.bootS = ONSET_S) } });
  expect(found).toMatchObject([{ cause: 'stale', start_s: expect.closeTo(ONSET_S + 1.5, 0) }]);
});

it('sees that jump at 1 Hz too', () => {
  const faults = { position: (s) => void (s.positionNedM[0] += 5) };
  expect(interventions({ faults, hz: 1, speedMps: 0 })).toMatchObject([{ channel: 'position_velocity' }]);
});

it('catches a walking GPS sooner when the estimator doubts it too', () => {
  const walk = (s, t) => void (s.latitudeDeg += 0.7 * t * DEG_PER_M);
  const [alone] = interventions({ faults: { gps: walk, global: walk } });
  const estimator = (s) => void (s.ratios.position = 0.22);
  const [doubted] = interventions({ faults: { gps: walk, global: walk, estimator } });
  expect(doubted.channel).toBe('gps_walk');
  expect(doubted.start_s).toBeLessThan(alone.start_s - 2);
});

it('ends an intervention when a GPS that jumped comes back', () => {
  const found = interventions({
    faults: { gps: (s, t) => void (s.latitudeDeg += t < 2 ? 20 * DEG_PER_M : 0) },
  });
  expect(found).toMatchObject([{ end_s: expect.closeTo(ONSET_S + 5, 0) }]);
});

it('does not blame a compass that is set aside during a GPS outage', () => {
  const gps = (s, t) => void (s.hasFix = t > 3);
  const estimator = (s, t) => void (s.ratios.compass = t > 2 ? NaN : 0.1);
  expect(interventions({ faults: { gps, estimator } })).toMatchObject([{ channel: 'gps_fix', also: [] }]);
});

it.each([
  ['position', (s) => void (s.velocityNedMps[0] = NaN)],
  ['gps', (s) => void (s.latitudeDeg = NaN)],
])('never lets NaN in a %s pass, and recovers after it', (type, spoil) => {
  const found = interventions({ faults: { [type]: (s, t) => (t < 1 ? spoil(s) : undefined) } });
  expect(found).toHaveLength(1);
  expect(found[0].start_s).toBeLessThan(ONSET_S + 0.3);
  expect(found[0].end_s).toBeLessThan(ONSET_S + 5);
});

it("gives the estimator time to settle before a profile's tighter sigma holds", () => {
  const profile = { version: 1, sigmas: { velocity_ratio: 0.05 } };
  const raisedAt = (atS) => ({
    estimator: (s, t) => void (s.ratios.velocity = Math.abs(t + ONSET_S - atS) < 1 ? 0.4 : 0.1),
  });
  expect(interventions({ always: raisedAt(10), profile })).toEqual([]);
  expect(interventions({ always: raisedAt(40), profile })).toMatchObject([{ channel: 'velocity_ratio' }]);
});

it("does not judge a touchdown by a profile's tighter sigma", () => {
  const profile = { version: 1, sigmas: { velocity_ratio: 0.05 } };
  const faults = {
    landed: (s) => void (s.state = 'landing'),
    estimator: (s) => void (s.ratios.velocity = 0.4),
  };
  expect(interventions({ faults, profile })).toEqual([]);
});

it("catches with a profile's sigma what the default lets by", () => {
  const faults = { barometer: (s) => void (s.pressureHpa += 3 * hpaPerM) };
  expect(interventions({ faults })).toEqual([]);
  const profile = { version: 1, sigmas: { barometer_gps: 0.4 } };
  expect(interventions({ faults, profile })).toMatchObject([{ channel: 'barometer_gps' }]);
});

it("never holds for a compass or a motor alone, however tight an old profile's sigmas", () => {
  const profile = {
    version: 1,
    sigmas: { compass_ratio: 0.05, compass_ratio_long: 0.03, motor_balance: 10 },
  };
  const faults = {
    estimator: (s) => void (s.ratios.compass = 1.5),
    motors: (s) => void (s.outputsUs[0] += 150),
  };
  expect(onlyAdvised({ faults, profile })).toEqual([expect.stringContaining('compass'), 'motor_balance']);
});
