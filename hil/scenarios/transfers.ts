// ArduCopter slows its streams to a quarter for each transfer under way, and the guard must make up for it.
import { common } from 'node-mavlink';
import { SAMPLE_HZ } from '../firmware/firmware.js';
import { every, nowS, sleep } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { build } from '../mavlink/messages.js';
import { checkNoIntervention } from './judgements.js';
import { cruise, takeOff, untilDisarmed, untilHold, untilTouchdown } from './manoeuvres.js';

const TRANSFER_S = 10;
const RESET_SESSIONS = 2;

/** Returns the IMU's rate over the last seconds. */
function watchImu({ operator }: Flight): (lastS: number) => number {
  const samplesS: number[] = [];
  operator.on(common.ScaledImu, () => samplesS.push(nowS()));
  return (lastS) => samplesS.filter((atS) => atS > nowS() - lastS).length / lastS;
}

/** A ground station reads the parameters and sends a mission, while the guard flies the vehicle down. */
const transfersInDescent: Scenario = {
  name: 'transfers-in-descent',
  only: 'ardupilot',
  setup: { windMps: 5 },
  async fly(flight) {
    const { check, operator, track } = flight;
    await takeOff(flight, 14);
    await cruise(flight);
    const faultS = flight.inject('gps_loss');
    await untilHold(flight, faultS);
    const imuHz = watchImu(flight);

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

/** As a ground station on a radio of its own reads the parameters. */
const fileOnAnotherPort: Scenario = {
  name: 'file-on-another-port',
  only: 'ardupilot',
  async fly(flight) {
    const { check, firmware, guard } = flight;
    await takeOff(flight, 8);
    await cruise(flight);
    const imuHz = watchImu(flight);
    const ask = ({ MSG_ID }: { MSG_ID: number }, hz: number) =>
      firmware.sideLink.command(common.MavCmd.SET_MESSAGE_INTERVAL, [MSG_ID, 1e6 / hz]);
    // While a port's only fast stream changes its rate, ArduCopter waits for the next slow one.
    await ask(common.Attitude, SAMPLE_HZ);
    let sequence = 0;
    const stop = every(0.3, () => {
      const payload = [(sequence += 2), 0, 0, RESET_SESSIONS];
      firmware.sideLink.send(build(common.FileTransferProtocol, { payload }));
    });
    // It slows the simulator's truth too.
    await ask(common.SimState, 4 * SAMPLE_HZ);
    await sleep(TRANSFER_S);
    stop();
    check.atLeast("the IMU's rate during the transfer", imuHz(3), 40, 'Hz');
    await sleep(1);
    await ask(common.SimState, SAMPLE_HZ);
    await sleep(2);
    check.atMost("the IMU's rate after it", imuHz(1), 60, 'Hz');
    check.equal('reports of a slow link', guard.said('slow_link').length, 0);
    checkNoIntervention(flight);
  },
};

export const TRANSFERS = [transfersInDescent, fileOnAnotherPort];
