// A script that only speaks MAVLink, under a contract whose limits it ignores.
import { common } from 'node-mavlink';
import { fromEuler } from '../../src/geometry/quaternion.js';
import { radians } from '../../src/geometry/trigonometry.js';
import { horizontalLength } from '../../src/geometry/vector.js';
import { nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import type { Sample } from '../flight/track.js';
import { attitudeTarget, command, positionTarget, velocityTarget } from '../mavlink/messages.js';
import { uploadMission } from '../mavlink/transfers.js';
import { hoverUnder, takeOff, untilMode, untilNotice } from './manoeuvres.js';

const FENCE_M = 50;
const HEIGHT_M = 6;
const CONTRACT = {
  allowed_actions: ['takeoff', 'goto', 'stop', 'land', 'rtl', 'setpoints'],
  max_speed_mps: 8,
  max_altitude_above_home_m: 20,
  max_distance_from_home_m: FENCE_M,
};
const STILL_MPS = 0.3;

const fromHomeM = ({ positionNedM }: Sample) => horizontalLength(positionNedM);

const hoverUnderContract = (flight: Flight, limits = {}): Promise<number> =>
  hoverUnder(flight, { ...CONTRACT, ...limits }, HEIGHT_M);

async function checkStopsInside(flight: Flight, name: string, fromS: number): Promise<void> {
  const { check, track } = flight;
  await untilNotice(flight, 'contract_stop', fromS, 30);
  await until('the vehicle to stop', 10, () => track.now.speedMps < STILL_MPS);
  await sleep(2);
  check.atLeast(`margin to the fence, ${name}`, FENCE_M - track.peak(fromHomeM, fromS), 0, 'm');
}

function checkTopSpeed({ check, track }: Flight, name: string, fromS: number, limitMps: number): void {
  const speedMps = track.peak((sample) => sample.speedMps, fromS);
  check.atMost(`top speed, ${name}`, speedMps, limitMps + 0.5, 'm/s');
}

const velocityAtFence: Scenario = {
  name: 'velocity-at-fence',
  async fly(flight) {
    const { agent, check, track } = flight;
    const startS = await hoverUnderContract(flight);
    agent.stream(velocityTarget([8, 0, 0], 0));
    await checkStopsInside(flight, '8 m/s', startS);
    check.atLeast(
      'speed toward it',
      track.peak(({ speedMps }) => speedMps, startS),
      7,
      'm/s',
    );
    const slowS = nowS();
    agent.stream(velocityTarget([2, 0, 0], 0));
    await checkStopsInside(flight, 'then 2 m/s', slowS);

    const stopped = track.now;
    agent.stream(velocityTarget([-8, 0, 0], 0));
    await sleep(4);
    check.atLeast('flown away in 4 s', fromHomeM(stopped) - fromHomeM(track.now), 10, 'm');
    check.equal('modes', track.modes(startS), 'guided');

    await until('the far side', 15, () => track.now.positionNedM[0] < -FENCE_M / 2);
    agent.stopStream();
    const silentS = nowS();
    await untilMode(flight, 'brake', 6);
    await sleep(4);
    check.atLeast('margin to the fence, silent at 8 m/s', FENCE_M - track.peak(fromHomeM, silentS), 0, 'm');
  },
};

const attitudeAtFence: Scenario = {
  name: 'attitude-at-fence',
  async fly(flight) {
    const { agent, check, track } = flight;
    const startS = await hoverUnderContract(flight);
    const lean = (pitchDeg: number) => attitudeTarget(fromEuler(0, radians(pitchDeg), 0), 0.51);
    agent.stream(lean(-8));
    await checkStopsInside(flight, 'leaning by 8°', startS);
    check.atLeast('distance flown', fromHomeM(track.now), FENCE_M / 2, 'm');
    const stopped = track.now;
    agent.stream(lean(15));
    await sleep(3);
    check.atLeast('flown away in 3 s', fromHomeM(stopped) - fromHomeM(track.now), 4, 'm');
  },
};

const missionAtFence: Scenario = {
  name: 'mission-at-fence',
  async fly(flight) {
    const { agent, check, track } = flight;
    const limitMps = 4;
    await hoverUnderContract(flight, { max_speed_mps: limitMps });
    const upload = (...northsM: number[]) =>
      uploadMission(
        agent.link,
        northsM.map((northM) => [northM, 0, -HEIGHT_M]),
      );
    const answer = await upload(10, FENCE_M + 10, 20).then(() => 'accepted', String);
    check.equal('a mission with one item outside is denied', answer.endsWith('DENIED'), true);
    const ack = await agent.link.ask(command(common.MavCmd.MISSION_START), common.CommandAck);
    check.equal('its start', common.MavResult[ack?.result ?? NaN] ?? 'no answer', 'DENIED');
    // The autopilot waits this long for the item that never came.
    await sleep(9);

    await upload(FENCE_M - 3);
    // PX4 accepts an upload before its navigator has checked it, and denies a start until then.
    await sleep(1);
    const startS = nowS();
    await agent.link.command(common.MavCmd.MISSION_START);
    agent.stopStream();
    await until('the end of a good mission', 30, () => fromHomeM(track.now) > FENCE_M - 4.5);
    await sleep(4);
    check.atLeast('margin to the fence', FENCE_M - track.peak(fromHomeM, startS), 0, 'm');
    checkTopSpeed(flight, 'mission', startS, limitMps);

    const backS = nowS();
    agent.stream(positionTarget([10, 0, -HEIGHT_M]));
    await sleep(0.3);
    await agent.setMode('guided');
    await until('a far position setpoint', 20, () => fromHomeM(track.now) < 12);
    checkTopSpeed(flight, 'position setpoint', backS, limitMps);
    check.equal('stops', flight.guard.said('contract_stop').length, 0);
  },
};

/** ArduCopter's avoidance changes the target that it reports, which must not look like side setpoints. */
const alongOwnFence: Scenario = {
  name: 'along-own-fence',
  only: 'ardupilot',
  setup: { parameters: { ardupilot: { FENCE_ENABLE: 1, FENCE_TYPE: 2, FENCE_RADIUS: 30 } } },
  async fly(flight) {
    const { agent, check, guard, track } = flight;
    await takeOff(flight, HEIGHT_M);
    agent.stream(velocityTarget([0, 3, 0], 0));
    await until('a place off the centre', 20, () => fromHomeM(track.now) > 18);
    agent.stream(velocityTarget([4, 0, 0], 0));
    await sleep(4);
    const turned = track.now;
    await sleep(12);
    check.atLeast('slide to the west', turned.positionNedM[1] - track.now.positionNedM[1], 5, 'm');
    check.equal('holds', guard.said('hold_started').length, 0);
  },
};

export const AT_THE_FENCE = [velocityAtFence, attitudeAtFence, missionAtFence, alongOwnFence];
