import { common } from 'node-mavlink';
import { clamp, ZERO } from '../../src/geometry/vector.js';
import { arm, command, velocityTarget } from '../mavlink/messages.js';
import type { LockstepFlight } from './flight.js';

const CLIMB_MPS = 2.5;
const CLIMB_GAIN_PER_S = 0.7;
const AIRBORNE_M = 1.5;
const RETRY_S = 1.1;
const ATTEMPTS = 30;

/** The sink rate that takes the vehicle to a height, by its own estimate. */
export function sinkToward({ agent }: LockstepFlight, downM: number): number {
  const errorM = downM - (agent.latest(common.LocalPositionNed)?.z ?? downM);
  return clamp(errorM * CLIMB_GAIN_PER_S, -CLIMB_MPS, CLIMB_MPS / 2);
}

/** Waits on the ground for the estimator, and asks for these streams and the agent's own. */
export async function prepare(
  flight: LockstepFlight,
  streamsHz: ReadonlyMap<number, number> = new Map(),
): Promise<void> {
  await flight.flyFor(flight.aircraft.readyS - 2 - flight.timeS);
  const needed = [common.Attitude, common.LocalPositionNed].map(({ MSG_ID }) => [MSG_ID, 5] as const);
  for (const stream of new Map([...needed, ...streamsHz])) {
    flight.agent.requestStreams([stream]);
    await flight.flyFor(0.04);
  }
  await flight.flyFor(flight.aircraft.readyS - flight.timeS);
}

/** Arms and lifts off. Ends in the air, with the agent climbing to `heightM` and turning to `headingRad`. */
export async function climbOut(flight: LockstepFlight, heightM: number, headingRad: number): Promise<void> {
  const { agent, aircraft } = flight;
  if (aircraft.autopilot === 'px4') agent.steer = () => velocityTarget(ZERO, 0);
  await flight.flyFor(0.2);
  await insist(
    flight,
    'its mode',
    () => agent.requestMode('guided'),
    () => agent.mode === 'guided',
  );
  await insist(
    flight,
    'arming',
    () => agent.send(arm()),
    () => agent.armed,
  );
  const groundDownM = agent.latest(common.LocalPositionNed)?.z ?? 0;
  const climb = (yawRad: number) => () =>
    velocityTarget([0, 0, sinkToward(flight, groundDownM - heightM)], yawRad);
  if (aircraft.autopilot === 'px4') agent.steer = climb(0);
  else agent.send(command(common.MavCmd.NAV_TAKEOFF, [0, 0, 0, 0, 0, 0, heightM]));
  const airborne = await flight.flyFor(15, () => -aircraft.truth.positionNedM[2] > AIRBORNE_M);
  if (!airborne) throw new Error('the vehicle did not lift off');
  agent.steer = climb(headingRad);
}

async function insist(
  flight: LockstepFlight,
  what: string,
  ask: () => void,
  granted: () => boolean,
): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    ask();
    if (await flight.flyFor(RETRY_S, granted)) return;
  }
  throw new Error(`the agent asked for ${what} ${ATTEMPTS} times`);
}
