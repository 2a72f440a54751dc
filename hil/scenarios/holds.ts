// Holds that start from something other than steady flight and a clean loss of GPS.
import { common, type MavLinkData } from 'node-mavlink';
import { levelAt, type Quaternion, tiltOf } from '../../src/geometry/quaternion.js';
import { radians } from '../../src/geometry/trigonometry.js';
import { nowS, sleep } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM, turnDeg } from '../flight/track.js';
import { attitudeTarget, yawRateTarget } from '../mavlink/messages.js';
import { checkHoldKeepsAttitude, LEVEL_HOLD, LEVELLING_S } from './judgements.js';
import { COURSE_RAD, cruise, dropGps, takeOff, untilHold, untilNotice } from './manoeuvres.js';

/** The agent starts a turn, and falls silent. PX4 takes up to 0.5 s to change to another kind of setpoint. */
function turnThenHold(name: string, setpoint: MavLinkData): Scenario {
  async function fly(flight: Flight): Promise<void> {
    const { agent, check, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight, 0, 0);
    agent.stream(setpoint);
    await sleep(0.8);
    agent.stopStream();
    const faultS = flight.inject('gps_loss');
    const holdS = await untilHold(flight, faultS);
    await sleep(4.5);
    const yawRateDegps = (fromS: number, toS?: number): number =>
      track.peak((sample) => Math.abs(sample.yawRateDegps), fromS, toS);
    check.atLeast('yaw rate that the agent caused', yawRateDegps(faultS, holdS + LEVELLING_S), 30, '°/s');
    check.atMost('yaw rate after 3 s of the hold', yawRateDegps(holdS + 3), 3, '°/s');
    check.report('yaw rate as the hold began', track.at(holdS).yawRateDegps, '°/s');
    check.report(
      'overshoot',
      track.peak((sample) => turnDeg(track.at(holdS), sample), holdS),
      '°',
    );
  }
  return { name, fly };
}

export const YAW_RATES = [
  turnThenHold('yaw-rate', yawRateTarget(1, 0.5)),
  turnThenHold('yaw-rate-with-attitude', attitudeTarget(levelAt(COURSE_RAD), 0.5, 2)),
];

/** Until PX4 changes controllers, its position controller overwrites each level target with its own lean. */
export const promptHold: Scenario = {
  name: 'prompt-hold',
  only: 'px4',
  config: LEVEL_HOLD,
  async fly(flight) {
    const { sideLink } = flight.firmware;
    await sideLink.command(common.MavCmd.SET_MESSAGE_INTERVAL, [common.AttitudeTarget.MSG_ID, 10_000]);
    let leanedS = NaN;
    sideLink.on(common.AttitudeTarget, ({ q }) => {
      if (tiltOf(q as unknown as Quaternion) > radians(0.01)) leanedS = nowS();
    });
    await takeOff(flight, 10);
    for (const hold of ['first', 'second']) {
      await cruise(flight);
      const holdS = await untilHold(flight, dropGps(flight));
      await sleep(0.8);
      flight.check.atMost(`until PX4 follows the ${hold} hold`, leanedS - holdS, 0.15, 's');
      await untilNotice(flight, 'recovered', holdS, 30);
    }
  },
};

/** A hovering vehicle that believed the new position would fly 25 m to undo it. */
export const gpsJump: Scenario = {
  name: 'gps-jump',
  async fly(flight) {
    const { check, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight, 0, 0);
    const fault = track.at(flight.inject('gps_jump'));
    const holdS = await untilHold(flight, fault.timeS);
    check.atMost('from the fault to the hold', holdS - fault.timeS, 1.5, 's');
    checkHoldKeepsAttitude(flight, holdS, await untilNotice(flight, 'recovered', holdS, 30));
    await sleep(3);
    check.atMost('distance after the recovery', distanceM(fault, track.now), 6, 'm');
    check.equal('latches', flight.guard.said('latched').length, 0);
  },
};

export const flickeringGps: Scenario = {
  name: 'flickering-gps',
  config: LEVEL_HOLD,
  async fly(flight) {
    const { check, guard, track } = flight;
    await takeOff(flight, 10);
    await cruise(flight);
    const startS = track.now.timeS;
    for (let dropouts = 0; dropouts < 6; dropouts++) {
      dropGps(flight);
      await sleep(2);
    }
    check.equal('holds', guard.said('hold_started').length, 1);
    check.equal('latches', guard.said('latched').length, 1);
    check.equal('modes', track.modes(startS), ['guided', 'land']);
  },
};
