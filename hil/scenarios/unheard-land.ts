// The agent asks for a Land that the autopilot never gets, and then GPS is lost: the guard must still hold.
import { common } from 'node-mavlink';
import { every, nowS, poll, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { command, positionTarget } from '../mavlink/messages.js';
import { checkHoldKeepsAttitude, LEVEL_DEG, LEVEL_HOLD } from './judgements.js';
import { cruise, takeOff } from './manoeuvres.js';
import { FAR_AWAY } from './recovery.js';

const SPEED_MPS = 6;
const WATCH_S = 6;
/** Held level or landing, the vehicle coasts down. Left alone, it flies 6 s at its speed. */
const MAX_DISTANCE_M = 25;
const SLOW = { px4: { MPC_XY_VEL_MAX: SPEED_MPS }, ardupilot: { WPNAV_SPEED: SPEED_MPS * 100 } };

/** PX4 reads NaN as the present heading and position. */
const land = ({ firmware }: Flight) =>
  command(common.MavCmd.NAV_LAND, firmware.autopilot === 'px4' ? [0, 0, 0, NaN, NaN, NaN, NaN] : []);

function unheardLand(name: string, askToLand: (flight: Flight) => void): Scenario {
  async function fly(flight: Flight): Promise<void> {
    const { agent, check, firmware, tap, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight, 0, 2);
    agent.stopStream();
    // ArduCopter flies one target for ever, and PX4 needs it repeated.
    if (firmware.autopilot === 'px4') agent.stream(positionTarget(FAR_AWAY));
    else agent.link.send(positionTarget(FAR_AWAY));
    await until('the target to be flown', 20, () => track.now.speedMps > SPEED_MPS - 0.3);
    askToLand(flight);
    const fault = track.at(flight.inject('gps_loss'));
    const isHold = (frame: { name: string }): boolean => frame.name === 'SET_ATTITUDE_TARGET';
    const holdS = await poll(WATCH_S, () => tap.frames('guard', fault.timeS).find(isHold)?.timeS);
    await sleep(fault.timeS + WATCH_S - nowS());
    check.atMost('from the fault to the hold', (holdS ?? NaN) - fault.timeS, 1.5, 's');
    if (holdS !== undefined) checkHoldKeepsAttitude(flight, holdS, holdS + 3, LEVEL_DEG);
    check.atMost('distance in the next 6 s', distanceM(fault, track.now), MAX_DISTANCE_M, 'm');
    check.equal('mode after them', track.now.mode, 'land');
  }
  return { name, setup: { parameters: SLOW }, config: LEVEL_HOLD, fly };
}

export const UNHEARD_LANDINGS = [
  unheardLand('land-for-another', (flight) => {
    const { link } = flight.agent;
    const address = { targetSystem: link.vehicle.system + 1, targetComponent: link.vehicle.component };
    every(0.5, () => link.send(Object.assign(land(flight), address)));
  }),
  unheardLand('land-lost-on-link', (flight) => {
    flight.tap.loses = ({ sender, name }) => sender === 'agent' && name === 'NAV_LAND';
    flight.agent.link.send(land(flight));
    flight.agent.stopStream();
  }),
];
