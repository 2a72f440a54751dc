// Flying an action, a cycle at a time. A stage ends on what telemetry shows, never on an acknowledgement.
import { offsetNedM } from '../../geometry/place.js';
import { add, length, subtract, type Vector3 } from '../../geometry/vector.js';
import { CMD } from '../mavlink/dialect.js';
import type { OutgoingCommand } from '../vehicle/autopilot.js';
import { isOnGround } from '../vehicle/state.js';
import { isDescending, isSeenLanding } from '../supervisor/view.js';
import { gateFacts } from '../gate/facts.js';
import { checkPath } from '../limits/airspace.js';
import { type NavigationState, navigationState } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import { agentOf, liftedBy } from './table.js';
import { advance, newLeg, paceFor, strayM, targetHasArrived, targetOn } from './leg.js';
import { isAtRest } from './plan.js';
import type { OpenFlow, Run, Stage } from './state.js';
import { offerCommand, offerStop, offerTarget } from './command-sender.js';

export type Progress = 'under_way' | 'done' | { failure: string };

interface Job {
  flight: Flight;
  open: OpenFlow;
  run: Run;
}

const RETRY_S = 1;
const LIFT_M = 1.5;
/** The vehicle has arrived within this distance, which grows for as long as gusts keep it out. */
const [ARRIVAL_M, ARRIVAL_GROWTH_MPS, MAX_ARRIVAL_M] = [0.4, 0.2, 2];
const MAX_STRAY_M = 5;
const MAX_STALL_S = 15;

const doneIf = (condition: boolean): Progress => (condition ? 'done' : 'under_way');

function ask({ flight, open, run }: Job, command: OutgoingCommand): void {
  if (flight.nowS - run.askedS >= RETRY_S && offerCommand(flight, open, command)) run.askedS = flight.nowS;
}

function askForMode(job: Job, mode: number): void {
  ask(job, job.flight.autopilot.commandFor(mode, job.flight.vehicle.mode));
}

/** Measured from the home that the run began with. */
function locate({ flight, run }: Job): NavigationState | undefined {
  const now = navigationState(flight);
  if (!now || !run.home) return undefined;
  return { ...now, home: run.home, positionNedM: add(now.positionNedM, offsetNedM(run.home, now.home)) };
}

function aim(job: Job, targetNedM: Vector3): void {
  if (job.run.home) offerTarget(job.flight, job.open, job.run.home, targetNedM);
}

/** Keeps the vehicle where it is while it still takes setpoints. */
function stay(job: Job): void {
  const { flight, open, run } = job;
  if (flight.autopilot.modeKind(flight.vehicle.mode) !== 'setpoint' || gateFacts(flight).bar) return;
  if (run.leg) aim(job, targetOn(run.leg));
  else offerStop(flight, open);
}

function enter(job: Job): Progress {
  const { mode } = job.flight.autopilot.holdModes[0];
  if (job.flight.vehicle.mode === mode) return 'done';
  // PX4 refuses Offboard without a setpoint before it.
  offerStop(job.flight, job.open);
  askForMode(job, mode);
  return 'under_way';
}

function arm(job: Job): Progress {
  if (job.flight.vehicle.armed) return 'done';
  if (job.flight.autopilot.needsSetpointsFirst) stay(job);
  ask(job, { id: CMD.COMPONENT_ARM_DISARM, params: [1] });
  return 'under_way';
}

function lift(job: Job): Progress {
  const { flight, open, run } = job;
  const [north, east, down] = open.targetsNedM[0] ?? [NaN, NaN, NaN];
  const heightM = Math.min(LIFT_M, -down);
  const liftNedM: Vector3 = [north, east, -heightM];
  if (!isOnGround(flight.vehicle) && (flight.vehicle.heightM ?? NaN) > heightM / 2) {
    run.leg = newLeg(liftNedM, [north, east, down], flight.nowS);
    return 'done';
  }
  const command = flight.autopilot.liftOff?.(heightM);
  // An earlier setpoint may have lifted it, and would leave it to drift.
  if (!command || flight.vehicle.landed?.state === 'in_air') aim(job, liftNedM);
  else if (isOnGround(flight.vehicle)) ask(job, command);
  return 'under_way';
}

/** The vehicle seldom rests just where the checked path began, so the first leg is checked again. */
function brake(job: Job): Progress {
  const { flight, open } = job;
  const here = locate(job);
  if (!here || !isAtRest(here)) {
    offerStop(flight, open);
    return 'under_way';
  }
  const { contract } = agentOf(flight, open).entry;
  const { findings } = checkPath(contract, here.home, [here.positionNedM, ...open.targetsNedM.slice(0, 1)]);
  const finding = findings.find(({ rule }) => !liftedBy(open).some((each) => each.rule === rule));
  if (finding && open.targetsNedM.length > 0) return { failure: `from where it stopped, ${finding.message}` };
  job.run.leg = newLeg(here.positionNedM, open.targetsNedM[0] ?? here.positionNedM, flight.nowS);
  return 'done';
}

