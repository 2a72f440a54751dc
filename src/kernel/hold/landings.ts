// The measurements behind the guard's own landings. supervisor/landing.ts says why each exists.
import { clamp, horizontalLength } from '../../geometry/vector.js';
import { DRAG_PER_S, windPushOf } from '../reckoning/filter.js';
import type { Flight } from '../step.js';
import type { Facts } from '../supervisor/signals.js';
import { groundLevelM } from '../vehicle/ground.js';
import { barometerDisputesClimb, climbMps, estimatedClimbMps, fresh } from '../vehicle/state.js';
import { ownClimbMps } from './own-estimate.js';
import { barometricHeightM } from './reckoning.js';
import {
  believedClimbMps,
  fixStaysLost,
  landWouldFall,
  leaningFilter,
  mayBrake,
  receiverIsFrozen,
  responseTo,
  thrustIsRaw,
  trueHeightM,
} from './response.js';

/**
 * The error of the place grows faster than the time aloft. So it hurries in wind, where gusts make that error and
 * the rotors do not sink into their own wake. Otherwise it keeps to both autopilots' default limit, and so it does lower
 * down, where it may meet a roof or a slope.
 */
const [CALM_SINK_MPS, WINDY_SINK_MPS, CALM_MPS, WINDY_MPS] = [1.5, 2, 1.8, 3.5];
const HURRIES_ABOVE_M = 10;
/** The first is PX4's MPC_LAND_SPEED. */
const [SLOW_SINK_MPS, LEAST_SINK_MPS] = [0.7, 0.2];
/** It is slow from the first height down, and this much faster for each metre above. */
const [SLOW_BELOW_M, SLOWING_PER_S] = [1.5, 0.5];
const [NEAR_GROUND_M, RETURNS_ABOVE_M] = [3, 4];
/** From lower down a Land is over about as soon as the autopilot's estimate has stopped coasting. */
const DRIFTS_FAR_ABOVE_M = 10;

/** A catch takes about 0.3 s to bite, and the fall grows meanwhile. */
const [MAX_FALL_ALOFT_MPS, MAX_FALL_LOW_MPS] = [1.5, 0.5];
const LOW_M = 5;
/** The first catch needs this much sink that the estimator doesn't know of. */
const UNSEEN_SINK_MPS = 1;

/** Above the ground. Either height may be false: PX4 takes its own from GPS. */
function lowerHeightM(flight: Flight): number {
  const { vehicle, nowS } = flight;
  const heightM = vehicle.heightM ?? NaN;
  const { levelM, isMeasured } = groundLevelM(vehicle.ground, nowS);
  if (isMeasured) return heightM - levelM;
  const heightsM = [heightM, barometricHeightM(flight), trueHeightM(flight) ?? NaN].filter(Number.isFinite);
  return heightsM.length > 0 ? Math.min(...heightsM) - Math.max(levelM, 0) : NaN;
}

/** From 1 aloft to 0 just above the ground. */
export const aloftShare = (flight: Flight): number =>
  clamp((2 * lowerHeightM(flight)) / RETURNS_ABOVE_M - 1, 0, 1) || 0;

export function sinkRateMps(flight: Flight): number {
  const heightM = lowerHeightM(flight);
  const filter = heightM > HURRIES_ABOVE_M ? leaningFilter(flight) : undefined;
  const windMps = filter ? horizontalLength(windPushOf(filter)) / DRAG_PER_S : 0;
  const windiness = clamp((windMps - CALM_MPS) / (WINDY_MPS - CALM_MPS), 0, 1);
  const fastMps = CALM_SINK_MPS + windiness * (WINDY_SINK_MPS - CALM_SINK_MPS);
  return (
    clamp(SLOW_SINK_MPS + SLOWING_PER_S * (heightM - SLOW_BELOW_M), SLOW_SINK_MPS, fastMps) || SLOW_SINK_MPS
  );
}

export const isSinking = (flight: Flight): boolean => believedClimbMps(flight) < -LEAST_SINK_MPS;

export function descentFacts(flight: Flight): Facts['descent'] {
  const { vehicle, config, nowS } = flight;
  const knowsClimb = (fresh(vehicle.position, nowS) ?? fresh(vehicle.global, nowS)) !== undefined;
  const isFlyable =
    config.hold === 'steady' &&
    responseTo(flight).steady &&
    knowsClimb &&
    fresh(vehicle.attitude, nowS) !== undefined;
  const heightM = lowerHeightM(flight);
  const keepsPlace = config.fallback !== 'land' && leaningFilter(flight) !== undefined;
  return {
    isFlyable,
    isBetter: isFlyable && !mayBrake(flight) && (keepsPlace || landWouldFall(flight)),
    isNeeded: isFlyable && receiverIsFrozen(flight),
    savesDrift: isFlyable && keepsPlace && fixStaysLost(flight) && heightM > DRIFTS_FAR_ABOVE_M,
    sinks: isFlyable && isSinking(flight),
    isNearGround: !(heightM > NEAR_GROUND_M),
  };
}

export function fallFacts(flight: Flight): Facts['fall'] {
  const { vehicle, config, nowS } = flight;
  const sinkMps = -climbMps(vehicle, nowS);
  const isAloft = barometricHeightM(flight) > LOW_M;
  const maxMps = isAloft ? MAX_FALL_ALOFT_MPS : MAX_FALL_LOW_MPS;
  const barometerShowsFall = barometerDisputesClimb(vehicle, nowS) && sinkMps > maxMps;
  // The accelerometer shows the next fall half a second sooner.
  const ownSinkMps = -(ownClimbMps(flight) ?? NaN);
  const isFalling =
    barometerShowsFall ||
    (ownSinkMps > maxMps && ownSinkMps + estimatedClimbMps(vehicle, nowS) > UNSEEN_SINK_MPS);
  // Not near the ground, where the propellers' wash makes any barometer show a fall.
  const needsCatch =
    barometerShowsFall &&
    isAloft &&
    (config.fallback === 'auto' || receiverIsFrozen(flight)) &&
    thrustIsRaw(flight) &&
    responseTo(flight).land !== 'sound' &&
    estimatedClimbMps(vehicle, nowS) + sinkMps > UNSEEN_SINK_MPS;
  return { isFalling, needsCatch, isCaught: sinkMps < LEAST_SINK_MPS && !(ownSinkMps > maxMps) };
}
