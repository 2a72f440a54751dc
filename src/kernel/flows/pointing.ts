// The stages that turn the vehicle, tilt the gimbal and take photos.
import { headingOf } from '../../geometry/quaternion.js';
import { atan2, degrees, radians, wrapAngle } from '../../geometry/trigonometry.js';
import { clamp, horizontalLength, subtract, type Vector3 } from '../../geometry/vector.js';
import { fresh, isOnGround } from '../vehicle/state.js';
import { askForGimbalReport, pitchGimbal, shoot } from './camera.js';
import { doneIf, type Job, locate, type Outcome, RETRY_S, stay } from './job.js';
import { placeOf } from './places.js';

/** ArduCopter's ATC_SLEW_YAW. PX4 would take a step at 200° a second. */
const TURN_RADPS = radians(60);
const [TURNED_DEG, TILTED_DEG] = [3, 3];
const LOOK_S = 12;
/** A camera that has not reported a photo by now never will. */
const PHOTO_S = 4;
/** A gimbal has answered by now. */
const GIMBAL_S = 1.5;

export function bearingRad(from: Vector3, to: Vector3): number {
  const [northM, eastM] = subtract(to, from);
  return atan2(eastM, northM);
}

/** Moves the commanded heading on by a cycle. Returns how far the vehicle's own is from the wanted one. */
export function turnToward({ flight, run }: Job, wantedRad: number): number {
  const attitude = fresh(flight.vehicle.attitude, flight.nowS)?.attitude;
  if (!attitude) return Math.PI;
  const [fromRad, mostRad] = [run.headingRad ?? headingOf(attitude), TURN_RADPS / flight.config.cycle_hz];
  run.headingRad = wrapAngle(fromRad + clamp(wrapAngle(wantedRad - fromRad), -mostRad, mostRad));
  return Math.abs(wrapAngle(wantedRad - headingOf(attitude)));
}

export function takePhoto({ flight, open, tally }: Job): void {
  tally.photosAsked++;
  tally.firstShotS ??= flight.nowS;
  shoot(flight, open);
}

/** A job that is flown for its photos must not go on for a battery's life without any. */
export const cameraIsSilent = ({ flight, tally }: Job): boolean =>
  tally.photos.length === 0 && tally.photosAsked > 1 && flight.nowS - (tally.firstShotS ?? NaN) > PHOTO_S;

/** The one photo of `photo`, or the last of a path's, and the wait for their reports. */
export function collectPhotos(job: Job): Outcome {
  const { flight, open, action, run, tally } = job;
  if (!isOnGround(flight.vehicle)) stay(job);
  const isWanted = action.type === 'photo' ? tally.firstShotS === undefined : open.plan.shotsLeftM.length > 0;
  if (isWanted) {
    open.plan = { ...open.plan, shotsLeftM: open.plan.shotsLeftM.slice(1) };
    takePhoto(job);
  }
  if (tally.photos.length >= tally.photosAsked) return 'done';
  if (flight.nowS - run.sinceS < PHOTO_S) return 'under_way';
  return tally.photos.length > 0 ? 'done' : { failure: 'the camera reported no photo' };
}

/** The heading and the pitch that a `look` means. A place that has a height gives both. */
function sightOf(job: Job): { headingRad?: number; pitchDeg?: number; needsGimbal: boolean } {
  if (job.action.type !== 'look') return { needsGimbal: false };
  const { heading_deg: headingDeg, at, gimbal_pitch_deg: pitchDeg } = job.action;
  const [here, needsGimbal] = [locate(job), pitchDeg !== undefined];
  if (!at || !here)
    return { headingRad: headingDeg === undefined ? undefined : radians(headingDeg), pitchDeg, needsGimbal };
  const offset = subtract(placeOf(at, here.home), here.positionNedM);
  const downDeg = Number.isNaN(offset[2]) ? undefined : degrees(atan2(-offset[2], horizontalLength(offset)));
  // A place straight below has no bearing.
  const headingRad = horizontalLength(offset) < 1 ? undefined : atan2(offset[1], offset[0]);
  return { headingRad, pitchDeg: pitchDeg ?? downDeg, needsGimbal };
}

export function look(job: Job): Outcome {
  const { flight, open, run, tally } = job;
  const { headingRad, pitchDeg, needsGimbal } = sightOf(job);
  const hasTurned = headingRad === undefined || degrees(turnToward(job, headingRad)) < TURNED_DEG;
  if (!isOnGround(flight.vehicle)) stay(job);
  const lookedS = flight.nowS - run.sinceS;
  const hasNoGimbal = tally.gimbalPitchDeg === undefined && lookedS > GIMBAL_S;
  const hasTilted =
    pitchDeg === undefined ||
    Math.abs((tally.gimbalPitchDeg ?? NaN) - pitchDeg) < TILTED_DEG ||
    (hasNoGimbal && !needsGimbal);
  if (pitchDeg !== undefined && !hasTilted) {
    askForGimbalReport(flight);
    if (flight.nowS - run.askedS >= RETRY_S) {
      run.askedS = flight.nowS;
      pitchGimbal(flight, open, pitchDeg);
    }
  }
  // A place may lie beyond the gimbal's travel, and only a pitch that was named must be reached.
  if (lookedS < LOOK_S || (hasTurned && (hasTilted || !needsGimbal)))
    return doneIf(hasTurned && (hasTilted || lookedS >= LOOK_S));
  if (!hasTurned) return { failure: 'the vehicle did not turn' };
  return {
    failure: hasNoGimbal
      ? 'no gimbal reported its pitch'
      : `the gimbal stopped at ${Math.round(tally.gimbalPitchDeg ?? NaN)}°`,
  };
}
