// How far the world may move between the context that an operator ruled on and the start of the action.
import { offsetNedM } from '../../geometry/place.js';
import { length } from '../../geometry/vector.js';
import { reason } from '../governance/reason.js';
import type { Point, Reason, Situation } from '../../schema/flow.js';
import type { Step } from '../step.js';
import type { OpenFlow } from './state.js';
import { isHovering } from './lifecycle.js';
import { hundredths } from './situation.js';
import { executingFlow } from './table.js';

/** A hover in gusts stays within a third of the distance. */
export const ENVELOPE = { position_m: 3, battery_percent: 10 };

function changed(rule: string, problem: string, limit: Reason['limit'], value: Reason['value']): Reason {
  const remedy = 'the agent may propose it again from here';
  return reason('state_changed', `${problem} since the escalation`, remedy, { rule, limit, value });
}

/** On the globe where there is one, since home moves when the vehicle arms. */
function distanceM({ vehicle: from, home }: Situation, { vehicle: to, home: homeNow }: Situation): number {
  const moved = (key: keyof Point) => (to[key] ?? NaN) - (from[key] ?? NaN);
  const placeOf = ({ latitude_deg, longitude_deg }: typeof from) => ({
    latitudeDeg: latitude_deg ?? NaN,
    longitudeDeg: longitude_deg ?? NaN,
  });
  const [northM, eastM] =
    home || homeNow
      ? offsetNedM(placeOf(from), placeOf(to))
      : [moved('north_of_home_m'), moved('east_of_home_m')];
  return length([northM, eastM, moved('altitude_above_home_m')]);
}

export function changesSinceFrozen(step: Step, { flow, wait }: OpenFlow, now: Situation): Reason[] {
  const [before, after] = [flow.frozen_context.vehicle, now.vehicle];
  const changes: Reason[] = [];

  // An operator may call back the battery's return, and the path is checked again from where that has got to.
  const isReturning = executingFlow(step)?.flow.source === 'battery' && isHovering(step);
  const movedM = hundredths(distanceM(flow.frozen_context, now));
  const limitM = hundredths(ENVELOPE.position_m + (wait?.coastM ?? 0));
  if (Number.isNaN(movedM)) changes.push(changed('position', 'the position has been lost', limitM, null));
  else if (movedM > limitM && !isReturning)
    changes.push(changed('position', `the vehicle has moved ${movedM} m`, limitM, movedM));

  const drained = (before.battery_percent ?? 0) - (after.battery_percent ?? 0);
  if (drained > ENVELOPE.battery_percent) {
    changes.push(
      changed('battery', `the battery has lost ${drained} points`, ENVELOPE.battery_percent, drained),
    );
  }

  // The guard itself goes between the setpoint mode and the brake, and the vehicle hovers in both.
  const sameMode = before.mode === after.mode || (wait?.hovering === true && isHovering(step));
  if (before.armed !== after.armed) {
    changes.push(changed('armed', `the vehicle has ${after.armed ? 'armed' : 'disarmed'}`, null, null));
  } else if (!sameMode) {
    changes.push(changed('mode', `the mode has changed to ${after.mode ?? 'none'}`, before.mode, after.mode));
  }

  const interruptions = now.guard.interruptions - flow.frozen_context.guard.interruptions;
  if (interruptions > 0) changes.push(changed('guard', 'the guard has held or yielded', 0, interruptions));
  return changes;
}
