// What is counted while a flow executes, for its receipt.
import type { Tally } from './state.js';
import { offsetNedM } from '../../geometry/place.js';
import { add, horizontalLength, length, subtract, ZERO } from '../../geometry/vector.js';
import type { Flow, Receipt } from '../../schema/flow.js';
import { isOnGlobe } from '../limits/boundaries.js';
import { navigationState } from '../limits/navigation.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { describeVehicle, hundredths, pointAt } from './situation.js';

/** A flow that goes on after an override keeps the photos that it has. */
export function newTally({ nowS }: Step, { receipt }: Flow): Tally {
  const { photos = [], photos_missed: missed = 0 } = receipt ?? {};
  const counts = { framesSent: 0, framesRefused: 0, maxSpeedMps: 0, photosAsked: photos.length };
  return { startS: nowS, lastFrameS: nowS, ...counts, photos, photosMissed: missed };
}

export function watchSpeed(flight: Flight, tally: Tally): void {
  const here = navigationState(flight);
  if (here) tally.maxSpeedMps = Math.max(tally.maxSpeedMps, horizontalLength(here.velocityNedMps));
}

export function receiptOf(
  step: Step,
  tally: Tally,
  { action, path, frozen_context: { home } }: Flow,
): Receipt {
  const flight = flightOf(step);
  const here = flight && navigationState(flight);
  const goal = path.at(-1);
  // From the home that the path was measured from. The autopilot moves its own when it arms.
  const from = home && { latitudeDeg: home.latitude_deg, longitudeDeg: home.longitude_deg };
  const endNedM =
    here && add(here.positionNedM, from && isOnGlobe(here.home) ? offsetNedM(from, here.home) : ZERO);
  const { photos, photosAsked, photosMissed, gimbalPitchDeg } = tally;
  const missNedM =
    endNedM &&
    goal &&
    subtract(endNedM, [goal.north_of_home_m, goal.east_of_home_m, -goal.altitude_above_home_m]);
  return {
    stamp_ns: step.timeNs,
    duration_s: hundredths(step.nowS - tally.startS),
    frames_sent: tally.framesSent,
    frames_refused: tally.framesRefused,
    end: endNedM ? pointAt(endNedM) : null,
    miss_m: missNedM ? hundredths(length(missNedM)) : null,
    max_speed_mps: hundredths(tally.maxSpeedMps),
    ...(photosAsked + photosMissed > 0 && {
      photos,
      photos_missed: photosMissed + photosAsked - photos.length,
    }),
    ...(action?.type === 'look' && {
      heading_deg: describeVehicle(flight, step.nowS).heading_deg,
      gimbal_pitch_deg: gimbalPitchDeg === undefined ? null : hundredths(gimbalPitchDeg),
    }),
  };
}
