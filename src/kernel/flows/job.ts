// What every stage of a flow works with.
import { add, type Vector3 } from '../../geometry/vector.js';
import type { Action } from '../../schema/action.js';
import type { Reason } from '../../schema/flow.js';
import { gateFacts } from '../gate/facts.js';
import { checkPath } from '../limits/airspace.js';
import { homeShiftNedM, type NavigationState, navigationState } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import type { OutgoingCommand } from '../vehicle/autopilot.js';
import { offerCommand, offerStop, offerTarget } from './command-sender.js';
import type { OpenFlow, Run, Tally } from './state.js';
import { agentOf, liftedBy, termsOf } from './table.js';
import { isSameFinding } from '../governance/reason.js';
import { targetOn } from './track.js';

export type Outcome = 'under_way' | 'done' | { failure: string };

export interface Job {
  flight: Flight;
  open: OpenFlow;
  action: Action;
  run: Run;
  tally: Tally;
}

export const RETRY_S = 1;

export const doneIf = (condition: boolean): Outcome => (condition ? 'done' : 'under_way');

export function ask({ flight, open, run }: Job, command: OutgoingCommand): void {
  if (flight.nowS - run.askedS >= RETRY_S && offerCommand(flight, open, command)) run.askedS = flight.nowS;
}

/** Measured from the home that the run began with. */
export function locate({ flight, run }: Pick<Job, 'flight' | 'run'>): NavigationState | undefined {
  const now = navigationState(flight);
  if (!now || !run.home) return undefined;
  const shift = homeShiftNedM(run.home, now.home);
  if (Number.isNaN(shift[0])) return undefined;
  const home = { ...run.home, originNedM: now.home.originNedM && add(now.home.originNedM, shift) };
  return { ...now, home, positionNedM: add(now.positionNedM, shift) };
}

export function aim({ flight, open, run }: Job, targetNedM: Vector3): void {
  if (run.home) offerTarget(flight, open, run.home, targetNedM, run.headingRad);
}

/** Keeps the vehicle where it is while it still takes setpoints. */
export function stay(job: Job): void {
  const { flight, open, run } = job;
  if (flight.autopilot.modeKind(flight.vehicle.mode) !== 'setpoint' || gateFacts(flight).bar) return;
  if (run.track) aim(job, targetOn(run.track));
  else offerStop(flight, open);
}

/** What a path breaks, but for the limits that an operator has lifted for this flow. */
export function unlifted(
  flight: Flight,
  open: OpenFlow,
  here: NavigationState,
  path: readonly Vector3[],
  clearanceM = 0,
): Reason[] {
  const { findings } = checkPath(
    termsOf(flight, agentOf(flight, open), open.flow.action),
    here.home,
    path,
    clearanceM,
  );
  return findings.filter((finding) => !liftedBy(open).some((lifted) => isSameFinding(lifted, finding)));
}
