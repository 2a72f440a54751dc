// The stages by which the guard flies an action. stages.ts says what each does.
import { horizontalLength } from '../../geometry/vector.js';
import type { Action } from '../../schema/action.js';
import { isOnGround } from '../vehicle/state.js';
import { gateFacts } from '../gate/facts.js';
import { homeShiftNedM, navigationState } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import type { Run, Stage } from './state.js';

/** More than a fix wanders between arming and lift-off. */
const MAX_HOME_SHIFT_M = 2;
const FLY_AND_LAND = ['enter', 'brake', 'follow', 'land', 'touch_down'] as const;

function stagesOf(flight: Flight, { type }: Action, hasPath: boolean): Stage[] {
  const work: Stage[] = type === 'look' ? ['look'] : type === 'photo' ? ['photos'] : [];
  if (isOnGround(flight.vehicle)) {
    if (work.length > 0) return work;
    return type === 'takeoff' ? ['enter', 'arm', 'lift', 'follow', 'park'] : ['disarm'];
  }
  if (work.length > 0) return ['enter', 'brake', ...work, 'park'];
  if (type === 'orbit' || type === 'survey') return ['enter', 'brake', 'follow', 'photos', 'park'];
  if (type === 'land') return hasPath ? [...FLY_AND_LAND] : ['land', 'touch_down'];
  if (type !== 'rtl') return ['enter', 'brake', 'follow', 'park'];
  // The autopilot's Return climbs to a height of its own, which the contract may forbid. But during a hold
  // no setpoint may pass.
  return gateFacts(flight).bar ? ['return', 'touch_down'] : [...FLY_AND_LAND];
}

export function newRun(flight: Flight, action: Action, hasPath: boolean): Run {
  const home = navigationState(flight)?.home;
  return {
    stages: stagesOf(flight, action, hasPath),
    sinceS: flight.nowS,
    askedS: -Infinity,
    home,
    track: undefined,
  };
}

/** As when a proposal follows arming so closely that the new home had not been reported. */
export function homeHasMoved(flight: Flight, run: Run): boolean {
  const home = navigationState(flight)?.home;
  return !!home && !!run.home && !(horizontalLength(homeShiftNedM(run.home, home)) <= MAX_HOME_SHIFT_M);
}

/** The autopilot flies these, and a hold does not interrupt them. */
export const isEnding = (run: Run | undefined): boolean =>
  ['land', 'return', 'touch_down'].includes(run?.stages[0] ?? '');

/** Has the vehicle stop, and take its path up again from there. */
export function brakeAgain(run: Run, nowS: number): void {
  run.stages = ['enter', 'brake', ...run.stages.filter((stage) => stage !== 'enter' && stage !== 'brake')];
  run.sinceS = nowS;
}
