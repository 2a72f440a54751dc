// The stages by which the guard flies an action. stages.ts says what each does.
import { offsetNedM } from '../../geometry/place.js';
import { horizontalLength } from '../../geometry/vector.js';
import type { Action } from '../../schema/action.js';
import { isOnGround } from '../vehicle/state.js';
import { gateFacts } from '../gate/facts.js';
import { navigationState } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import type { Run, Stage } from './state.js';

/** More than a fix wanders between arming and lift-off. */
const MAX_HOME_SHIFT_M = 2;

function stagesOf(flight: Flight, { type }: Action): Stage[] {
  if (isOnGround(flight.vehicle)) {
    return type === 'takeoff' ? ['enter', 'arm', 'lift', 'follow', 'park'] : ['disarm'];
  }
  if (type === 'land') return ['land', 'touch_down'];
  if (type !== 'rtl') return ['enter', 'brake', 'follow', 'park'];
  // The autopilot's Return climbs to a height of its own, which the contract may forbid. But during a hold
  // no setpoint may pass.
  return gateFacts(flight).bar
    ? ['return', 'touch_down']
    : ['enter', 'brake', 'follow', 'land', 'touch_down'];
}

export function newRun(flight: Flight, action: Action): Run {
  const home = navigationState(flight)?.home;
  return { stages: stagesOf(flight, action), sinceS: flight.nowS, askedS: -Infinity, home, leg: undefined };
}

/** As when a proposal follows arming so closely that the new home had not been reported. */
export function homeHasMoved(flight: Flight, run: Run): boolean {
  const home = navigationState(flight)?.home;
  return !!home && !!run.home && horizontalLength(offsetNedM(run.home, home)) > MAX_HOME_SHIFT_M;
}
