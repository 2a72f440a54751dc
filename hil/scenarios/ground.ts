// Near the ground, where a hold would do harm, and the kill.
import { common } from 'node-mavlink';
import { levelAt } from '../../src/geometry/quaternion.js';
import { nowS, sleep, until } from '../flight/clock.js';
import type { Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { attitudeTarget, command, forcedDisarm } from '../mavlink/messages.js';
import { checkResumeLetsAgentArm } from './judgements.js';
import {
  armInGuided,
  insist,
  liftOff,
  takeOff,
  untilDisarmed,
  untilHeight,
  untilMode,
  untilTouchdown,
} from './manoeuvres.js';

const { MavCmd } = common;

export const faultInLanding: Scenario = {
  name: 'fault-in-landing',
  setup: { windMps: 5 },
  async fly(flight) {
    const { agent, check, tap, track } = flight;
    await takeOff(flight, 6);
    await sleep(2);
    await agent.setMode('land');
    await untilMode(flight, 'land');
    await until('the descent', 10, () => track.now.climbMps < -0.3);
    const fault = track.at(flight.inject('gps_loss'));
    check.atLeast('height at the fault', fault.heightM, 4, 'm');
    const touchdownS = await untilTouchdown(flight);
    check.atMost(
      'climb rate in the landing',
      track.peak(({ climbMps }) => climbMps, fault.timeS, touchdownS),
      0,
      'm/s',
    );
    check.equal('modes after the fault', track.modes(fault.timeS, touchdownS), 'land');
    check.none("the guard's commands on the wire", tap.steering('guard'));
  },
};

export const faultAtLiftOff: Scenario = {
  name: 'fault-at-lift-off',
  async fly(flight) {
    const { check, track } = flight;
    await liftOff(flight, 10);
    await untilHeight(flight, 0.4);
    const fault = track.at(flight.inject('gps_loss'));
    await untilMode(flight, 'land', 10);
    check.report('from the fault to Land', nowS() - fault.timeS, 's');
    const touchdownS = await untilTouchdown(flight);
    check.atMost(
      'greatest height',
      track.peak(({ heightM }) => heightM, fault.timeS),
      5,
      'm',
    );
    check.atMost(
      'greatest tilt',
      track.peak(({ tiltDeg }) => tiltDeg, fault.timeS),
      10,
      '°',
    );
    check.atMost('from lift-off to touchdown', distanceM(fault, track.at(touchdownS)), 5, 'm');
    await untilDisarmed(flight);
  },
};

/** On these two airframes, a hold at half thrust would take off. */
export const faultOnGround: Scenario = {
  name: 'fault-on-ground',
  setup: { hoverThrust: 0.3, parameters: { ardupilot: { GUID_OPTIONS: 8 } } },
  async fly(flight) {
    const { agent, check, tap, track } = flight;
    await armInGuided(flight);
    const faultS = flight.inject('gps_loss');
    await sleep(1.5);
    check.equal('armed when the agent tries to take off', track.now.armed, true);
    agent.stream(attitudeTarget(levelAt(0), 0.8));
    await sleep(3);
    agent.link.send(command(MavCmd.NAV_TAKEOFF, [0, 0, 0, 0, 0, 0, 10]));
    await sleep(4);
    check.atMost(
      'greatest height',
      track.peak(({ heightM }) => heightM, faultS),
      0.05,
      'm',
    );
    check.none("the guard's commands on the wire", tap.steering('guard'));
  },
};

export const kill: Scenario = {
  name: 'kill',
  async fly(flight) {
    const { check, operator, tap, track } = flight;
    await takeOff(flight, 5);
    await sleep(1);
    const killS = nowS();
    operator.send(forcedDisarm());
    const disarmedS = await untilDisarmed(flight);
    check.atMost('from the kill to disarming', disarmedS - killS, 0.3, 's');
    await sleep(7).finally(insist(flight, 0.25));
    check.atLeast(
      'sink rate of the fall',
      track.peak(({ climbMps }) => -climbMps, killS),
      5,
      'm/s',
    );
    check.equal(
      'armed again',
      track.statuses(disarmedS).some(({ armed }) => armed),
      false,
    );
    check.none("the agent's commands on the wire", tap.steering('agent', disarmedS));
    await checkResumeLetsAgentArm(flight, 'kill_cleared');
  },
};
