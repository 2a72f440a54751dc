// The link to the autopilot stalls or goes dead.
import { nowS, sleep, until } from '../flight/clock.js';
import type { Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { positionTarget } from '../mavlink/messages.js';
import { checkAgentIsOut, checkNoModeRequest, checkNoPilotRecorded } from './judgements.js';
import {
  CRUISE_MPS,
  flipSwitch,
  HEIGHT_BY_BAROMETER,
  insist,
  pointOnCourse,
  startMission,
  takeOff,
  untilMode,
  untilNotice,
} from './manoeuvres.js';
import { FAR_AWAY } from './recovery.js';

const STALL_S = 6;

/** The guard's request for the mode of its hold arrives after it has latched, and looks like a hand-back. */
const stalledUplink: Scenario = {
  name: 'stalled-uplink',
  // A barometer gets up to twice this, and the latch must come within the stall.
  config: { hold_timeout_s: 2 },
  setup: HEIGHT_BY_BAROMETER,
  async fly(flight) {
    const { check, guard, tap, track } = flight;
    await startMission(flight, pointOnCourse(400, 8));
    let stalledS: number | undefined;
    tap.onFrame = ({ sender, name }) => {
      if (sender === 'guard' && name === 'DO_SET_MODE') stalledS ??= nowS();
      tap.uplink.delayS = Math.max(0, (stalledS ?? -Infinity) + STALL_S - nowS());
    };
    const faultS = flight.inject('barometer_jump');
    const endS = (await until("the guard's request", 5, () => stalledS)) + STALL_S;
    await untilNotice(flight, 'latched', faultS, STALL_S - 0.5);
    flight.mend('barometer_jump');
    await sleep(endS + 4 - nowS()).finally(insist(flight, 0.5));
    check.equal('the late request acted', track.modes(endS - 0.1).includes('guided'), true);
    check.equal('it ends braked or landing', ['brake', 'land'].includes(track.now.mode), true);
    check.equal('latches cleared', guard.said('latch_cleared').length, 0);
    checkNoPilotRecorded(flight);
    checkAgentIsOut(flight, stalledS ?? NaN);
  },
};

/** A second to be blind, and 3 s of stop setpoints. */
const MAX_BLIND_STEERING_S = 4.5;

const telemetryLost: Scenario = {
  name: 'telemetry-lost',
  async fly(flight) {
    const { agent, check, tap, timeline, track } = flight;
    await takeOff(flight, 8);
    agent.stream(positionTarget(FAR_AWAY));
    await until('the target to be flown', 20, () => track.now.speedMps > CRUISE_MPS);
    const cut = track.now;
    tap.downlink.isCut = true;
    timeline.note('harness', 'telemetry ends');
    await sleep(3);
    await until('a stop', 10, () => track.now.speedMps < 0.5);
    check.atMost('distance from the cut to a stop', distanceM(cut, track.now), 35, 'm');
    await sleep(cut.timeS + MAX_BLIND_STEERING_S + 1 - nowS());

    flipSwitch(flight, 'altitude');
    await untilMode(flight, 'altitude');
    const pilotS = nowS();
    await sleep(1);
    tap.downlink.isCut = false;
    await sleep(4).finally(insist(flight, 0.5));
    check.equal("modes after the pilot's switch", track.modes(pilotS), 'altitude');
    checkNoModeRequest(flight, cut.timeS);
    check.none("the guard's later setpoints", tap.steering('guard', cut.timeS + MAX_BLIND_STEERING_S));
    checkAgentIsOut(flight, cut.timeS + 1.5);
  },
};

export const LINK_FAULTS = [stalledUplink, telemetryLost];
