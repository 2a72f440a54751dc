// Without a fix, Land keeps its place and descends fast only while the estimate coasts, for about 5 s.
// So from a height it starts before the latch, and is withdrawn if the fix comes back.
import { newAttitudeHold } from './attitude-hold.js';
import { FAST_SINK_MPS } from './descent.js';
import { endingOrder } from '../ending.js';
import { attitudeOrder, type Intervention } from '../intervention.js';
import { announce } from '../output/notices.js';
import type { Order } from '../order.js';
import { fixIsLost, holdTimeoutS, responseTo } from './response.js';
import { steadyVelocityNedMps } from './steady-hold.js';
import type { Flight } from '../step.js';

/** A withdrawn landing costs up to 6 m of height. From lower down there is also less drift to save. */
const MIN_HEIGHT_M = 20;
/** Before the latch. With the default timeout that is 0.6 s into the hold. */
const HEAD_START_S = 2.7;
/** A receiver that misses a sample or two gets only the hold. */
const LEAST_OUTAGE_S = 0.6;

function isDue(flight: Flight, hold: Intervention): boolean {
  const { state, vehicle, config } = flight;
  if (config.fallback !== 'auto' || responseTo(flight).lands !== 'early') return false;
  const outageS = (state.detector.missedS.gps_fix ?? NaN) - hold.sinceS;
  return (
    outageS >= Math.max(LEAST_OUTAGE_S, holdTimeoutS(flight) - HEAD_START_S) &&
    (vehicle.heightM ?? NaN) >= MIN_HEIGHT_M
  );
}

/** The steady hold starts its own descent instead. */
function downOrder(flight: Flight, hold: Intervention): Order {
  const reason = 'no_fix';
  if (!steadyVelocityNedMps(flight)) return endingOrder(flight, 'land', reason);
  return {
    kind: 'engage_land',
    reason,
    ...attitudeOrder(flight, hold, { sinkMps: FAST_SINK_MPS, level: false }),
  };
}

/** Undefined where the hold goes on. It gets one try in a hold, so that modes cannot flap. */
export function earlyLandingOrder(flight: Flight, hold: Intervention): Order | undefined {
  if (hold.earlyLanding === undefined && fixIsLost(flight) && isDue(flight, hold)) {
    hold.earlyLanding = 'begun';
    announce(flight, 'critical', 'landing_early', 'no GPS, starting down; it stops if the fix comes back');
  }
  if (hold.earlyLanding !== 'begun') return undefined;
  if (fixIsLost(flight)) return downOrder(flight, hold);

  hold.earlyLanding = 'withdrawn';
  hold.attitude = { ...newAttitudeHold(flight), offsetNedM: hold.attitude.offsetNedM };
  announce(flight, 'info', 'landing_withdrawn', 'GPS is back, holding again');
  return undefined;
}
