import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { clamp } from '../../src/geometry/vector.js';
import { ardupilotmega, common } from '../../src/kernel/mavlink/dialect.js';
import { ardupilot } from '../../src/kernel/vehicle/ardupilot.js';
import { px4 } from '../../src/kernel/vehicle/px4.js';
import type { Autopilot } from '../firmware/firmware.js';
import { LockstepFlight } from '../lockstep/flight.js';
import { withAircraft } from '../lockstep/hangar.js';
import { prepare, sinkToward, climbOut } from '../lockstep/climb-out.js';
import type { Cockpit } from './paths.js';
import { planFlight, type Plan } from './plan.js';
import { Witness } from './witness.js';

export interface Recording {
  readonly autopilot: Autopilot;
  readonly name: string;
  readonly seed: number;
  readonly directory: string;
}

const CLIMB_S = 11;
const FAULT_S = 50;
const LANDING_S = 60;
/** WPNAV_SPEED_UP and WPNAV_SPEED_DN, which the ends of an attitude target's thrust stand for. */
const [COPTER_CLIMB_MPS, COPTER_SINK_MPS] = [2.5, 1.5];
const THRUST_PER_MPS = 0.25;

const SHARED_HZ = [
  [common.LocalPositionNed, 25],
  [common.AttitudeQuaternion, 25],
  [common.AttitudeTarget, 10],
  [common.ServoOutputRaw, 10],
  [common.PositionTargetLocalNed, 10],
  [common.VfrHud, 5],
  [common.SysStatus, 2],
] as const;
const OWN_HZ = {
  px4: [
    [common.Odometry, 25],
    [common.HighresImu, 25],
    [common.Altitude, 2],
  ],
  ardupilot: [
    [common.Attitude, 25],
    [common.ScaledImu, 25],
    [ardupilotmega.EkfStatusReport, 10],
    [common.Vibration, 2],
  ],
} as const;

/** What the guard would ask for, and more. */
function streamsHz(autopilot: Autopilot): Map<number, number> {
  const rates = new Map({ px4, ardupilot }[autopilot].streamsHz);
  for (const [{ MSG_ID }, hz] of [...SHARED_HZ, ...OWN_HZ[autopilot]])
    rates.set(MSG_ID, Math.max(hz, rates.get(MSG_ID) ?? 0));
  return rates;
}

/** Flies with no guard, writes the tlog and the truth, and resolves to the flight's entry in the manifest. */
export function record({ autopilot, name, seed, directory }: Recording) {
  const plan = planFlight(name, autopilot, seed);
  return withAircraft(autopilot, plan.conditions, async (aircraft) => {
    const flight = new LockstepFlight(aircraft);
    const witness = new Witness(flight);
    flight.watchers.add(witness);
    await prepare(flight, streamsHz(autopilot));
    await flyPlan(flight, plan, witness);

    const [file, truth] = [`${name}.tlog.gz`, `${name}.truth.csv`];
    writeFileSync(join(directory, file), gzipSync(witness.tlog));
    writeFileSync(join(directory, truth), witness.truthCsv);
    const { scenario, description, fault } = plan;
    const kind = fault ? 'fault' : 'nominal';
    return {
      file,
      autopilot,
      kind,
      scenario,
      description,
      ...witness.facts,
      duration_s: witness.timeS,
      truth,
      seed,
    };
  });
}
export type Entry = Awaited<ReturnType<typeof record>>;

async function flyPlan(flight: LockstepFlight, plan: Plan, witness: Witness): Promise<void> {
  const { agent, aircraft } = flight;
  const { facts } = witness;
  await climbOut(flight, plan.heightM, plan.headingRad);
  facts.agent_start_s = witness.timeS;
  await flight.flyFor(CLIMB_S);
  const [cockpit, startS] = [cockpitOf(flight, plan), flight.timeS];
  agent.steer = () => plan.path.setpoint(flight.timeS - startS, cockpit);
  await flight.flyFor(plan.healthyS);
  if (facts.ground_contact_s !== null) throw new Error('a healthy vehicle touched the ground');

  const { fault } = plan;
  if (fault) {
    const onsetS = (facts.onset_s = witness.timeS);
    await flight.flyFor(FAULT_S, () => {
      aircraft.setFaults(fault.at(witness.timeS - onsetS));
      return facts.ground_contact_s !== null;
    });
  }
  facts.agent_end_s = witness.timeS;
  if (fault) return;
  agent.requestMode('land');
  await flight.flyFor(LANDING_S, () => !agent.armed);
}

/** Paths start where the vehicle is, and keep to its height unless `downM` gives another. */
export function cockpitOf(
  flight: LockstepFlight,
  { headingRad, conditions: { hoverThrust = NaN } }: Pick<Plan, 'headingRad' | 'conditions'>,
  downM?: number,
): Cockpit {
  const estimate = () => flight.agent.latest(common.LocalPositionNed);
  const { x = NaN, y = NaN, z: nowDownM = NaN } = estimate() ?? {};
  const z = downM ?? nowDownM;
  return {
    startNedM: [x, y, z],
    headingRad,
    sinkMps: (aboveStartM) => sinkToward(flight, z - aboveStartM),
    thrust(sinkMps, tiltRad) {
      if (flight.aircraft.autopilot === 'ardupilot') {
        return 0.5 - sinkMps / (2 * (sinkMps > 0 ? COPTER_SINK_MPS : COPTER_CLIMB_MPS));
      }
      const correction = THRUST_PER_MPS * ((estimate()?.vz ?? 0) - sinkMps);
      return clamp((hoverThrust * (1 + correction)) / Math.cos(tiltRad), 0.1, 0.9);
    },
  };
}
