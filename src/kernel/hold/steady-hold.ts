// The steady hold's lean: it cancels the wind, brakes, and creeps back to where the hold began.
import { predictDragNedMps2 } from '../detection/drag-fit.js';
import { capped } from '../../geometry/lean.js';
import { add, scale, subtract, type Vector3 } from '../../geometry/vector.js';
import { reckonedVelocityNedMps } from './reckoning.js';
import { responseTo } from './response.js';
import type { Flight } from '../step.js';

/** Just under g × tan(20°), which is BAUD-v2's bound. */
const MAX_PUSH_MPS2 = 3.56;
/** Well damped with 0.4 s between a command and the tilt that telemetry then shows. */
const VELOCITY_GAIN_PER_S = 1.2;
const OFFSET_GAIN_PER_S = 0.3;
const MAX_RETURN_MPS = 1;

/** The dead-reckoned velocity, if the config, the fit and the cause all allow a steady hold. */
export function steadyVelocityNedMps(flight: Flight): Vector3 | undefined {
  const allowed = flight.config.hold === 'steady' && responseTo(flight).steady;
  return allowed ? reckonedVelocityNedMps(flight.state.reckoning) : undefined;
}

export function steadyPushNedMps2({ state }: Flight, velocityNedMps: Vector3, offsetNedM: Vector3): Vector3 {
  const wantedNedMps = capped(scale(offsetNedM, -OFFSET_GAIN_PER_S), MAX_RETURN_MPS);
  const correctionNedMps2 = scale(subtract(wantedNedMps, velocityNedMps), VELOCITY_GAIN_PER_S);
  return capped(add(predictDragNedMps2(state.reckoning.fit, wantedNedMps), correctionNedMps2), MAX_PUSH_MPS2);
}
