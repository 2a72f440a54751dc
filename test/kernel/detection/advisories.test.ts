import { describe, expect, it } from 'vitest';
import { ADVICE } from '../../../src/kernel/detection/advice.js';
import { DEG_PER_M, interventions, judged, ONSET_S, onlyAdvised } from './flight.js';

const hpaPerM = -1000 / 8434;
const ramp = (mps) => (t) => Math.min(Math.max(t - ONSET_S, 0) * 0.3, mps);
const ratio = (sensor, value) => ({ faults: { estimator: (s) => void (s.ratios[sensor] = value) } });
const fixAt = (northM, northMps, receiver) => ({
  type: 'gps',
  receiver,
  hasFix: true,
  fixType: 3,
  latitudeDeg: northM * DEG_PER_M,
  longitudeDeg: 8,
  altitudeAmslM: 130,
  velocityNeMps: [northMps, 0],
});
const spare = ({ northM, northMps }) => [fixAt(northM + 1, northMps, 1)];

describe('a sensor that misbehaves while the autopilot copes only advises', () => {
  it.each([
    ['a compass that is doubted', 'compass_ratio_long', ratio('compass', 0.6)],
    ['a compass that is rejected', 'compass_ratio', ratio('compass', 2)],
    ['a compass that is set aside', 'compass_in_use', ratio('compass', NaN)],
    ['a height sensor that is doubted', 'height_ratio_long', ratio('height', 0.6)],
    [
      'a barometer 8 m from the GPS',
      'barometer_gps',
      { faults: { barometer: (s) => void (s.pressureHpa += 8 * hpaPerM) } },
    ],
    ['a wind that rises by 6 m/s', 'drag_model', { windMps: ramp(6) }],
    [
      'a weak motor with power to spare',
      'motor_balance',
      { faults: { motors: (s) => void (s.outputsUs[0] += 200) } },
    ],
    [
      'a receiver that reports false signals',
      'gps_spoofing',
      { more: () => [{ type: 'interference', isSpoofed: true, isJammed: false }] },
    ],
    [
      'vibration that trebles',
      'vibration',
      { more: ({ sinceS }) => [{ type: 'vibration', levelMps2: sinceS > 0 ? 36 : 10 }] },
    ],
  ])('%s', (_, channel, flight) => {
    expect(onlyAdvised(flight)).toEqual([channel]);
  });

  it('and is told of once, until it has been well for half a minute', () => {
    const estimator = (s, t) => void (s.ratios.compass = t > -40 && t < -10 && t % 8 < -3 ? 2 : 0.1);
    expect(judged({ always: { estimator } }).advisories).toMatchObject([
      { start_s: expect.closeTo(ONSET_S - 39.5, 0), end_s: expect.closeTo(ONSET_S + 22, -1) },
    ]);
  });

  it('in words that a ground station can show whole', () => {
    for (const { message, check } of Object.values(ADVICE))
      for (const text of [message, check.replace(/;.*/, '')])
        expect(`baudguard monitor: ${text}`.length, text).toBeLessThanOrEqual(50);
  });
});

describe('a coherent spoof', () => {
  const spoofMps = ramp(3);
  const range = { type: 'range', distanceM: 10 };

  it('only advises when nothing tells it from a change of wind', () => {
    expect(onlyAdvised({ spoofMps })).toEqual(['drag_model']);
  });

  const witnesses = [
    ['a second receiver', spare],
    ['optical flow', ({ northMps }) => [range, { type: 'flow', forwardRadps: northMps / 10, rightRadps: 0 }]],
    [
      'vision, whatever its north',
      ({ northM }) => [{ type: 'vision', positionM: [0, northM, 0], resetCount: 0 }],
    ],
  ];
  const flagged = ({ sinceS }) => [{ type: 'interference', isJammed: false, isSpoofed: sinceS > 0 }];
  it.each([...witnesses, ["the receiver's own flag", flagged]])(
    'is held when %s bears witness',
    (_, more) => {
      const [first] = interventions({ spoofMps, more });
      expect(first.start_s).toBeGreaterThan(ONSET_S);
      expect(first.start_s).toBeLessThan(ONSET_S + 15);
    },
  );

  it.each(witnesses)('is not what %s takes a change of wind for', (_, more) => {
    expect(onlyAdvised({ windMps: ramp(6), more })).toEqual(['drag_model']);
  });
});

describe('a step of the fix', () => {
  /** The estimator doubts it, and then follows it. */
  const step = (sizeM, fixType) => {
    const followedM = (t) => sizeM * (1 - Math.exp(-t / 2.5));
    return {
      faults: {
        gps: (s) => void Object.assign(s, { fixType, latitudeDeg: s.latitudeDeg + sizeM * DEG_PER_M }),
        global: (s, t) => void (s.latitudeDeg += followedM(t) * DEG_PER_M),
        position: (s, t) => void (s.positionNedM[0] += followedM(t)),
        estimator: (s, t) => void (s.ratios.position = 0.05 + (sizeM - followedM(t)) / 3),
      },
    };
  };

  it('of 6 m is nothing when RTK arrives', () => {
    expect(onlyAdvised(step(6, 6))).toEqual([]);
  });

  it('is nothing to a tight profile either', () => {
    const profile = { version: 1, sigmas: { velocity_ratio_long: 0.04, gps_track: 0.3, gps_position: 0.15 } };
    const { faults } = step(3, 6);
    const estimator = (s, t) => void (faults.estimator(s, t), (s.ratios.velocity = t < 8 ? 0.2 : 0.1));
    expect(onlyAdvised({ faults: { ...faults, estimator }, profile })).toEqual([]);
  });

  it('of 3.3 m that nothing tells of advises', () => {
    expect(onlyAdvised(step(3.3, 3))).toEqual(['gps_step']);
  });

  it.each([
    [6, 3],
    [15, 6],
  ])('of %i m to fix type %i is held at once, and not for the rest of the flight', (sizeM, fixType) => {
    const [first, ...others] = interventions(step(sizeM, fixType));
    expect(first.start_s).toBeLessThan(ONSET_S + 0.5);
    expect(first.end_s).toBeLessThan(ONSET_S + 25);
    expect(others).toEqual([]);
  });

  it('is no cover for a fix that steps away again and again', () => {
    const gps = (s, t) => void (s.latitudeDeg += 3 * Math.ceil(t / 2) * DEG_PER_M);
    expect(interventions({ faults: { gps, global: gps } })[0].start_s).toBeLessThan(ONSET_S + 7);
  });
});

