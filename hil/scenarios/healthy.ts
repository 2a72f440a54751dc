// With nothing wrong, the guard must not be noticed.
import { common } from 'node-mavlink';
import { ZERO, type Vector3 } from '../../src/geometry/vector.js';
import { HOME } from '../../src/sim/physics/geodesy.js';
import { STICK_US } from '../firmware/radio.js';
import { every, nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { build, command, velocityTarget } from '../mavlink/messages.js';
import { countMissionItems, downloadParameters, uploadMission } from '../mavlink/transfers.js';
import { checkAgentFramesArrived, checkNoIntervention } from './judgements.js';
import {
  climbByStick,
  cruise,
  flipSwitch,
  pointOnCourse,
  takeOff,
  untilDisarmed,
  untilMode,
  untilTouchdown,
} from './manoeuvres.js';

const { MavCmd } = common;

const SQUARE_MPS: readonly Vector3[] = [
  [4, 0, -1],
  [0, 4, 0],
  [-4, 0, 1],
  [0, -4, 0],
];

/** PX4 reads NaN as the present heading and position. */
const LAND_HERE = [0, 0, 0, NaN, NaN, NaN, NaN];

/** As MAVSDK does it: arm in Hold, send the take-off command, and only then go to Offboard. */
async function takeOffLikeMavsdk(flight: Flight, heightM: number): Promise<void> {
  const { agent } = flight;
  await agent.link.command(MavCmd.COMPONENT_ARM_DISARM, [1]);
  await agent.link.command(MavCmd.NAV_TAKEOFF, [NaN, NaN, NaN, NaN, NaN, NaN, HOME.altitudeMslM + heightM]);
  await untilMode(flight, 'takeoff');
  await untilMode(flight, 'brake', 30);
  await sleep(1);
  agent.stream(velocityTarget(ZERO, 0));
  await agent.setMode('guided');
}

export const healthy: Scenario = {
  name: 'healthy',
  setup: { windMps: 5, onboardRates: true },
  async fly(flight) {
    const { agent, check, firmware, operator, track } = flight;
    const { received, listed } = await downloadParameters(operator);
    check.equal('parameters that the operator downloaded', received, listed);
    await uploadMission(
      operator,
      [10, 20, 30, 40].map((awayM) => pointOnCourse(awayM, 10)),
    );
    check.equal('mission items that the operator uploaded', await countMissionItems(firmware.sideLink), 5);

    await (firmware.autopilot === 'px4' ? takeOffLikeMavsdk : takeOff)(flight, 5);
    const startS = nowS();
    for (const velocity of SQUARE_MPS) {
      agent.stream(velocityTarget(velocity, Math.atan2(velocity[1], velocity[0])));
      await sleep(4);
    }
    check.atLeast(
      'top speed',
      track.peak(({ speedMps }) => speedMps, startS),
      3.5,
      'm/s',
    );
    await agent.link.command(MavCmd.NAV_LAND, firmware.autopilot === 'px4' ? LAND_HERE : []);
    agent.stopStream();
    await untilTouchdown(flight);
    await untilDisarmed(flight);
    checkNoIntervention(flight);
    await checkAgentFramesArrived(flight);
  },
};

export const pilotTakeoff: Scenario = {
  name: 'pilot-takeoff',
  async fly(flight) {
    const { agent, check, firmware, track } = flight;
    const { radio } = firmware;
    flipSwitch(flight, 'position');
    await untilMode(flight, 'position');
    [radio.throttleUs, radio.yawUs] = [STICK_US.low, STICK_US.high];
    await until('the pilot to arm', 10, () => track.now.armed);
    radio.yawUs = STICK_US.centre;
    await climbByStick(flight, 4);

    agent.stream(velocityTarget([2, 0, 0], 0));
    await sleep(3);
    check.atMost('speed before the pilot hands over', track.now.speedMps, 0.5, 'm/s');
    const handover = track.at(flipSwitch(flight, 'guided'));
    await untilMode(flight, 'guided');
    await cruise(flight);
    await sleep(2);
    check.atLeast('distance that the agent flew', distanceM(handover, track.now), 8, 'm');
    check.equal('modes', track.modes(handover.timeS), ['position', 'guided']);
    checkNoIntervention(flight);
  },
};

export const lowStreamRates: Scenario = {
  name: 'low-stream-rates',
  async fly(flight) {
    const { agent, check, firmware, operator } = flight;
    const position = firmware.autopilot === 'px4' ? common.Odometry : common.LocalPositionNed;
    const arrivalsS: number[] = [];
    agent.link.on<InstanceType<typeof position>>(position, () => arrivalsS.push(nowS()));
    const rateHz = (): number => arrivalsS.filter((timeS) => timeS > nowS() - 1.5).length / 1.5;
    await takeOff(flight, 5);
    await cruise(flight);
    check.report('position rate at first', rateHz(), 'Hz');

    // PX4 ignores the request for all streams, so the ground station also asks for them one by one.
    const stop = every(5, () => {
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- ground stations still send it
      operator.send(build(common.RequestDataStream, { reqStreamId: 0, reqMessageRate: 4, startStop: 1 }));
      for (const { MSG_ID } of [position, common.Attitude, common.GlobalPositionInt]) {
        operator.send(command(MavCmd.SET_MESSAGE_INTERVAL, [MSG_ID, 250_000]));
      }
    });
    const startS = nowS();
    const ratesHz: number[] = [];
    for (const afterS of [4.9, 9.9, 14.9]) {
      await sleep(startS + afterS - nowS());
      ratesHz.push(rateHz());
    }
    stop();
    check.atLeast('position rate before the next request for 4 Hz', Math.min(...ratesHz), 7, 'Hz');
    const { received, listed } = await downloadParameters(operator);
    check.equal('parameters downloaded in flight', received, listed);
    checkNoIntervention(flight);
  },
};
