import { expect, test } from 'vitest';
import { length, subtract } from '../../../src/geometry/vector.js';
import { HOME, toGeo, toNed } from '../../../src/sim/physics/geodesy.js';
import { Quadrotor } from '../../../src/sim/physics/quadrotor.js';
import { Sensors, type SensorFaults } from '../../../src/sim/physics/sensors.js';

/** Ten seconds of drifting east at up to 5 m/s, with the faults from the fifth on. */
function drift(faults: SensorFaults) {
  const quadrotor = new Quadrotor({
    positionNedM: [0, 0, -10],
    wind: { meanNedMps: [0, 5, 0], gustSigmaMps: 0 },
  });
  const sensors = new Sensors();
  const readings = Array.from({ length: 1000 }, (_, step) => {
    if (step === 500) sensors.faults = faults;
    return sensors.read(quadrotor.step([0.5, 0.5, 0.5, 0.5], 0.01));
  });
  const fixes = readings.flatMap(({ gps }) => gps ?? []);
  return { truth: quadrotor.truth, last: readings.at(-1)!, fixes, fix: fixes.at(-1)! };
}

const healthy = drift({});

test('healthy sensors read close to the truth, and the GPS at 10 Hz', () => {
  expect(healthy.fixes.length).toBeCloseTo(100, -1);
  expect(length(subtract(toNed(healthy.fix), healthy.truth.positionNedM))).toBeLessThan(2);
  expect(healthy.last.pressureHpa).toBeCloseTo(954.8, 0);
});

test('a lost GPS reports no fix, and a frozen one repeats its last', () => {
  expect(drift({ gps: { kind: 'loss' } }).fix.fixType).toBe(1);
  expect(drift({ gps: { kind: 'frozen' } }).fix).toEqual(healthy.fixes[49]);
});

test('a jump moves the position and not the velocity', () => {
  const { fix } = drift({ gps: { kind: 'jump', offsetNedM: [25, 0, 0] } });
  expect(fix.positionNedM[0] - healthy.fix.positionNedM[0]).toBeCloseTo(25);
  expect(fix.velocityNedMps).toEqual(healthy.fix.velocityNedMps);
});

test.each([true, false])('a spoof falsifies the velocity only if it is coherent (%s)', (coherent) => {
  const { fix } = drift({ gps: { kind: 'spoof', velocityNedMps: [2, 0, 0], coherent } });
  expect(fix.positionNedM[0] - healthy.fix.positionNedM[0]).toBeCloseTo(6, 0);
  expect(fix.velocityNedMps[0] - healthy.fix.velocityNedMps[0]).toBeCloseTo(coherent ? 2 : 0);
});

test('each bias adds to its own sensor', () => {
  const { last } = drift({
    accelerometerBiasMps2: [1, 0, 0],
    gyroBiasRadps: [0.1, 0, 0],
    compassBiasGauss: [0.2, 0, 0],
    barometerBiasM: 8,
  });
  expect(last.accelerometerFrdMps2[0] - healthy.last.accelerometerFrdMps2[0]).toBeCloseTo(1);
  expect(last.gyroFrdRadps[0] - healthy.last.gyroFrdRadps[0]).toBeCloseTo(0.1);
  expect(last.compassFrdGauss[0] - healthy.last.compassFrdGauss[0]).toBeCloseTo(0.2);
  expect(last.pressureAltitudeMslM - healthy.last.pressureAltitudeMslM).toBeCloseTo(8);
});

test('local and geographic positions convert both ways', () => {
  expect(toGeo([111.195, 0, 0]).latitudeDeg - HOME.latitudeDeg).toBeCloseTo(0.001, 7);
  expect(length(subtract(toNed(toGeo([100, -200, -30])), [100, -200, -30]))).toBeLessThan(1e-6);
});
