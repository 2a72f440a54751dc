// The one place where the supervisor is changed. Everything else reads supervisor/view.ts, and asks here.
import { announce } from '../output/notices.js';
import type { Flight, Step } from '../step.js';
import type { LinkFacts } from '../supervisor/mode-requests.js';
import type { Decision } from '../supervisor/signals.js';
import type { Latch } from '../supervisor/state.js';
import { newSupervisor, type Signal, supervise } from '../supervisor/supervisor.js';
import { uplinkIsLive } from '../vehicle/link-clock.js';
import { hasParameters, isBlind } from '../vehicle/state.js';

export function tell(flight: Flight, signal: Signal): Decision | undefined {
  const { state, nowS, autopilot, config } = flight;
  // The autopilot's Return flies straight, so it is no fallback where that would break the site.
  const fallback = config.fallback === 'rtl' && state.flowTable.returnIsBarred ? 'land' : config.fallback;
  const setting = { nowS, autopilot, fallback };
  const { supervisor, notices, decision } = supervise(state.supervisor, signal, setting);
  state.supervisor = supervisor;
  for (const { severity, code, message } of notices) announce(flight, severity, code, message);
  return decision;
}

/** For a vehicle that is not known to be armed: one that has restarted, or has yet to be found. */
export function startOver({ state, nowS }: Step, latch: Latch | undefined): void {
  state.supervisor = newSupervisor(nowS, latch);
}

export function linkFacts({ vehicle, nowS }: Flight): LinkFacts {
  const { clock } = vehicle;
  return {
    nowS,
    blind: isBlind(vehicle, nowS),
    roundTripS: clock.roundTripS,
    uplinkIsLive: uplinkIsLive(clock, nowS, hasParameters(vehicle)),
  };
}
