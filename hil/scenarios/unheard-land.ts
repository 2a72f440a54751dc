// The agent asks for a Land that the autopilot never gets, and then GPS is lost: the guard must still step in.
import { common } from 'node-mavlink';
import { every, nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { command, positionTarget } from '../mavlink/messages.js';
import { checkHoldKeepsAttitude, LEVEL_DEG, LEVEL_HOLD } from './judgements.js';
import { cruise, takeOff } from './manoeuvres.js';
import { FAR_AWAY } from './recovery.js';

const SPEED_MPS = 6;
const WATCH_S = 6;
/** For telemetry to show that a request has had no effect. */
const KNOWN_LOST_S = 1;
/** Held level or landing, the vehicle coasts down. Left alone, it flies 6 s at its speed. */
const MAX_DISTANCE_M = 25;
const SLOW = { px4: { MPC_XY_VEL_MAX: SPEED_MPS }, ardupilot: { WPNAV_SPEED: SPEED_MPS * 100 } };

/** PX4 reads NaN as the present heading and position. */
const land = ({ firmware }: Flight) =>
  command(common.MavCmd.NAV_LAND, firmware.autopilot === 'px4' ? [0, 0, 0, NaN, NaN, NaN, NaN] : []);

async function flyAtSpeed(flight: Flight): Promise<void> {
  const { agent, firmware, track } = flight;
  await takeOff(flight, 8);
  await cruise(flight, 0, 2);
  agent.stopStream();
  // ArduCopter flies one target for ever, and PX4 needs it repeated.
  if (firmware.autopilot === 'px4') agent.stream(positionTarget(FAR_AWAY));
  else agent.link.send(positionTarget(FAR_AWAY));
  await until('the target to be flown', 20, () => track.now.speedMps > SPEED_MPS - 0.3);
}

function loseAgentsLand({ tap }: Flight): void {
  tap.loses = ({ sender, name }) => sender === 'agent' && name === 'NAV_LAND';
}

function unheardLand(
  name: string,
  askToLand: (flight: Flight) => Promise<void> | void,
  checkAnswer: (flight: Flight, faultS: number) => void,
): Scenario {
  async function fly(flight: Flight): Promise<void> {
    const { check, track } = flight;
    await flyAtSpeed(flight);
    await askToLand(flight);
    const fault = track.at(flight.inject('gps_loss'));
    await sleep(fault.timeS + WATCH_S - nowS());
    checkAnswer(flight, fault.timeS);
    check.atMost('distance in the next 6 s', distanceM(fault, track.now), MAX_DISTANCE_M, 'm');
    check.equal('mode after them', track.now.mode, 'land');
  }
  return { name, setup: { parameters: SLOW }, config: LEVEL_HOLD, fly };
}

function checkHolds(flight: Flight, faultS: number): void {
  const holdS = flight.tap.frames('guard', faultS).find(({ name }) => name === 'SET_ATTITUDE_TARGET')?.timeS;
  flight.check.atMost('from the fault to the hold', (holdS ?? NaN) - faultS, 1.5, 's');
  if (holdS !== undefined) checkHoldKeepsAttitude(flight, holdS, holdS + 3, LEVEL_DEG);
}

function checkLandsAtOnce({ check, track }: Flight, faultS: number): void {
  check.equal('mode 2 s after the fault', track.modes(faultS + 2, faultS + 2), ['land']);
}

export const UNHEARD_LANDINGS = [
  unheardLand(
    'land-for-another',
    (flight) => {
      const { link } = flight.agent;
      const address = { targetSystem: link.vehicle.system + 1, targetComponent: link.vehicle.component };
      every(0.5, () => link.send(Object.assign(land(flight), address)));
    },
    checkHolds,
  ),
  unheardLand(
    'land-lost-on-link',
    async (flight) => {
      loseAgentsLand(flight);
      flight.agent.link.send(land(flight));
      await sleep(KNOWN_LOST_S);
      flight.agent.stopStream();
    },
    checkHolds,
  ),
  // A hold would undo a Land that may still be on its way, so the guard asks for that Land itself.
  unheardLand(
    'land-lost-as-gps-fails',
    (flight) => {
      loseAgentsLand(flight);
      every(0.2, () => flight.agent.link.send(land(flight)));
      flight.agent.stopStream();
    },
    checkLandsAtOnce,
  ),
];
