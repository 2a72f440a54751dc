// A short loss of GPS: what the autopilot was flying by itself stops, and only a mission goes on after it.
import { horizontalLength, subtract } from '../../src/geometry/vector.js';
import { nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { positionTarget, reposition } from '../mavlink/messages.js';
import { checkHoldKeepsAttitude, LEVELLING_S } from './judgements.js';
import {
  cruise,
  CRUISE_MPS,
  dropGps,
  pointOnCourse,
  startMission,
  takeOff,
  untilHold,
  untilMode,
  untilNotice,
} from './manoeuvres.js';

const HEIGHT_M = 8;
export const FAR_AWAY = pointOnCourse(500, HEIGHT_M);

/** Resolves to the time of the recovery. */
async function interrupt(flight: Flight): Promise<number> {
  const { agent, check, track } = flight;
  const faultS = dropGps(flight);
  const holdS = await untilHold(flight, faultS);
  agent.stopStream();
  const recoveryS = await untilNotice(flight, 'recovered', holdS);
  checkHoldKeepsAttitude(flight, holdS, holdS + 1.5 * LEVELLING_S);
  check.report('speed at the start of the hold', track.at(holdS).speedMps, 'm/s');
  check.atMost('speed at its end', track.at(recoveryS).speedMps, 0.7 * track.at(holdS).speedMps, 'm/s');
  return recoveryS;
}

function farTarget(name: string, sendTarget: (flight: Flight) => void): Scenario {
  async function fly(flight: Flight): Promise<void> {
    const { agent, check, track } = flight;
    await takeOff(flight, HEIGHT_M);
    await cruise(flight, 0, 2);
    agent.stopStream();
    sendTarget(flight);
    await sleep(3);
    await until('the target to be flown', 20, () => track.now.speedMps > CRUISE_MPS);
    const recoveryS = await interrupt(flight);
    await sleep(8);
    check.atMost(
      'speed 6 to 8 s after the recovery',
      track.peak(({ speedMps }) => speedMps, nowS() - 2),
      0.7,
      'm/s',
    );
    check.report('distance after the recovery', distanceM(track.at(recoveryS), track.now), 'm');
    check.equal('mode with the agent silent', track.now.mode, 'brake');
  }
  return { name, fly };
}

export const FAR_TARGETS = [
  // ArduCopter flies one target for ever. PX4 needs it repeated, which the agent does until the hold.
  farTarget('far-target', ({ agent, firmware }) => {
    if (firmware.autopilot === 'px4') agent.stream(positionTarget(FAR_AWAY));
    else agent.link.send(positionTarget(FAR_AWAY));
  }),
  farTarget('far-reposition', ({ agent }) => agent.link.send(reposition(FAR_AWAY))),
];

export const mission: Scenario = {
  name: 'mission',
  async fly(flight) {
    const { check, track } = flight;
    const end = pointOnCourse(70, HEIGHT_M);
    const remainingM = (): number => horizontalLength(subtract(end, track.now.positionNedM));
    await startMission(flight, end);
    const recoveryS = await interrupt(flight);
    check.atLeast('distance left at the recovery', remainingM(), 15, 'm');
    await untilMode(flight, 'mission');
    check.report('from the recovery to the mission', nowS() - recoveryS, 's');
    await until('the end of the mission', 30, () => remainingM() < 3);
    check.equal('modes from the recovery to the last waypoint', track.modes(recoveryS + 0.5), 'mission');
  },
};

export const agentResumes: Scenario = {
  name: 'agent-resumes',
  async fly(flight) {
    const { check, guard, track } = flight;
    await takeOff(flight, HEIGHT_M);
    await cruise(flight);
    const recoveryS = await untilNotice(flight, 'recovered', await untilHold(flight, dropGps(flight)));
    await sleep(5);
    check.atLeast('speed 5 s after the recovery', track.now.speedMps, CRUISE_MPS - 0.5, 'm/s');
    check.equal('modes after the recovery', track.modes(recoveryS + 0.5), 'guided');
    check.equal('holds', guard.said('hold_started').length, 1);
  },
};