describe('with two receivers', () => {
  const losing = (...receivers) => ({
    more: spare,
    faults: { gps: (s) => void (s.hasFix = !receivers.includes(s.receiver ?? 0)) },
  });

  it.each([0, 1])('the loss of receiver %i advises', (receiver) => {
    expect(onlyAdvised(losing(receiver))).toEqual(['gps_spare']);
  });

  it('the first falling silent advises', () => {
    expect(onlyAdvised({ more: spare, faults: { gps: (s) => (s.receiver ? undefined : null) } })).toEqual([
      'gps_spare',
    ]);
  });

  it('the loss of both is held at once', () => {
    expect(interventions(losing(0, 1))).toMatchObject([
      { channel: 'gps_fix', start_s: expect.closeTo(ONSET_S, 0) },
    ]);
  });

  it.each([0, 1])('receiver %i wandering off, while the estimate follows the other, advises', (receiver) => {
    const gps = (s, t) => void (s.longitudeDeg += (s.receiver ?? 0) === receiver ? t * DEG_PER_M : 0);
    expect(onlyAdvised({ more: spare, faults: { gps } })).toEqual(['gps_receivers']);
  });
});

describe('the rest near the ground', () => {
  const atHeight = (heightM, more) => ({
    always: { global: (s) => void (s.altitudeAboveHomeM = heightM) },
    ...ratio('compass', 2),
    more: () => more,
  });

  it.each([
    ['a rangefinder', { type: 'range', distanceM: 25 }],
    ['a terrain map', { type: 'terrain', heightM: 25 }],
  ])("is not at home's height over a valley that %s shows", (_, sample) => {
    expect(onlyAdvised(atHeight(1, [sample]))).toEqual(['compass_ratio']);
  });

  it('is on a hill that a rangefinder shows', () => {
    expect(onlyAdvised(atHeight(30, [{ type: 'range', distanceM: 1 }]))).toEqual([]);
  });

  it('is not wherever a rangefinder looks at a slung load', () => {
    const flight = atHeight(0, [{ type: 'range', distanceM: 1 }]);
    flight.always.global = (s, t) => void (s.altitudeAboveHomeM = Math.min(t + ONSET_S, 30));
    expect(onlyAdvised(flight)).toEqual(['compass_ratio']);
  });
});

describe('motors', () => {
  const motors = (changesUs) => ({
    rotors: changesUs.length,
    always: { motors: (s, t) => void (s.outputsUs = changesUs.map((us) => 1500 + (t > 0 ? us : 0))) },
  });
  const ring = (count, usAt) =>
    Array.from({ length: count }, (_, motor) => usAt(Math.cos((2 * Math.PI * motor) / count), motor));

  it.each([6, 8])('one of %i that weakens advises, though the mixer spreads its work', (count) => {
    expect(onlyAdvised(motors(ring(count, (cos, motor) => 40 * (2 * cos + (-1) ** motor + 1))))).toEqual([
      'motor_balance',
    ]);
  });

  it.each([4, 6, 8])('a load that shifts under %i does not', (count) => {
    expect(onlyAdvised(motors(ring(count, (cos) => 80 * cos)))).toEqual([]);
  });

  const wired = (autopilot, parameters, port, valuesAt) => ({
    autopilot,
    always: { motors: () => null },
    more: ({ sinceS }) => [
      ...Object.entries(parameters).map(([name, value]) => ({ type: 'parameter', name, value, bits: value })),
      { type: 'outputs', port, values: valuesAt(sinceS > 0) },
    ],
  });
  const jobs = (nameOf, firstJob) =>
    Object.fromEntries([0, 1, 2, 3].map((motor) => [nameOf(motor), firstJob + motor]));

  it("are where ArduCopter's parameters say, and a servo is none", () => {
    const parameters = jobs((motor) => `SERVO${9 + motor}_FUNCTION`, 33);
    const outputs = (servoUs, motorUs) => [servoUs, 1500, 1500, 1500, 0, 0, 0, 0, motorUs, 1500, 1500, 1500];
    expect(onlyAdvised(wired('ardupilot', parameters, 0, (on) => outputs(on ? 1990 : 1500, 1500)))).toEqual(
      [],
    );
    expect(onlyAdvised(wired('ardupilot', parameters, 0, (on) => outputs(1500, on ? 1700 : 1500)))).toEqual([
      'motor_balance',
    ]);
  });

  it("are read as DShot on PX4's auxiliary outputs, up to its own limit", () => {
    const parameters = { ...jobs((motor) => `PWM_AUX_FUNC${1 + motor}`, 101), PWM_AUX_TIM0: -3 };
    const weakAt = (value) => wired('px4', parameters, 1, (on) => [on ? value : 900, 900, 900, 900]);
    expect(onlyAdvised(weakAt(1400))).toEqual(['motor_balance']);
    expect(interventions(weakAt(1950))).toMatchObject([{ channel: 'motor_balance' }]);
  });
});
