// What is counted while a flow executes, for its receipt.
import type { Tally } from './state.js';
import { offsetNedM } from '../../geometry/place.js';
import { add, horizontalLength, length, subtract } from '../../geometry/vector.js';
import type { Flow, Receipt } from '../../schema/flow.js';
import { navigationState } from '../limits/navigation.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { hundredths, pointAt } from './situation.js';

export function newTally({ nowS }: Step): Tally {
  return { startS: nowS, lastFrameS: nowS, framesSent: 0, framesRefused: 0, maxSpeedMps: 0 };
}

export function watchSpeed(flight: Flight, tally: Tally): void {
  const here = navigationState(flight);
  if (here) tally.maxSpeedMps = Math.max(tally.maxSpeedMps, horizontalLength(here.velocityNedMps));
}

export function receiptOf(step: Step, tally: Tally, { path, frozen_context: { home } }: Flow): Receipt {
  const flight = flightOf(step);
  const here = flight && navigationState(flight);
  const goal = path.at(-1);
  // From the home that the path was measured from. The autopilot moves its own when it arms.
  const from = home && { latitudeDeg: home.latitude_deg, longitudeDeg: home.longitude_deg };
  const endNedM = here && add(here.positionNedM, offsetNedM(from ?? here.home, here.home));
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
  };
}
