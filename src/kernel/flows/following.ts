// The stages that fly a path: stop, and then follow it, facing the job and taking its photos.
import { lengthOf } from '../../geometry/polyline.js';
import { add, distance, horizontalLength, scale, type Vector3 } from '../../geometry/vector.js';
import type { NavigationState } from '../limits/navigation.js';
import { chartOf } from '../limits/way.js';
import { offerStop } from './command-sender.js';
import { aim, type Job, locate, type Outcome, unlifted } from './job.js';
import { paceFor } from './pace.js';
import { isAtRest, planOf } from './plan.js';
import { bearingRad, cameraIsSilent, takePhoto, turnToward } from './pointing.js';
import { progressOf, remainderOf } from './remainder.js';
import { pointAt } from './situation.js';
import { agentOf, amendFlow, termsOf } from './table.js';
import { advance, newTrack, strayM, targetHasArrived, targetOn, type Track } from './track.js';

/** The vehicle has arrived within this distance, which grows for as long as gusts keep it out. */
const [ARRIVAL_M, ARRIVAL_GROWTH_MPS, MAX_ARRIVAL_M] = [0.4, 0.2, 2];
/** For a short move it starts as this share of the way. */
const ARRIVAL_SHARE = 0.15;
const MAX_STRAY_M = 5;
const MAX_STALL_S = 15;
/** A rounded corner keeps the first of these from zones and fences that the path itself keeps. */
const CUT_CLEARANCES_M = [1, 0.4, 0];
/** The heading follows its target, and the shutter its command, by about this long. */
const [TURN_LAG_S, SHUTTER_LAG_S] = [0.4, 0.1];
const FACING_RAD = 0.35;

export function beginTrack({ flight, open, action, run }: Job, fromNedM: Vector3): void {
  const pace = paceFor(agentOf(flight, open).entry.contract, action, flight.autopilot);
  run.track = newTrack([fromNedM, ...open.plan.targetsNedM], pace, flight.nowS);
}

/** The vehicle seldom rests just where the checked path began, so the first leg is checked again. */
export function brake(job: Job): Outcome {
  const { flight, open, action, run } = job;
  const here = locate(job);
  if (!here || !isAtRest(here)) {
    offerStop(flight, open);
    return 'under_way';
  }
  if (run.track) open.plan = remainderOf(open.plan, run.track);
  const check = (targets: Vector3[]) => unlifted(flight, open, here, [here.positionNedM, ...targets])[0];
  if (action.type === 'rtl' && check(open.plan.targetsNedM)) {
    open.plan = planOf(action, here, chartOf(termsOf(flight, agentOf(flight, open), action), here.home));
    amendFlow(open, { path: [here.positionNedM, ...open.plan.targetsNedM].map(pointAt) });
  }
  const finding = open.plan.count > 0 && check(open.plan.targetsNedM.slice(0, 1));
  if (finding) return { failure: `from where it stopped, ${finding.message}` };
  beginTrack(job, here.positionNedM);
  return 'done';
}

function mayCut({ flight, open }: Job, here: NavigationState, piece: readonly Vector3[]): boolean {
  const isClear = (path: readonly Vector3[], clearanceM: number) =>
    unlifted(flight, open, here, path, clearanceM).every(({ rule }) =>
      rule?.endsWith('altitude_above_home_m'),
    );
  const chord = [here.positionNedM, ...piece.slice(-1)];
  for (const clearanceM of CUT_CLEARANCES_M) {
    if (isClear(chord, clearanceM)) return true;
    if (isClear(piece, clearanceM)) return false;
  }
  return false;
}

/** Returns how far the target may go: the job begins only once the vehicle faces it. */
function face(job: Job, track: Track, here: NavigationState): number {
  const { facing } = job.open.plan;
  if (!facing) return Infinity;
  const soonNedM = add(here.positionNedM, scale(here.velocityNedMps, TURN_LAG_S));
  const offRad = turnToward(
    job,
    'headingRad' in facing ? facing.headingRad : bearingRad(soonNedM, facing.towardNedM),
  );
  const startM = lengthOf(track.line) - facing.leftM;
  return offRad > FACING_RAD && track.alongM <= startM ? startM : Infinity;
}

function shootIfDue(job: Job, track: Track, here: NavigationState): void {
  const { open } = job;
  const [nextM = -Infinity, ...later] = open.plan.shotsLeftM;
  if (lengthOf(track.line) - track.flownM - SHUTTER_LAG_S * horizontalLength(here.velocityNedMps) > nextM)
    return;
  open.plan = { ...open.plan, shotsLeftM: later };
  takePhoto(job);
}

export function follow(job: Job): Outcome {
  const { flight, open, run } = job;
  const { nowS } = flight;
  const { track } = run;
  const here = locate(job);
  if (!track || !here) return { failure: 'the position was lost' };
  if (!(strayM(track, here.positionNedM) <= MAX_STRAY_M))
    return { failure: `the vehicle strayed over ${MAX_STRAY_M} m from its path` };
  if (cameraIsSilent(job)) return { failure: 'the camera reported none of the first photos' };
  advance(track, here, nowS, { untilM: face(job, track, here), mayCut: (piece) => mayCut(job, here, piece) });
  aim(job, targetOn(track));
  shootIfDue(job, track, here);
  amendFlow(open, { progress: progressOf(open.plan, track) });

  const stalledS = nowS - track.best.atS;
  const firstM = Math.min(ARRIVAL_M, ARRIVAL_SHARE * lengthOf(track.line));
  const withinM = Math.min(firstM + ARRIVAL_GROWTH_MPS * stalledS, MAX_ARRIVAL_M);
  const isThere = targetHasArrived(track) && distance(targetOn(track), here.positionNedM) < withinM;
  if (isThere && isAtRest(here)) return 'done';
  return stalledS < MAX_STALL_S ? 'under_way' : { failure: `the vehicle came no nearer in ${MAX_STALL_S} s` };
}