/** It stops at each waypoint, so that no corner is cut. */
function follow(job: Job): Progress {
  const { flight, open, run } = job;
  const { nowS } = flight;
  const { leg } = run;
  const { action } = open.flow;
  const here = locate(job);
  if (!leg || !action || !here) return { failure: 'the position was lost' };
  if (!(strayM(leg, here.positionNedM) <= MAX_STRAY_M)) {
    return { failure: `the vehicle strayed over ${MAX_STRAY_M} m from its path` };
  }
  advance(
    leg,
    paceFor(agentOf(flight, open).entry.contract, action, flight.autopilot),
    here.positionNedM,
    nowS,
  );
  aim(job, targetOn(leg));

  const stalledS = nowS - leg.best.atS;
  const withinM = Math.min(ARRIVAL_M + ARRIVAL_GROWTH_MPS * stalledS, MAX_ARRIVAL_M);
  const isThere = length(subtract(leg.toNedM, here.positionNedM)) < withinM;
  if (!(targetHasArrived(leg) && isThere && isAtRest(here))) {
    return stalledS < MAX_STALL_S
      ? 'under_way'
      : { failure: `the vehicle came no nearer in ${MAX_STALL_S} s` };
  }
  // The last one is kept: if a later stage fails, an override must not plan the action anew from here.
  const [, next] = open.targetsNedM;
  if (!next) return 'done';
  open.targetsNedM = open.targetsNedM.slice(1);
  run.leg = newLeg(leg.toNedM, next, nowS);
  return 'under_way';
}

/** ArduCopter keeps its last target. PX4 needs it repeated, which would mask a dead guard, so it brakes. */
function park(job: Job): Progress {
  const { autopilot, vehicle } = job.flight;
  if (!autopilot.needsSetpointsFirst || autopilot.modeKind(vehicle.mode) === 'brake') return 'done';
  stay(job);
  askForMode(job, autopilot.fallbackModes.brake);
  return 'under_way';
}

function handOver(job: Job, ending: 'land' | 'return'): Progress {
  const { autopilot, vehicle, state } = job.flight;
  const kind = autopilot.modeKind(vehicle.mode);
  // A landing that the guard began early may be withdrawn, unless it is asked for.
  const isUnderWay = kind === 'land' ? isSeenLanding(job.flight) : kind === ending;
  if (isUnderWay || isDescending(state.supervisor) || isOnGround(vehicle)) return 'done';
  stay(job);
  askForMode(job, autopilot.fallbackModes[ending]);
  return 'under_way';
}

/** The stage's limit counts only the time on the ground. */
function touchDown({ flight, run }: Job): Progress {
  if (!isOnGround(flight.vehicle)) run.sinceS = flight.nowS;
  return doneIf(!flight.vehicle.armed);
}

function disarm(job: Job): Progress {
  if (job.flight.vehicle.armed) ask(job, { id: CMD.COMPONENT_ARM_DISARM, params: [0] });
  return doneIf(!job.flight.vehicle.armed);
}

const REFUSED = 'the autopilot did not';

const STAGES: Record<Stage, { fly: (job: Job) => Progress; limit?: [seconds: number, failure: string] }> = {
  enter: { fly: enter, limit: [4, `${REFUSED} enter its setpoint mode`] },
  arm: { fly: arm, limit: [6, `${REFUSED} arm; its own messages say why`] },
  lift: { fly: lift, limit: [15, `${REFUSED} take off`] },
  brake: { fly: brake, limit: [20, 'the vehicle did not stop'] },
  follow: { fly: follow },
  park: { fly: park, limit: [4, `${REFUSED} enter its brake mode`] },
  land: { fly: (job) => handOver(job, 'land'), limit: [4, `${REFUSED} enter Land`] },
  return: { fly: (job) => handOver(job, 'return'), limit: [4, `${REFUSED} enter Return`] },
  touch_down: { fly: touchDown, limit: [15, `${REFUSED} disarm after landing`] },
  disarm: { fly: disarm, limit: [6, `${REFUSED} disarm`] },
};

/** A stage that ends lets the next begin in the same cycle, so that the setpoints never pause. */
export function flyCycle(flight: Flight, open: OpenFlow, run: Run): Progress {
  // A request for the brake that was on its way as the flow began has taken effect since.
  const steers = run.stages[0] === 'brake' || run.stages[0] === 'follow';
  if (steers && flight.vehicle.mode !== flight.autopilot.holdModes[0].mode) {
    run.stages = ['enter', 'brake', ...run.stages.filter((stage) => stage !== 'brake')];
    run.sinceS = flight.nowS;
  }
  for (const stage of [...run.stages]) {
    const { fly, limit } = STAGES[stage];
    const progress = fly({ flight, open, run });
    if (progress === 'under_way' && limit && flight.nowS - run.sinceS > limit[0])
      return { failure: limit[1] };
    if (progress !== 'done') return progress;
    run.stages.shift();
    run.sinceS = flight.nowS;
    run.askedS = -Infinity;
  }
  return 'done';
}
