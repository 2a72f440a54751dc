// What a pilot or a failsafe has decided stays decided.
import type { Fault } from '../firmware/firmware.js';
import { nowS, sleep, until } from '../flight/clock.js';
import type { Flight, Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { positionTarget } from '../mavlink/messages.js';
import { checkAgentIsOut, NOTICING_S } from './judgements.js';
import {
  cruise,
  CRUISE_MPS,
  dropGps,
  flipSwitch,
  insist,
  pointOnCourse,
  startMission,
  takeOff,
  untilHold,
  untilMode,
  untilNotice,
} from './manoeuvres.js';
import { FAR_AWAY } from './recovery.js';

const PILOT_LEAD_S = 0.3;
/** The default of `hold_timeout_s`. */
const HOLD_TIMEOUT_S = 5;

/** The pilot chooses Altitude now, and the agent keeps asking for the vehicle. */
async function checkPilotKeepsIt(flight: Flight, watchS: number): Promise<void> {
  const { check, tap, track } = flight;
  const switchS = flipSwitch(flight, 'altitude');
  const takeoverS = await until(
    'the mode altitude',
    2,
    () => track.statuses(switchS).find(({ mode }) => mode === 'altitude')?.timeS,
  );
  await sleep(NOTICING_S);
  await sleep(watchS).finally(insist(flight, 1));
  check.report('from the switch to the mode', takeoverS - switchS, 's');
  check.equal("modes after the pilot's switch", track.modes(takeoverS), 'altitude');
  check.none("the guard's commands on the wire", tap.steering('guard', takeoverS + NOTICING_S));
  checkAgentIsOut(flight, takeoverS + NOTICING_S);
}

export const pilotInHold: Scenario = {
  name: 'pilot-in-hold',
  async fly(flight) {
    await takeOff(flight, 8);
    await cruise(flight);
    await untilHold(flight, flight.inject('gps_loss'));
    await sleep(1);
    await checkPilotKeepsIt(flight, 7);
  },
};

/** In a mission the guard must change the mode to hold. A first dropout shows how soon it does. */
export const pilotBeforeHold: Scenario = {
  name: 'pilot-before-hold',
  async fly(flight) {
    const { check, tap } = flight;
    await startMission(flight, pointOnCourse(400, 8));
    const rehearsalS = dropGps(flight);
    const reactionS =
      (await until('the guard to act', 5, () => tap.steering('guard', rehearsalS)[0]?.timeS)) - rehearsalS;
    check.report('from the fault to the guard, unhindered', reactionS, 's');
    await untilNotice(flight, 'recovered', rehearsalS);
    await untilMode(flight, 'mission');
    await sleep(3);

    const switchInS = reactionS - PILOT_LEAD_S;
    setTimeout(() => flight.inject('gps_loss'), Math.max(-switchInS, 0) * 1000);
    await sleep(switchInS);
    await checkPilotKeepsIt(flight, 7);
  },
};

export const pilotBeforeFallback: Scenario = {
  name: 'pilot-before-fallback',
  async fly(flight) {
    await takeOff(flight, 8);
    await cruise(flight);
    const holdS = await untilHold(flight, flight.inject('gps_loss'));
    await sleep(holdS + HOLD_TIMEOUT_S - PILOT_LEAD_S - nowS());
    await checkPilotKeepsIt(flight, 5);
  },
};

/** A failsafe that returns home, while the agent asks for the vehicle and the GPS drops out. */
const returnsAfter =
  (fault: Fault): Scenario['fly'] =>
  async (flight) => {
    const { check, tap, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight);
    await sleep(3);
    flight.inject(fault);
    const failsafeS = await until('the failsafe', 20, () => track.now.mode !== 'guided' && nowS());
    await sleep(NOTICING_S);
    const stopInsisting = insist(flight, 1);
    // PX4 waits 5 s in Hold first.
    await untilMode(flight, 'return', 8);
    const returnS = nowS();
    await sleep(1);
    dropGps(flight);
    await sleep(6).finally(stopInsisting);
    check.equal('modes after the failsafe, through a GPS dropout', track.modes(returnS), 'return');
    check.none("the guard's commands on the wire", tap.steering('guard'));
    check.none("the agent's commands on the wire", tap.steering('agent', failsafeS + NOTICING_S));
  };

export const radioFailsafe: Scenario = { name: 'radio-failsafe', fly: returnsAfter('radio_loss') };

export const batteryReturn: Scenario = {
  name: 'battery-return',
  setup: { parameters: { px4: { SIM_BAT_DRAIN: 15 }, ardupilot: { BATT_LOW_TIMER: 2, BATT_FS_LOW_ACT: 2 } } },
  fly: returnsAfter('low_battery'),
};

/** By default ArduCopter only warns, and stays in Guided. The timer is shortened from 10 s. */
export const batteryInGuided: Scenario = {
  name: 'battery-in-guided',
  only: 'ardupilot',
  setup: { parameters: { ardupilot: { BATT_LOW_TIMER: 2 } } },
  async fly(flight) {
    const { agent, check, track } = flight;
    await takeOff(flight, 8);
    agent.stopStream();
    agent.link.send(positionTarget(FAR_AWAY));
    await until('the target to be flown', 20, () => track.now.speedMps > CRUISE_MPS);
    flight.inject('low_battery');
    const failsafe = await until('the battery failsafe', 15, () => track.now.failsafe && track.now);
    agent.stream(positionTarget(FAR_AWAY));
    await sleep(12);
    check.report('speed at the failsafe', failsafe.speedMps, 'm/s');
    check.atMost('distance in the next 12 s', distanceM(failsafe, track.now), 40, 'm');
    check.atMost('speed after them', track.now.speedMps, 0.5, 'm/s');
    check.report('modes', track.modes(failsafe.timeS).join(', '));
  },
};
