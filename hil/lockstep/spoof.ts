import { scale, type Vector3 } from '../../src/geometry/vector.js';
import type { Faults } from './aircraft.js';

/** The simulated receiver eases any spoof in over this long. */
const RECEIVER_RAMP_S = 4;

/** GPS position and velocity walk off together, at a steady acceleration up to a speed. */
export function coherentSpoof(direction: Vector3, accelerationMps2: number, topSpeedMps: number) {
  return (sinceS: number): Faults => {
    const speedMps = Math.min(accelerationMps2 * Math.max(sinceS, RECEIVER_RAMP_S), topSpeedMps);
    return { gps: { kind: 'spoof', velocityNedMps: scale(direction, speedMps), coherent: true } };
  };
}
