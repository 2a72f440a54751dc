// How far a vehicle goes before it stands still. ArduCopter brakes the more gently of the two autopilots,
// so its defaults are taken for both: WPNAV_ACCEL and WPNAV_ACCEL_Z.
import { add, horizontalLength, type Vector3 } from '../../geometry/vector.js';

const [BRAKING_MPS2, VERTICAL_BRAKING_MPS2] = [2.5, 1];
/** Telemetry, a cycle and the link take up to 0.3 s. The rest is the time that it takes to lean back. */
const [DELAY_S, VERTICAL_DELAY_S] = [1.2, 0.7];
/** The estimate of a hovering vehicle's velocity wanders by this much. */
const NOISE_MPS = 0.3;

/** From where the guard asks for a stop to where the vehicle has stopped. Late telemetry adds to it. */
export function stoppingOffsetNedM(velocityNedMps: Vector3, lateS = 0): Vector3 {
  const acrossS = DELAY_S + lateS + horizontalLength(velocityNedMps) / (2 * BRAKING_MPS2);
  const downS = VERTICAL_DELAY_S + lateS + Math.abs(velocityNedMps[2]) / (2 * VERTICAL_BRAKING_MPS2);
  return [velocityNedMps[0] * acrossS, velocityNedMps[1] * acrossS, velocityNedMps[2] * downS];
}

/** The speed over the ground from which a stop takes this distance. */
export function stoppableMps(distanceM: number, lateS = 0): number {
  const lostMps = BRAKING_MPS2 * (DELAY_S + lateS);
  return Math.sqrt(lostMps * lostMps + 2 * BRAKING_MPS2 * distanceM) - lostMps;
}

/** A measured velocity, with what is only noise taken for none. NaN stays NaN. */
export function withoutNoise(velocityNedMps: Vector3): Vector3 {
  const [north, east] = horizontalLength(velocityNedMps) < NOISE_MPS ? [0, 0] : velocityNedMps;
  return [north, east, Math.abs(velocityNedMps[2]) < NOISE_MPS ? 0 : velocityNedMps[2]];
}

/** For a measured velocity, so a hovering vehicle stops exactly where it is. */
export function stoppingPointNedM(positionNedM: Vector3, velocityNedMps: Vector3): Vector3 {
  return add(positionNedM, stoppingOffsetNedM(withoutNoise(velocityNedMps)));
}
