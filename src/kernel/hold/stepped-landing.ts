// Land flies the estimator's climb rate, and with a false one it falls. The level hold follows the barometer,
// but may not descend. So the hold catches each fall and hands back to Land, all the way down.
import { barometerDisputesClimb, climbMps, estimatedClimbMps } from '../vehicle/state.js';
import { newAttitudeHold } from './attitude-hold.js';
import { isLanding } from '../authority.js';
import { attitudeOrder, type Intervention, isDisobeyed } from '../intervention.js';
import { announce } from '../output/notices.js';
import type { Order } from '../order.js';
import { barometricHeightM } from './reckoning.js';
import { responseTo, thrustIsRaw } from './response.js';
import type { Flight } from '../step.js';

/** A catch takes about 0.3 s to bite, and the fall grows meanwhile. */
const [MAX_SINK_ALOFT_MPS, MAX_SINK_LOW_MPS] = [1.5, 0.5];
const LOW_M = 5;
const CAUGHT_SINK_MPS = 0.2;
/** The first catch needs this much sink that the estimator doesn't know of. */
const UNSEEN_SINK_MPS = 1;

function isFalling(flight: Flight): boolean {
  const { vehicle, nowS } = flight;
  const limitMps = barometricHeightM(flight) > LOW_M ? MAX_SINK_ALOFT_MPS : MAX_SINK_LOW_MPS;
  return isLanding(flight) && barometerDisputesClimb(vehicle, nowS) && -climbMps(vehicle, nowS) > limitMps;
}

/** Not near the ground, where the propellers' wash makes any barometer show a fall. */
function needsSteps(flight: Flight): boolean {
  const { vehicle, config, nowS } = flight;
  return (
    config.fallback === 'auto' &&
    thrustIsRaw(flight) &&
    responseTo(flight).lands === 'watched' &&
    barometricHeightM(flight) > LOW_M &&
    estimatedClimbMps(vehicle, nowS) - climbMps(vehicle, nowS) > UNSEEN_SINK_MPS
  );
}

function nextStep(flight: Flight, hold: Intervention): Intervention['step'] {
  switch (hold.step) {
    case undefined:
      return isFalling(flight) && needsSteps(flight) ? 'catching' : undefined;
    case 'sinking':
      return isFalling(flight) ? 'catching' : 'sinking';
    case 'catching': {
      if (isDisobeyed(flight, hold)) return 'given_up';
      const isCaught = !isLanding(flight) && -climbMps(flight.vehicle, flight.nowS) < CAUGHT_SINK_MPS;
      return isCaught ? 'sinking' : 'catching';
    }
    case 'given_up':
      return 'given_up';
  }
}

/** Call each cycle of a latch in the air. Undefined while the fallback may go on. */
export function catchOrder(flight: Flight, hold: Intervention, reason: string): Order | undefined {
  const before = hold.step;
  hold.step = nextStep(flight, hold);
  if (hold.step !== 'catching') return undefined;
  if (before === undefined)
    announce(flight, 'critical', 'landing_in_steps', 'Land is falling, landing in steps');
  if (before !== 'catching') {
    hold.attitude = newAttitudeHold(flight);
    hold.obeyedS = flight.nowS;
  }
  return { kind: 'engage_land', reason, ...attitudeOrder(flight, hold) };
}
