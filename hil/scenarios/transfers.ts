// A ground station reads parameters and sends a mission in the guard's descent, which slows ArduCopter's streams sixteenfold.
import { common } from 'node-mavlink';
import { every, nowS, sleep } from '../flight/clock.js';
import type { Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { build } from '../mavlink/messages.js';
import { cruise, takeOff, untilDisarmed, untilHold, untilTouchdown } from './manoeuvres.js';

const TRANSFER_S = 10;

export const transfersInDescent: Scenario = {
  name: 'transfers-in-descent',
  only: 'ardupilot',
  setup: { windMps: 5 },
  async fly(flight) {
    const { check, operator, track } = flight;
    await takeOff(flight, 14);
    await cruise(flight);
    const faultS = flight.inject('gps_loss');
    await untilHold(flight, faultS);
    const samplesS: number[] = [];
    operator.on(common.ScaledImu, () => samplesS.push(nowS()));
    const imuHz = (lastS: number) => samplesS.filter((atS) => atS > nowS() - lastS).length / lastS;

    // A file would slow the simulator's truth as well, since that slows every port.
    const stop = every(0.3, () => {
      operator.send(build(common.ParamRequestList));
      operator.send(build(common.MissionCount, { count: 5 }));
    });
    await sleep(TRANSFER_S);
    stop();
    operator.send(build(common.MissionCount, { count: 0 }));
    check.atLeast("the IMU's rate during the transfers", imuHz(TRANSFER_S), 8, 'Hz');
    await sleep(4);
    check.atMost("the IMU's rate after them", imuHz(1), 60, 'Hz');
    const touchdown = track.at(await untilTouchdown(flight, 1));
    check.atMost('from the fault to touchdown', distanceM(track.at(faultS), touchdown), 15, 'm');
    await untilDisarmed(flight);
  },
};
