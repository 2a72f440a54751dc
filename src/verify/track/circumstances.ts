import type { Excursion } from '../report.js';
import { isMissionMode, listedName, takesSetpoints } from '../wire/modes.js';
import type { Scene } from '../wire/scene.js';
import type { Vehicle } from '../wire/vehicle.js';

/** The frames outrank the guard's account, which only names the human whom they leave open. */
export function holderIn(
  { standing, control, vehicle }: Scene,
  isEnforced: boolean,
  nowNs: number,
): Excursion['holder'] {
  const { holder, decision } = standing?.decision ?? {};
  if (holder === 'pilot' || holder === 'operator' || holder === 'failsafe') return holder;
  if (control.takeoverOf(vehicle, nowNs) !== undefined) return vehicle?.isInFailsafe ? 'failsafe' : 'pilot';
  if (!decision) return 'unknown';
  return decision.kind === 'proceed' || !isEnforced ? 'agent' : 'guard';
}

/** In other modes, such as Return, the autopilot chooses the path. */
export const goesWhereAgentSays = ({ make, mode }: Vehicle): boolean =>
  takesSetpoints(make, mode) || isMissionMode(make, mode) || listedName(make, mode) === 'brake';
