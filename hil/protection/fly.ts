import { scale, ZERO, type Vector3 } from '../../src/geometry/vector.js';
import { configSchema } from '../../src/schema/config.js';
import { LockstepFlight } from '../lockstep/flight.js';
import { withAircraft } from '../lockstep/hangar.js';
import { prepare, climbOut } from '../lockstep/climb-out.js';
import { trace } from '../lockstep/trace.js';
import { velocityTarget } from '../mavlink/messages.js';
import { ALARM_CHANNELS, doctorFor } from './false-alarms.js';
import { ALONG, COURSE_RAD, FAULTS, RIGHT, WINDS } from './faults.js';
import { CRUISE_MPS, Measure } from './measure.js';
import { windOf, type Row, type Run } from './row.js';

const HEIGHT_M = 30;
/** From the first request to arm. */
const CLIMB_ENDS_S = 22;
/** A hover and two legs: what the guard has to learn the drag and the wind from. */
const APPROACH: readonly (readonly [velocityNedMps: Vector3, durationS: number])[] = [
  [ZERO, 4],
  [scale(RIGHT, CRUISE_MPS), 10],
  [scale(ALONG, CRUISE_MPS), 14],
];
/** How long a flight goes on while the agent flies it: to the last distance if the fault is over, or longer. */
const [SHORT_S, LONG_S] = [31, 60];
const STRAIGHT_S = 300;
const FORCED_AFTER_S = 4;
const LIMIT_S = 150;
/** Past this the guard would be judged on a slow link, and that by accident. */
const MAX_LAG_S = 0.1;

/**
 * Flies runs that differ at most in the channel of their false alarm. They follow each other in one flight for
 * as long as the agent gets the vehicle back. `write` gets the story, a line at a time.
 */
export async function fly(runs: readonly Run[], write?: (line: string) => void): Promise<Row[]> {
  const [first] = runs;
  if (!first) return [];
  const conditions = { seed: first.seed, wind: WINDS[windOf(first)] };
  const rows = await withAircraft(first.autopilot, conditions, async (aircraft) => {
    const flight = new LockstepFlight(
      aircraft,
      first.guard === 'off' ? undefined : configSchema.parse(first.config),
    );
    if (write) flight.watchers.add(trace(flight, write));
    await prepare(flight);
    await climbOut(flight, HEIGHT_M, COURSE_RAD);
    let measure = new Measure(flight);
    await approach(flight);
    if (first.fault === 'gps_loss_late') await flight.flyFor(STRAIGHT_S);
    const flown: Row[] = [];
    for (const run of runs) {
      write?.(`${run.channel ?? run.fault} begins`);
      await flyTheFault(flight, measure, run);
      const row = measure.finish(run);
      flown.push(row);
      if (!row.resumed) break;
      measure = new Measure(flight);
    }
    if (flight.worstLagS > MAX_LAG_S) throw new Error(`telemetry came ${flight.worstLagS.toFixed(2)} s late`);
    return flown;
  });
  return [...rows, ...(await fly(runs.slice(rows.length), write))];
}

async function approach(flight: LockstepFlight): Promise<void> {
  await flight.flyFor(flight.aircraft.readyS + CLIMB_ENDS_S - flight.timeS);
  for (const [velocityNedMps, durationS] of APPROACH) {
    flight.agent.steer = () => velocityTarget(velocityNedMps, COURSE_RAD);
    await flight.flyFor(durationS);
  }
}

async function flyTheFault(flight: LockstepFlight, measure: Measure, { fault, channel }: Run): Promise<void> {
  const onsetS = flight.timeS;
  const enoughS = fault === 'false_alarm' || fault === 'gps_dropout' ? SHORT_S : LONG_S;
  const forced = ALARM_CHANNELS.find((name) => name === channel);
  measure.noteOnset();
  flight.doctor =
    forced && doctorFor(forced, () => ({ badOutcomes: measure.badOutcomes, timeS: flight.timeS }));
  await flight.flyFor(LIMIT_S, () => {
    flight.aircraft.setFaults(FAULTS[fault](flight.timeS - onsetS));
    if (fault === 'gps_spoof_forced' && flight.timeS - onsetS >= FORCED_AFTER_S) {
      flight.doctor ??= doctorFor('velocity_ratio', () => ({ badOutcomes: 0, timeS: 0 }));
    }
    const isOver = flight.timeS - onsetS > enoughS && measure.elapsedS > SHORT_S && measure.agentFlies;
    return isOver || measure.hasTouchedDown;
  });
}
