// The guard itself is what fails: it is killed, stalled, stopped or bypassed in flight.
import { every, nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { positionTarget, velocityTarget } from '../mavlink/messages.js';
import { checkAgentIsOut, checkNoModeRequest } from './judgements.js';
import {
  COURSE_RAD,
  cruise,
  dropGps,
  flipSwitch,
  HEIGHT_BY_BAROMETER,
  insist,
  pointOnCourse,
  takeOff,
  untilHold,
  untilMode,
  untilNotice,
} from './manoeuvres.js';

const STOPPED_MPS = 0.5;

/** Resolves to the time of the kill. */
async function crashAndRestart(flight: Flight): Promise<number> {
  const { guard, check } = flight;
  const killedS = nowS();
  await guard.crash();
  guard.start();
  const backS = await untilNotice(flight, 'restarted_in_flight', killedS, 20);
  check.report('from the kill to guarding again', backS - killedS, 's');
  return killedS;
}

/** ArduCopter would coast on the last attitude for good. PX4 starts its failsafe, to which the guard yields. */
const restartInHold: Scenario = {
  name: 'restart-in-hold',
  async fly(flight) {
    const { agent, check, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight);
    await untilHold(flight, dropGps(flight));
    agent.stopStream();
    await sleep(0.4);
    const killedS = await crashAndRestart(flight);
    await until('a stop', 20, () => !track.now.mode.startsWith('guided') && track.now.speedMps < STOPPED_MPS);
    check.atMost('distance from the kill to a stop', distanceM(track.at(killedS), track.now), 25, 'm');
    check.report('stopped in', track.now.mode);
  },
};

/** The agent streams on, and the new guard has not seen the fix go. */
const restartWithoutFix: Scenario = {
  name: 'restart-without-fix',
  async fly(flight) {
    await takeOff(flight, 8);
    await cruise(flight);
    const holdS = await untilHold(flight, flight.inject('gps_loss'));
    await sleep(0.3);
    await crashAndRestart(flight);
    await until('the agent to lose its mode', 10, () => !flight.track.now.mode.startsWith('guided'));
    await sleep(3);
    flight.check.report('modes', flight.track.modes(holdS).join(', '));
    checkAgentIsOut(flight, holdS);
  },
};

/** It wakes after the hold's timeout, to a queue of heartbeats from before the pilot's switch. */
const stalledGuard: Scenario = {
  name: 'stalled-guard',
  doubts: ['pause'],
  async fly(flight) {
    const { check, guard, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight);
    await untilHold(flight, flight.inject('gps_loss'));
    await sleep(2);
    const [stallS, stall] = [nowS(), guard.stall(4)];
    await sleep(0.6);
    flipSwitch(flight, 'altitude');
    await untilMode(flight, 'altitude');
    const pilotS = nowS();
    await stall;
    await sleep(4).finally(insist(flight, 0.5));
    check.equal("modes after the pilot's switch", track.modes(pilotS), 'altitude');
    checkNoModeRequest(flight, stallS);
    checkAgentIsOut(flight, stallS);
  },
};

const restartLatched: Scenario = {
  name: 'restart-latched',
  setup: HEIGHT_BY_BAROMETER,
  config: { hold_timeout_s: 3, operator_wait_s: 10 },
  async fly(flight) {
    const { check, guard, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight);
    const latchS = await untilNotice(flight, 'latched', flight.inject('barometer_jump'), 15);
    flight.mend('barometer_jump');
    await sleep(1);
    const stopInsisting = insist(flight, 0.5);
    const killedS = await crashAndRestart(flight);
    await untilMode(flight, 'land', 15).finally(stopInsisting);
    check.equal('latches kept', guard.said('latched', killedS).length, 1);
    check.equal('modes after the kill', track.modes(killedS), ['brake', 'land']);
    check.atMost('error in the wait for a human', Math.abs(nowS() - latchS - 10), 2, 's');
    checkAgentIsOut(flight, killedS);
  },
};

const stopInHold: Scenario = {
  name: 'sigterm-in-hold',
  async fly(flight) {
    const { check, guard, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight);
    await untilHold(flight, flight.inject('gps_loss'));
    await sleep(0.5);
    const signalS = nowS();
    await guard.stop();
    check.atMost('from the signal to the exit', nowS() - signalS, 3, 's');
    await sleep(2);
    check.equal('modes after the signal', track.modes(signalS).slice(1), 'land');
  },
};

const sideSetpoints: Scenario = {
  name: 'side-setpoints',
  bypassesGuard: true,
  async fly(flight) {
    const { agent, check, firmware, guard } = flight;
    await takeOff(flight, 8);
    agent.stream(positionTarget(pointOnCourse(10, 8)));
    await sleep(4);
    await cruise(flight);
    await sleep(5);
    check.equal('reports before there was cause', guard.said('side_setpoints').length, 0);

    const startS = nowS();
    const stopSteering = every(0.05, () => firmware.sideLink.send(velocityTarget([2, 0, 0], COURSE_RAD)));
    const reportS = await untilNotice(flight, 'side_setpoints', startS, 15).finally(stopSteering);
    check.atMost('from the first side setpoint to the report', reportS - startS, 10, 's');
  },
};

export const GUARD_FAULTS = [
  restartInHold,
  restartWithoutFix,
  stalledGuard,
  restartLatched,
  stopInHold,
  sideSetpoints,
];
