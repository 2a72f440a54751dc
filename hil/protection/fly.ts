import { scale, ZERO, type Vector3 } from '../../src/geometry/vector.js';
import { configSchema } from '../../src/schema/config.js';
import { Flight } from '../lockstep/flight.js';
import { withAircraft } from '../lockstep/hangar.js';
import { prepare, takeOff } from '../lockstep/take-off.js';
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
const BAD_OUTCOMES = 2;
/** How long a flight goes on while the agent flies it: to the last distance if the fault is over, or longer. */
const [SHORT_S, LONG_S] = [30, 60];
const LIMIT_S = 150;
/** Past this the guard would be judged on a slow link, and that by accident. */
const MAX_LAG_S = 0.1;

/** Flies one run of the matrix. `write` gets the flight's story, a line at a time. */
export function fly(run: Run, write?: (line: string) => void): Promise<Row> {
  return withAircraft(run.autopilot, { seed: run.seed, wind: WINDS[windOf(run)] }, async (aircraft) => {
    const flight = new Flight(aircraft, run.guard === 'off' ? undefined : configSchema.parse(run.config));
    if (write) flight.watchers.push(trace(flight, write));
    await prepare(flight);
    await takeOff(flight, HEIGHT_M, COURSE_RAD);
    const measure = new Measure(flight);
    flight.watchers.push(measure);
    await flight.flyFor(aircraft.readyS + CLIMB_ENDS_S - flight.timeS);
    for (const [velocityNedMps, durationS] of APPROACH) {
      flight.agent.steer = () => velocityTarget(velocityNedMps, COURSE_RAD);
      await flight.flyFor(durationS);
    }
    write?.(`${run.fault} begins`);
    await flyTheFault(flight, measure, run);
    if (flight.worstLagS > MAX_LAG_S) throw new Error(`telemetry came ${flight.worstLagS.toFixed(2)} s late`);
    return measure.toRow(run);
  });
}

async function flyTheFault(flight: Flight, measure: Measure, { fault, channel }: Run): Promise<void> {
  const onsetS = flight.timeS;
  const enoughS = fault === 'false_alarm' || fault === 'gps_dropout' ? SHORT_S : LONG_S;
  const forced = ALARM_CHANNELS.find((name) => name === channel);
  measure.noteOnset();
  flight.doctor = forced && doctorFor(forced);
  await flight.flyFor(LIMIT_S, () => {
    flight.aircraft.setFaults(FAULTS[fault](flight.timeS - onsetS));
    if (measure.badOutcomes >= BAD_OUTCOMES) flight.doctor = undefined;
    const isOver = flight.timeS - onsetS > enoughS && measure.elapsedS > SHORT_S && measure.agentFlies;
    return isOver || measure.hasTouchedDown;
  });
}
