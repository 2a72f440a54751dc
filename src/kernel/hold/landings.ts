// The measurements behind the guard's own landings. supervisor/cycle.ts says why each exists.
import type { Flight } from '../step.js';
import type { Facts } from '../supervisor/signals.js';
import { barometerDisputesClimb, climbMps, estimatedClimbMps, fresh } from '../vehicle/state.js';
import { believedClimbMps } from './attitude-hold.js';
import { barometricHeightM } from './reckoning.js';
import { holdTimeoutS, responseTo, thrustIsRaw } from './response.js';

/** A withdrawn landing costs up to 6 m of height. From lower down there is also less drift to save. */
const MIN_EARLY_HEIGHT_M = 20;
/** Before the latch. With the default timeout that is 0.6 s into the hold. */
const HEAD_START_S = 2.7;
/** A receiver that misses a sample or two gets only the hold. */
const LEAST_OUTAGE_S = 0.6;

const [FAST_SINK_MPS, SLOW_SINK_MPS, LEAST_SINK_MPS] = [1.2, 0.6, 0.2];
const [SLOW_BELOW_M, NEAR_GROUND_M] = [6, 3];

/** A catch takes about 0.3 s to bite, and the fall grows meanwhile. */
const [MAX_FALL_ALOFT_MPS, MAX_FALL_LOW_MPS] = [1.5, 0.5];
const LOW_M = 5;
/** The first catch needs this much sink that the estimator doesn't know of. */
const UNSEEN_SINK_MPS = 1;

export function landEarlyIfHeldByS(flight: Flight): number {
  const { state, vehicle, config } = flight;
  const isHigh = (vehicle.heightM ?? NaN) >= MIN_EARLY_HEIGHT_M;
  if (config.fallback !== 'auto' || !isHigh || responseTo(flight).lands !== 'early') return -Infinity;
  const outageS = Math.max(LEAST_OUTAGE_S, holdTimeoutS(flight) - HEAD_START_S);
  return (state.detector.missedS.gps_fix ?? -Infinity) - outageS;
}

/** Either height may be false: PX4 takes its own from GPS. */
const lowerHeightM = (flight: Flight) => Math.min(flight.vehicle.heightM ?? NaN, barometricHeightM(flight));

export function sinkRateMps(flight: Flight, sink: 'fast' | 'to_ground' | undefined): number {
  if (!sink) return 0;
  return sink === 'fast' || lowerHeightM(flight) > SLOW_BELOW_M ? FAST_SINK_MPS : SLOW_SINK_MPS;
}

export const isSinking = (flight: Flight): boolean => believedClimbMps(flight) < -LEAST_SINK_MPS;

export function descentFacts(flight: Flight, leans: boolean): Facts['descent'] {
  const { vehicle, nowS } = flight;
  const isFlyable = leans && (fresh(vehicle.position, nowS) ?? fresh(vehicle.global, nowS)) !== undefined;
  return {
    isFlyable,
    sinks: isFlyable && isSinking(flight),
    isNearGround: !(lowerHeightM(flight) > NEAR_GROUND_M),
  };
}

export function fallFacts(flight: Flight): Facts['fall'] {
  const { vehicle, config, nowS } = flight;
  const sinkMps = -climbMps(vehicle, nowS);
  const isAloft = barometricHeightM(flight) > LOW_M;
  const isFalling =
    barometerDisputesClimb(vehicle, nowS) && sinkMps > (isAloft ? MAX_FALL_ALOFT_MPS : MAX_FALL_LOW_MPS);
  // Not near the ground, where the propellers' wash makes any barometer show a fall.
  const needsCatch =
    isFalling &&
    isAloft &&
    config.fallback === 'auto' &&
    thrustIsRaw(flight) &&
    responseTo(flight).lands === 'watched' &&
    estimatedClimbMps(vehicle, nowS) + sinkMps > UNSEEN_SINK_MPS;
  return { isFalling, needsCatch, isCaught: sinkMps < LEAST_SINK_MPS };
}
