// Flying an action, a cycle at a time. A stage ends on what telemetry shows, never on an acknowledgement.
import type { Vector3 } from '../../geometry/vector.js';
import { tell } from '../control/tell.js';
import { lacksBrake } from '../limits/navigation.js';
import { CMD } from '../mavlink/dialect.js';
import { sendCommand } from '../output/wire.js';
import { isDescending, isSeenLanding } from '../supervisor/view.js';
import { complaintsInWords, newComplaints } from '../vehicle/arming.js';
import { isOnGround } from '../vehicle/state.js';
import { isDue } from '../step.js';
import { offerStop } from './command-sender.js';
import { beginTrack, brake, follow } from './following.js';
import { aim, ask, doneIf, type Job, type Outcome, RETRY_S, stay } from './job.js';
import { collectPhotos, look } from './pointing.js';
import { brakeAgain } from './run.js';
import type { Stage } from './state.js';

const LIFT_M = 1.5;
const ARMING_S = 6;
const REFUSED = 'the autopilot did not';

function askForMode(job: Job, mode: number): void {
  ask(job, job.flight.autopilot.commandFor(mode, job.flight.vehicle.mode));
}

function enter(job: Job): Outcome {
  const { mode } = job.flight.autopilot.holdModes[0];
  if (job.flight.vehicle.mode === mode) return 'done';
  // PX4 refuses Offboard without a setpoint before it.
  offerStop(job.flight, job.open);
  askForMode(job, mode);
  return 'under_way';
}

function arm(job: Job): Outcome {
  const { flight, run } = job;
  const complaints = (run.complaints ??= newComplaints());
  const askedS = flight.nowS - run.sinceS;
  if (flight.vehicle.armed) {
    run.complaints = undefined;
    return 'done';
  }
  if (askedS > ARMING_S) return { failure: `${REFUSED} arm: ${complaintsInWords(complaints)}` };
  if (flight.autopilot.needsSetpointsFirst) stay(job);
  // PX4 reports its checks only when they change, or are asked for.
  if (askedS > 2 * RETRY_S && isDue(flight, 'arming checks', 2 * RETRY_S))
    sendCommand(flight, { id: CMD.RUN_PREARM_CHECKS, params: [] });
  ask(job, { id: CMD.COMPONENT_ARM_DISARM, params: [1] });
  return 'under_way';
}

function lift(job: Job): Outcome {
  const { flight, open } = job;
  const [north, east, down] = open.plan.targetsNedM[0] ?? [NaN, NaN, NaN];
  const heightM = Math.min(LIFT_M, -down);
  const liftNedM: Vector3 = [north, east, -heightM];
  if (!isOnGround(flight.vehicle) && (flight.vehicle.heightM ?? NaN) > heightM / 2) {
    beginTrack(job, liftNedM);
    return 'done';
  }
  const command = flight.autopilot.liftOff?.(heightM);
  // An earlier setpoint may have lifted it, and would leave it to drift.
  if (!command || flight.vehicle.landed?.state === 'in_air') aim(job, liftNedM);
  else if (isOnGround(flight.vehicle)) ask(job, command);
  return 'under_way';
}

/** ArduCopter keeps its last target. PX4 needs it repeated, which would mask a dead guard, so it brakes. */
function park(job: Job): Outcome {
  const { autopilot, vehicle } = job.flight;
  if (!autopilot.needsSetpointsFirst || autopilot.modeKind(vehicle.mode) === 'brake') return 'done';
  stay(job);
  if (lacksBrake(job.flight)) {
    tell(job.flight, { type: 'park' });
    return 'done';
  }
  askForMode(job, autopilot.fallbackModes.brake);
  return 'under_way';
}

function handOver(job: Job, ending: 'land' | 'return'): Outcome {
  const { autopilot, vehicle, state } = job.flight;
  const kind = autopilot.modeKind(vehicle.mode);
  const isUnderWay = kind === 'land' ? isSeenLanding(job.flight) : kind === ending;
  if (isUnderWay || isDescending(state.supervisor) || isOnGround(vehicle)) return 'done';
  stay(job);
  askForMode(job, autopilot.fallbackModes[ending]);
  return 'under_way';
}

/** The stage's limit counts only the time on the ground. */
function touchDown({ flight, run }: Job): Outcome {
  if (!isOnGround(flight.vehicle)) run.sinceS = flight.nowS;
  return doneIf(!flight.vehicle.armed);
}

function disarm(job: Job): Outcome {
  if (job.flight.vehicle.armed) ask(job, { id: CMD.COMPONENT_ARM_DISARM, params: [0] });
  return doneIf(!job.flight.vehicle.armed);
}

const STAGES: Record<Stage, { fly: (job: Job) => Outcome; limit?: [seconds: number, failure: string] }> = {
  enter: { fly: enter, limit: [4, `${REFUSED} enter its setpoint mode`] },
  arm: { fly: arm },
  lift: { fly: lift, limit: [15, `${REFUSED} take off`] },
  brake: { fly: brake, limit: [20, 'the vehicle did not stop'] },
  follow: { fly: follow },
  look: { fly: look },
  photos: { fly: collectPhotos },
  park: { fly: park, limit: [4, `${REFUSED} enter its brake mode`] },
  land: { fly: (job) => handOver(job, 'land'), limit: [4, `${REFUSED} enter Land`] },
  return: { fly: (job) => handOver(job, 'return'), limit: [4, `${REFUSED} enter Return`] },
  touch_down: { fly: touchDown, limit: [15, `${REFUSED} disarm after landing`] },
  disarm: { fly: disarm, limit: [6, `${REFUSED} disarm`] },
};

/** A stage that ends lets the next begin in the same cycle, so that the setpoints never pause. */
export function flyCycle(job: Job): Outcome {
  const { flight, run } = job;
  // A request for the brake that was on its way as the flow began has taken effect since.
  const steers = ['brake', 'follow', 'look'].includes(run.stages[0] ?? '') && !isOnGround(flight.vehicle);
  if (steers && flight.vehicle.mode !== flight.autopilot.holdModes[0].mode) brakeAgain(run, flight.nowS);
  for (const stage of [...run.stages]) {
    const { fly, limit } = STAGES[stage];
    const progress = fly(job);
    if (progress === 'under_way' && limit && flight.nowS - run.sinceS > limit[0])
      return { failure: limit[1] };
    if (progress !== 'done') return progress;
    run.stages.shift();
    run.sinceS = flight.nowS;
    run.askedS = -Infinity;
  }
  return 'done';
}
