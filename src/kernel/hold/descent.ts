// The steady hold, flown down to the ground, for when the autopilot's Land would chase a false position
// or drift. It ends in Land, which detects the touchdown and disarms. So does every doubt on the way.
import { fresh } from '../vehicle/state.js';
import { believedClimbMps } from './attitude-hold.js';
import { endingOrder } from '../ending.js';
import { attitudeOrder, type Intervention, isDisobeyed, isTooLowToHold } from '../intervention.js';
import { announce } from '../output/notices.js';
import type { Order } from '../order.js';
import { barometricHeightM } from './reckoning.js';
import { mayBrake } from './response.js';
import { steadyVelocityNedMps } from './steady-hold.js';
import type { Flight } from '../step.js';

export interface Descent {
  /** When it was last seen to sink. */
  sankS: number;
  over: boolean;
}

export const FAST_SINK_MPS = 1.2;
const SLOW_SINK_MPS = 0.6;
const SLOW_BELOW_M = 6;
const LEAST_SINK_MPS = 0.2;
/** ArduCopter takes this long to turn a climb into a descent. */
const START_S = 2.5;
/** A vehicle that has stopped sinking stands on something: it is levelled, and then handed over. */
const [LEVEL_AFTER_S, LAND_AFTER_S] = [0.3, 0.8];
/** Higher up it is more likely an updraft or a false climb rate, which Land would fly no better. */
const [NEAR_GROUND_M, LAND_ALOFT_AFTER_S] = [3, 3];

function isFlyable(flight: Flight, hold: Intervention): boolean {
  const { vehicle, nowS } = flight;
  const hasHeight = (fresh(vehicle.position, nowS) ?? fresh(vehicle.global, nowS)) !== undefined;
  return hasHeight && steadyVelocityNedMps(flight) !== undefined && !isDisobeyed(flight, hold);
}

/** Undefined if the autopilot's Land should do it all. */
export function beginDescent(flight: Flight, hold: Intervention): Descent | undefined {
  if (mayBrake(flight) || isTooLowToHold(flight) || !isFlyable(flight, hold)) return undefined;
  announce(flight, 'critical', 'descending', 'landing without GPS; the guard flies the descent');
  return { sankS: flight.nowS + START_S, over: false };
}

export function descentOrder(flight: Flight, hold: Intervention, descent: Descent, reason: string): Order {
  const { vehicle, nowS } = flight;
  if (believedClimbMps(flight) < -LEAST_SINK_MPS) descent.sankS = Math.max(descent.sankS, nowS);
  const stalledS = nowS - descent.sankS;
  // Either height may be false: PX4 takes its own from GPS.
  const heightM = Math.min(vehicle.heightM ?? NaN, barometricHeightM(flight));
  const isDown = stalledS > (heightM > NEAR_GROUND_M ? LAND_ALOFT_AFTER_S : LAND_AFTER_S);
  descent.over ||= isDown || !isFlyable(flight, hold);
  if (descent.over) return endingOrder(flight, 'land', reason);

  const aim = {
    sinkMps: heightM > SLOW_BELOW_M ? FAST_SINK_MPS : SLOW_SINK_MPS,
    level: stalledS > LEVEL_AFTER_S,
  };
  return { kind: 'engage_land', reason, ...attitudeOrder(flight, hold, aim) };
}
