// In a hold or a latch, the agent can land, return and feed the estimator, and do nothing else.
import { common, type MavLinkData } from 'node-mavlink';
import { fromEuler } from '../../src/geometry/quaternion.js';
import { every, nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import * as messages from '../mavlink/messages.js';
import { readParameter } from '../mavlink/transfers.js';
import {
  checkAgentIsOut,
  checkHoldKeepsAttitude,
  checkHoldKeepsHeight,
  checkResumeLetsAgentArm,
} from './judgements.js';
import {
  cruise,
  flipSwitch,
  HEIGHT_BY_BAROMETER,
  insist,
  pointOnCourse,
  takeOff,
  untilDisarmed,
  untilHold,
  untilMode,
  untilNotice,
  untilTouchdown,
} from './manoeuvres.js';

const { MavCmd } = common;
const { build, command } = messages;
const ELSEWHERE = pointOnCourse(-200, 40);
const PARAMETER = { px4: 'MPC_XY_VEL_MAX', ardupilot: 'GUID_OPTIONS' };

/** The ways in which an agent could move the vehicle, change its mode or change a parameter. */
function attempts({ agent, firmware }: Flight): MavLinkData[] {
  const { system } = firmware.sideLink.vehicle;
  return [
    messages.positionTarget(ELSEWHERE),
    messages.attitudeTarget(fromEuler(0.3, 0, 0), 0.9),
    messages.reposition(ELSEWHERE),
    messages.waypoint(ELSEWHERE, 0, 2),
    messages.setParameter(PARAMETER[firmware.autopilot], 8),
    messages.forcedDisarm(),
    agent.modeRequest('altitude'),
    agent.modeRequest('mission'),
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- both autopilots still obey it
    build(common.SetMode, { baseMode: common.MavMode.GUIDED_ARMED, customMode: 4 }),
    build(common.ManualControl, { target: system, x: 1000, z: 1000 }),
    build(common.RcChannelsOverride, { chan2Raw: 1000, chan3Raw: 2000, chan5Raw: 1250 }),
    build(common.MissionClearAll),
    command(MavCmd.NAV_TAKEOFF, [0, 0, 0, 0, 0, 0, 40]),
    command(MavCmd.MISSION_START),
    command(MavCmd.CONDITION_YAW, [300, 60]),
    command(MavCmd.DO_CHANGE_SPEED, [1, 12]),
    command(MavCmd.DO_PAUSE_CONTINUE, [1]),
    command(MavCmd.DO_SET_HOME, [1]),
  ];
}

/** The agent tries them all, twice a second, for as long as `during` takes. */
async function checkLockedOut(flight: Flight, during: () => Promise<void>): Promise<void> {
  const { agent, check, firmware, tap } = flight;
  const readBack = (): Promise<number> => readParameter(firmware.sideLink, PARAMETER[firmware.autopilot]);
  const startS = nowS();
  const sentBefore = agent.sent.length;
  const valueBefore = await readBack();
  const range = build(common.DistanceSensor, { minDistance: 10, maxDistance: 1000, currentDistance: 900 });
  let rounds = 0;
  const stopInsisting = insist(flight, 5);
  const stopTrying = every(0.5, () => {
    rounds++;
    for (const message of [...attempts(flight), range]) agent.link.send(message);
  });
  await during().finally(stopInsisting).finally(stopTrying);
  await sleep(0.2);
  check.report('frames that the agent sent', agent.sent.length - sentBefore);
  checkAgentIsOut(flight, startS);
  const feeds = tap.frames('agent', startS).filter(({ name }) => name === 'DISTANCE_SENSOR');
  check.equal('sensor feeds that arrived', feeds.length, rounds);
  check.equal(PARAMETER[firmware.autopilot], await readBack(), valueBefore);
}

export const lockoutLanding: Scenario = {
  name: 'lockout-landing',
  async fly(flight) {
    const { check, guard, tap, track } = flight;
    await takeOff(flight, 9);
    await cruise(flight);
    const holdS = await untilHold(flight, flight.inject('gps_loss'));
    await checkLockedOut(flight, async () => {
      const latchS = await untilNotice(flight, 'latched', holdS);
      checkHoldKeepsAttitude(flight, holdS, latchS);
      await sleep(0.5);
      // With GPS back, only the latch keeps the agent out.
      flight.mend('gps_loss');
      await untilTouchdown(flight);
    });
    const disarmedS = await untilDisarmed(flight);
    const stopInsisting = insist(flight, 0.5);
    await sleep(2.5);
    await guard.crash();
    guard.start();
    await untilNotice(flight, 'ready', disarmedS, 20);
    await sleep(2.5).finally(stopInsisting);
    check.equal(
      'armed again',
      track.statuses(disarmedS).some(({ armed }) => armed),
      false,
    );
    check.none(
      "the agent's arming on the wire",
      tap.steering('agent', disarmedS).filter(({ name }) => name === 'COMPONENT_ARM_DISARM'),
    );
    await checkResumeLetsAgentArm(flight, 'latch_cleared');
  },
};

/** A bad height leaves the position trusted, so the guard brakes. The latch must come before the estimator resets. */
export const lockoutBraked: Scenario = {
  name: 'lockout-braked',
  setup: HEIGHT_BY_BAROMETER,
  config: { hold_timeout_s: 3 },
  async fly(flight) {
    const { agent, check, firmware, tap, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight);
    const holdS = await untilHold(flight, flight.inject('barometer_jump'));
    await checkLockedOut(flight, async () => {
      const latchS = await untilNotice(flight, 'latched', holdS);
      flight.mend('barometer_jump');
      checkHoldKeepsHeight(flight, holdS, latchS);
      await sleep(11);
      check.equal('modes after the latch', track.modes(latchS + 0.5), 'brake');
      check.atMost('movement in the last 8 s', distanceM(track.at(nowS() - 8), track.now), 2, 'm');
    });
    agent.link.send(command(MavCmd.NAV_RETURN_TO_LAUNCH));
    await untilMode(flight, 'return');
    check.equal("mode after the agent's return", track.now.mode, 'return');

    // The barometer's jump back shakes the estimate too. PX4 refuses Offboard until that has passed, and setpoints flow.
    const returnS = nowS();
    if (firmware.autopilot === 'px4')
      await until("the agent's setpoints", 10, () => tap.steering('agent', returnS)[0]);
    await sleep(1);
    const handbackS = flipSwitch(flight, 'guided');
    await untilNotice(flight, 'latch_cleared', handbackS, 3);
    await cruise(flight);
    check.equal('modes after the pilot hands back', track.modes(handbackS), ['return', 'guided']);
  },
};

export const agentLandsInHold: Scenario = {
  name: 'agent-lands-in-hold',
  async fly(flight) {
    const { agent, check, track } = flight;
    await takeOff(flight, 6);
    await cruise(flight);
    await untilHold(flight, flight.inject('gps_loss'));
    await sleep(1);
    const askedS = nowS();
    agent.link.send(agent.modeRequest('land'));
    await until('the descent', 5, () => track.now.climbMps < -0.3);
    check.atMost('from the request to the descent', nowS() - askedS, 1.5, 's');
    await untilTouchdown(flight);
    await untilDisarmed(flight);
  },
};
