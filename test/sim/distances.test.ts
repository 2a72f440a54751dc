// How far a hold drifts, against the same flights on ArduCopter 4.7 and PX4 v1.16 in their own simulators.
import { expect, it } from 'vitest';
import { radians } from '../../src/geometry/trigonometry.js';
import { Bench } from './bench.js';

const TOLERANCE = 0.3;
const WINDS = { calm: [0, 0, 0], cross: [0, 5, 0], tail: [5, 0, 0] };
const walk = (speedMps, coherent) => ({ gps: { kind: 'spoof', velocityNedMps: [0, speedMps, 0], coherent } });

/** Each with how long before the hold it begins. */
const FAULTS = {
  'no fault': [{}, 0],
  'a 1 m/s walk': [walk(1, false), 1],
  'a 1.5 m/s spoof': [walk(1.5, true), 1],
  'a 2 m/s spoof': [walk(2, true), 4],
  'an accelerometer bias': [{ accelerometerBiasMps2: [0, 1.5, 0] }, 1],
  'a gyro bias': [{ gyroBiasRadps: [radians(2), 0, 0] }, 1],
};

it.each([
  ['ardupilot', 'level', 'calm', 'no fault', { 10: 14, 30: 18 }],
  ['ardupilot', 'level', 'cross', 'no fault', { 10: 37, 30: 134 }],
  ['ardupilot', 'level', 'tail', 'no fault', { 10: 47, 30: 151 }],
  ['ardupilot', 'level', 'calm', 'an accelerometer bias', { 10: 34, 30: 126 }],
  ['ardupilot', 'level', 'calm', 'a gyro bias', { 10: 31, 30: 70 }],
  ['ardupilot', 'zero velocity', 'calm', 'no fault', { 10: 4.3, 30: 4.5 }],
  ['ardupilot', 'zero velocity', 'cross', 'no fault', { 10: 4.3, 30: 4.5 }],
  ['ardupilot', 'zero velocity', 'calm', 'a 1 m/s walk', { 10: 10, 30: 30 }],
  ['ardupilot', 'zero velocity', 'cross', 'a 2 m/s spoof', { 10: 20, 30: 59 }],
  ['px4', 'level', 'calm', 'no fault', { 10: 14.9 }],
  ['px4', 'level', 'tail', 'no fault', { 10: 48 }],
  ['px4', 'zero velocity', 'calm', 'no fault', { 10: 3.4 }],
  ['px4', 'zero velocity', 'tail', 'no fault', { 10: 3.9 }],
  ['px4', 'zero velocity', 'calm', 'a 1.5 m/s spoof', { 10: 12, 25: 36 }],
])(
  '%s at %s from 4 m/s, in %s air with %s, drifts within 30% of firmware',
  (autopilot, hold, wind, fault, firmwareM) => {
    const bench = new Bench({ autopilot, airborne: 40, wind: { meanNedMps: WINDS[wind], gustSigmaMps: 0 } });
    const [faults, leadS] = FAULTS[fault];
    bench.run(8, bench.velocity(4));
    bench.vehicle.inject(faults);
    bench.run(leadS, bench.velocity(4));
    const [startS, [northM, eastM]] = [bench.timeS, bench.vehicle.truth.positionNedM];
    for (const [afterS, expectedM] of Object.entries(firmwareM)) {
      bench.run(
        startS + Number(afterS) - bench.timeS,
        hold === 'level' ? bench.level(0.5) : bench.velocity(0),
      );
      expect(Math.abs(bench.distanceToM(northM, eastM) / expectedM - 1)).toBeLessThan(TOLERANCE);
    }
  },
);
