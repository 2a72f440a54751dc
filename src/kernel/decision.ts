import type { CalibratedAssessment } from '../schema/records.js';
import { isOnGround } from './vehicle/state.js';
import { isLanding, reviewIdleSticks } from './authority.js';
import { earlyLandingOrder } from './hold/early-landing.js';
import { endingOrder, reviewEnding } from './ending.js';
import { tendGpsSwitch } from './hold/gps-switch.js';
import { beginHold, brakeOrder, holdOrder, isTooLowToHold } from './intervention.js';
import { fallbackOrder, reviewLatch } from './latch.js';
import type { Order } from './order.js';
import { contractOrder, reviewAim } from './contracts/watch.js';
import { reckon } from './hold/reckoning.js';
import { proceedOrder } from './recovery.js';
import type { Flight } from './step.js';

export const NOT_READY: Order = { kind: 'abstain_uncertain', reason: 'not_ready' };

/** A heartbeat can be a second late to show that the vehicle is armed. */
const KILL_REPEAT_S = 1;

function killOrder({ vehicle, nowS }: Flight, killedS: number): Order {
  const running = vehicle.armed || nowS - killedS < KILL_REPEAT_S;
  return { kind: 'engage_kill', reason: 'killed', command: running ? { type: 'kill' } : undefined };
}

/** Starts a hold, or latches, where this cycle's assessment calls for it. */
function escalate(flight: Flight, { raw_assessment: raw }: CalibratedAssessment): void {
  const { state, vehicle } = flight;
  const guarding = state.notReady === undefined && state.killedS === undefined && !state.latch;
  if (!guarding || state.authority.holder !== 'agent' || isOnGround(vehicle) || isLanding(flight)) return;
  if (state.level !== 'known' && state.intervention?.phase !== 'holding') {
    const channel = raw.overall_level === 'known' ? state.detector.lastBad?.channel : undefined;
    beginHold(flight, channel ?? raw.reason);
  }
  reviewLatch(flight, raw);
}

/** The first line that fits wins. Only a level of `known` can lead to `proceed`. */
export function decide(flight: Flight, assessment: CalibratedAssessment): Order {
  reckon(flight);
  if (flight.state.level !== 'known') reviewIdleSticks(flight);
  reviewEnding(flight);
  escalate(flight, assessment);
  reviewAim(flight);
  tendGpsSwitch(flight);

  const { state, vehicle } = flight;
  const { holder } = state.authority;
  if (state.killedS !== undefined) return killOrder(flight, state.killedS);
  if (holder !== 'agent' && holder !== 'nobody')
    return { kind: 'yield_to_pilot', reason: `${holder}_has_vehicle` };
  if (state.latch) return fallbackOrder(flight, state.latch);
  if (state.ending && !isLanding(flight)) return endingOrder(flight, state.ending.mode, 'asked_by_agent');
  if (state.notReady !== undefined) return NOT_READY;
  if (state.level === 'known') return contractOrder(flight) ?? proceedOrder(flight);
  if (isOnGround(vehicle)) return { kind: 'abstain_uncertain', reason: 'on_ground' };
  if (isLanding(flight)) return { kind: 'engage_land', reason: 'landing' };

  const hold = state.intervention;
  if (!hold) throw new Error('the level is not known, yet no hold has begun');
  if (isTooLowToHold(flight)) return brakeOrder(flight, hold, 'too_low_to_hold');
  return earlyLandingOrder(flight, hold) ?? holdOrder(flight, hold);
}
