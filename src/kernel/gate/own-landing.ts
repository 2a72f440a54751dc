// Which agent asked for the landing under way. Its landing target may steer that landing, and no other.
import { executingFlow } from '../flows/table.js';
import type { Flight } from '../step.js';
import { endingOf, holderOf, isSeenLanding } from '../supervisor/view.js';

/** For the mode to show in telemetry. */
const TAKES_EFFECT_S = 2;

export const isLanding = (flight: Flight): boolean =>
  isSeenLanding(flight) || endingOf(flight.state.supervisor) === 'land';

/** Call before the request takes effect. An agent can't make the guard's or a human's landing its own. */
export function noteLandingAsked(flight: Flight, link: string): void {
  if (!isLanding(flight)) flight.state.ownLanding = { link, askedS: flight.nowS };
}

/** Call each cycle. */
export function reviewOwnLanding(flight: Flight): void {
  const { state, nowS } = flight;
  const flow = executingFlow(flight)?.flow;
  if (flow?.action?.type === 'land') noteLandingAsked(flight, flow.agent_id);
  if (!state.ownLanding) return;
  const isOver = !isLanding(flight) && nowS - state.ownLanding.askedS > TAKES_EFFECT_S;
  if (isOver || holderOf(state.supervisor) !== 'agent') state.ownLanding = undefined;
}
