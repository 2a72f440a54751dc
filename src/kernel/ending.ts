// An agent's land or return during a hold or a latch. The guard asks for the mode in its place.
import { RESULT } from './mavlink/dialect.js';
import { isLanding } from './authority.js';
import { holdUntil } from './intervention.js';
import { fallbackMode, hasFailed, isIn } from './mode-change.js';
import type { Order } from './order.js';
import { acknowledge, type ReplyAddress } from './output/replies.js';
import type { Flight } from './step.js';

export interface Ending {
  mode: 'land' | 'return';
  /** Until the agent has been answered. */
  reply: ReplyAddress | undefined;
}

function answer(flight: Flight, ending: Ending, result: number): void {
  if (ending.reply) acknowledge(flight, ending.reply, result);
  ending.reply = undefined;
}

/** Answers the agent once the outcome is known, and drops an ending that is over or no longer safe. */
export function reviewEnding(flight: Flight): void {
  const { state } = flight;
  const { ending } = state;
  if (!ending) return;
  const mode = fallbackMode(flight, ending.mode);
  const landing = isLanding(flight) || state.latch?.descent !== undefined;
  const taken = isIn(flight, mode) || (ending.mode === 'land' && landing);
  const unsafe = ending.mode === 'return' && !state.positionTrusted;
  const failed = unsafe || hasFailed(flight, mode) || state.authority.holder !== 'agent';
  if (taken || failed) answer(flight, ending, taken ? RESULT.ACCEPTED : RESULT.FAILED);
  if (taken && state.intervention && !state.latch?.descent)
    state.intervention.resumeMode = flight.vehicle.mode;
  if (failed || (taken && state.level === 'known' && !state.latch)) state.ending = undefined;
}

export function endingOrder(flight: Flight, request: 'land' | 'return', reason: string): Order {
  const { intervention } = flight.state;
  const mode = fallbackMode(flight, request);
  if (intervention) intervention.obeyedS = flight.nowS;
  // When PX4's telemetry is gone, silence starts its own failsafe, which a blind hold would mask.
  const blind = flight.autopilot.needsSetpointsFirst && !(flight.nowS - flight.vehicle.modeS < 1.5);
  const command = intervention && !blind ? holdUntil(flight, intervention, mode) : undefined;
  return { kind: request === 'land' ? 'engage_land' : 'engage_rtl', reason, mode, command };
}
