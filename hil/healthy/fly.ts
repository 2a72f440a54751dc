import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { common } from '../../src/kernel/mavlink/dialect.js';
import { errorText } from '../../src/record/error-text.js';
import { configSchema } from '../../src/schema/config.js';
import type { Autopilot, Parameters } from '../firmware/firmware.js';
import { climbOut, prepare } from '../lockstep/climb-out.js';
import { LockstepFlight } from '../lockstep/flight.js';
import { withAircraft } from '../lockstep/hangar.js';
import { Draw } from '../recording/draw.js';
import { PATHS, type PathName } from '../recording/paths.js';
import { cockpitOf } from '../recording/record.js';
import { Witness } from '../recording/witness.js';
import { drawHardships } from './hardships.js';

export interface HealthyFlight {
  readonly autopilot: Autopilot;
  readonly seed: number;
  readonly flightS: number;
  /** Of the gzipped tlog. */
  readonly path: string;
}

export interface Flown {
  airborneS: number;
  /** The live guard's. It only monitors, so that the tlog stays that of a healthy flight. */
  holds: { start_s: number; message: string }[];
  worstEstimateErrorM: number;
  worstLagS: number;
}

const HEIGHT_M = 35;
const CLIMB_S = 20;
const HARDSHIP_PERIOD_S = 0.2;
const PATH_NAMES = Object.keys(PATHS) as [PathName, ...PathName[]];

/** A second receiver and a rangefinder. PX4 takes whatever the simulator sends. */
const PARAMETERS: Record<Autopilot, Parameters> = {
  px4: {},
  ardupilot: { GPS2_TYPE: 14, GPS2_DELAY_MS: 120, RNGFND1_TYPE: 100, RNGFND1_MAX: 40, GPS_HDOP_GOOD: 200 },
};

export function flyHealthy({ autopilot, seed, flightS, path }: HealthyFlight): Promise<Flown> {
  const draw = new Draw(seed, `healthy ${autopilot}`);
  const conditions = {
    seed: draw.seed,
    wind: { meanNedMps: [0, 0, 0], gustSigmaMps: 0 },
    hoverThrust: draw.between(0.3, 0.45),
    dragPerS: draw.between(0.2, 0.4),
    parameters: PARAMETERS[autopilot],
  } as const;
  const hardships = drawHardships(draw, flightS);

  return withAircraft(autopilot, conditions, async (aircraft) => {
    const flight = new LockstepFlight(aircraft, configSchema.parse({ monitor: true }));
    const witness = new Witness(flight);
    const holds: Flown['holds'] = [];
    let [takeoffS, dueS] = [Infinity, 0];
    aircraft.setFaults(hardships(0, aircraft.truth));
    flight.watchers.add(witness).add({
      record({ topic, message }) {
        if (topic === '/notices' && message.code === 'hold_started')
          holds.push({ start_s: witness.timeS, message: message.message });
      },
      slice() {
        if (flight.timeS < dueS) return;
        dueS = flight.timeS + HARDSHIP_PERIOD_S;
        aircraft.setFaults(hardships(Math.max(0, flight.timeS - takeoffS), aircraft.truth));
      },
    });
    await prepare(flight);
    await flight.flyFor(5);
    const headingRad = draw.bearingRad();
    await climbOut(flight, HEIGHT_M, headingRad).catch((error: unknown) => {
      throw new Error(
        `${errorText(error)}; the autopilot last said: ${flight.agent.latest(common.StatusText)?.text ?? ''}`,
      );
    });
    takeoffS = flight.timeS;
    witness.facts.agent_start_s = witness.timeS;
    await flight.flyFor(CLIMB_S);

    const { startNedM } = cockpitOf(flight, { headingRad, conditions });
    const hasLanded = () => witness.facts.ground_contact_s !== null;
    while (flight.timeS - takeoffS < flightS && !hasLanded()) {
      const cockpit = cockpitOf(flight, { headingRad: draw.bearingRad(), conditions }, startNedM[2]);
      const [leg, startS] = [PATHS[draw.oneOf(PATH_NAMES)](draw), flight.timeS];
      flight.agent.steer = () => leg.setpoint(flight.timeS - startS, cockpit);
      await flight.flyFor(draw.between(20, 50), hasLanded);
    }
    if (hasLanded()) throw new Error('the vehicle touched the ground, so the flight was not healthy');
    writeFileSync(path, gzipSync(witness.tlog, { level: 1 }));
    return {
      airborneS: flight.timeS - takeoffS,
      holds,
      worstEstimateErrorM: witness.facts.max_estimate_error_m,
      worstLagS: flight.worstLagS,
    };
  });
}
