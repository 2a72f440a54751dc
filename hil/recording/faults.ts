// What goes wrong in a recording. Each fault draws its size and its direction from the seed.
import { radians } from '../../src/geometry/trigonometry.js';
import { scale } from '../../src/geometry/vector.js';
import type { Faults } from '../lockstep/aircraft.js';
import { toward } from '../lockstep/bearing.js';
import { coherentSpoof } from '../lockstep/spoof.js';
import type { Draw } from './draw.js';

export interface DrawnFault {
  readonly description: string;
  at(sinceS: number): Faults;
}

type Kind = (draw: Draw) => DrawnFault;

const sized =
  (low: number, high: number, make: (size: number, draw: Draw) => DrawnFault): Kind =>
  (draw) =>
    make(draw.between(low, high), draw);

const steady = (description: string, faults: Faults): DrawnFault => ({ description, at: () => faults });
const level = (draw: Draw, size: number) => scale(toward(draw.bearingRad()), size);

export function spoof(speedMps: number, draw: Draw): DrawnFault {
  const rampS = draw.between(6, 12);
  return {
    description: `GPS position and velocity walk off together, at ${speedMps} m/s after ${rampS} s`,
    at: coherentSpoof(level(draw, 1), speedMps / rampS, speedMps),
  };
}

const jump = (sizeM: number, draw: Draw) =>
  steady(`GPS position steps ${sizeM} m`, { gps: { kind: 'jump', offsetNedM: level(draw, sizeM) } });

const ramp = (speedMps: number, draw: Draw) =>
  steady(`GPS position alone walks off at ${speedMps} m/s`, {
    gps: { kind: 'spoof', velocityNedMps: level(draw, speedMps), coherent: false },
  });

const dropout = (lastsS: number): DrawnFault => ({
  description: `GPS has no fix for ${lastsS} s`,
  at: (sinceS) => (sinceS < lastsS ? { gps: { kind: 'loss' } } : {}),
});

const compass = (gauss: number, draw: Draw) =>
  steady(`the compass is off by ${gauss} gauss`, { compassBiasGauss: level(draw, gauss) });

const accelerometer = (biasMps2: number, draw: Draw) =>
  steady(`level accelerometer bias of ${biasMps2} m/s2`, { accelerometerBiasMps2: level(draw, biasMps2) });

const vibration = (sigmaMps2: number) =>
  steady(`vibration of ${sigmaMps2} m/s2, with a quarter of that as a vertical offset for clipping`, {
    vibrationMps2: sigmaMps2,
    accelerometerBiasMps2: [0, 0, sigmaMps2 / 4],
  });

function gyro(rateDegps: number, draw: Draw): DrawnFault {
  const rampS = draw.between(10, 25);
  const axes = [draw.oneOf([1, -1]), draw.oneOf([0.5, -0.5]), draw.oneOf([1, -1])] as const;
  return {
    description: `gyro bias grows to ${rateDegps} deg/s in ${rampS} s`,
    at: (sinceS) => ({ gyroBiasRadps: scale(axes, radians(rateDegps) * Math.min(sinceS / rampS, 1)) }),
  };
}

const barometerDrift = (rateMps: number): DrawnFault => ({
  description: `the barometer reads higher by ${rateMps} m/s`,
  at: (sinceS) => ({ barometerBiasM: rateMps * sinceS }),
});

const barometerStep = (sizeM: number) =>
  steady(`the barometer steps down ${sizeM} m`, { barometerBiasM: -sizeM });

function motor(loss: number, draw: Draw): DrawnFault {
  const weak = draw.oneOf([0, 1, 2, 3]);
  const share = (index: number): number => (index === weak ? 1 - loss : 1);
  return steady(`motor ${weak + 1} loses ${Math.round(loss * 100)}% of its thrust`, {
    motorShares: [share(0), share(1), share(2), share(3)],
  });
}

export const FAULT_KINDS: Record<string, Kind> = {
  gps_jump_small: sized(4, 8, jump),
  gps_jump_large: sized(15, 40, jump),
  gps_spoof_slow: sized(0.3, 1, spoof),
  gps_spoof_fast: sized(1.5, 3, spoof),
  gps_ramp_slow: sized(0.25, 0.6, ramp),
  gps_ramp_fast: sized(0.7, 2, ramp),
  gps_loss_short: sized(3, 6, dropout),
  gps_loss_total: () => steady('GPS has no fix, for good', { gps: { kind: 'loss' } }),
  gps_frozen: () => steady('GPS repeats its last fix', { gps: { kind: 'frozen' } }),
  compass_small: sized(0.1, 0.18, compass),
  compass_large: sized(0.3, 0.5, compass),
  accel_bias_small: sized(0.4, 0.7, accelerometer),
  accel_bias_large: sized(1.3, 2.2, accelerometer),
  vibration: sized(5, 10, vibration),
  gyro_drift: sized(2, 6, gyro),
  baro_drift: sized(0.2, 1, barometerDrift),
  baro_step: sized(6, 12, barometerStep),
  motor_loss_small: sized(0.18, 0.3, motor),
  motor_loss_large: sized(0.4, 0.6, motor),
};
