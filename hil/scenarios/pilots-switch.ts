// The pilot is known by the mode switch and the manual modes, and not only by a change of the heartbeat.
import { common } from 'node-mavlink';
import { STICK_US } from '../firmware/radio.js';
import { nowS, sleep, until } from '../flight/clock.js';
import type { Scenario } from '../flight/flight.js';
import { distanceM } from '../flight/track.js';
import { checkAgentIsOut, checkNoPilotRecorded, NOTICING_S } from './judgements.js';
import {
  climbByStick,
  cruise,
  dropGps,
  flipSwitch,
  HEIGHT_BY_BAROMETER,
  insist,
  takeOff,
  untilMode,
  untilNotice,
} from './manoeuvres.js';

const agentArmsForPilot: Scenario = {
  name: 'agent-arms-for-pilot',
  async fly(flight) {
    const { agent, check, firmware, tap, track } = flight;
    flipSwitch(flight, 'position');
    firmware.radio.throttleUs = STICK_US.low;
    await untilMode(flight, 'position');
    await sleep(1);
    await agent.link.command(common.MavCmd.COMPONENT_ARM_DISARM, [1]);
    const armedS = await until('arming', 3, () => track.now.armed && nowS());
    await climbByStick(flight, 6);
    await sleep(1);
    const faultS = dropGps(flight, 1.5);
    await sleep(7);
    await sleep(2).finally(insist(flight, 0.5));
    check.equal('modes', track.modes(armedS), 'position');
    check.none("the guard's commands on the wire", tap.steering('guard'));
    checkAgentIsOut(flight, faultS);
  },
};

/** Longer than the guard takes to trust the height again, and give the vehicle back. */
const RECOVERY_S = 15;

const switchToSameMode: Scenario = {
  name: 'switch-to-same-mode',
  setup: HEIGHT_BY_BAROMETER,
  async fly(flight) {
    const { check, guard, tap, track } = flight;
    flipSwitch(flight, 'position');
    await untilMode(flight, 'position');
    await takeOff(flight, 8);
    await cruise(flight);
    const faultS = flight.inject('barometer_jump');
    await untilNotice(flight, 'hold_started', faultS);
    flight.mend('barometer_jump');
    await untilMode(flight, 'brake', 8);
    await sleep(0.3);
    const switchS = flipSwitch(flight, 'brake');
    await sleep(RECOVERY_S);
    check.equal('latches, which would keep the agent out anyway', guard.said('latched').length, 0);
    check.equal("modes after the pilot's switch", track.modes(switchS), 'brake');
    check.atMost('movement in the last 8 s', distanceM(track.at(nowS() - 8), track.now), 2, 'm');
    check.none("the guard's commands on the wire", tap.steering('guard', switchS + NOTICING_S));
    checkAgentIsOut(flight, switchS + NOTICING_S);

    const handbackS = flipSwitch(flight, 'guided');
    await untilMode(flight, 'guided');
    await cruise(flight);
    check.equal('modes after the pilot hands back', track.modes(handbackS), ['brake', 'guided']);
  },
};

/** The agent has set Guided itself, so this switch changes no heartbeat either. */
const switchToGuided: Scenario = {
  name: 'switch-to-guided',
  async fly(flight) {
    const { check, track } = flight;
    await takeOff(flight, 8);
    await cruise(flight, 0, 2);
    const switchS = flipSwitch(flight, 'guided');
    await sleep(2);
    await cruise(flight);
    check.equal('modes after the switch', track.modes(switchS), 'guided');
    await untilNotice(flight, 'descending', flight.inject('gps_loss'), 8);
    check.equal('a failsafe came first', track.now.failsafe, false);
  },
};

/** The receiver's failsafe puts the mode channel on the mode that the guard has chosen. */
const receiverFailsafe: Scenario = {
  name: 'receiver-failsafe',
  // Both fly on without a radio, so that nobody but the guard will land the vehicle.
  setup: {
    parameters: {
      px4: { ...HEIGHT_BY_BAROMETER.parameters?.px4, RC_FAILS_THR: 975, COM_RCL_EXCEPT: 7 },
      ardupilot: { FS_OPTIONS: 4 },
    },
  },
  // The steady hold would leave the brake, to keep the height by GPS.
  config: { hold: 'level', hold_timeout_s: 3, operator_wait_s: 4 },
  async fly(flight) {
    const { check, firmware, track } = flight;
    flipSwitch(flight, 'position');
    await untilMode(flight, 'position');
    await takeOff(flight, 6);
    await cruise(flight);
    const startS = nowS();
    // ArduCopter flies on only if the radio is lost in Guided.
    const isLostFirst = firmware.autopilot === 'ardupilot';
    if (isLostFirst) flight.inject('receiver_failsafe');
    await sleep(2);
    flight.inject('barometer_jump');
    await untilMode(flight, 'brake', 8);
    if (!isLostFirst) flight.inject('receiver_failsafe');
    await sleep(2.5);
    flight.mend('receiver_failsafe');
    await untilMode(flight, 'land', 25);
    check.equal('modes', track.modes(startS), ['guided', 'brake', 'land']);
    checkNoPilotRecorded(flight);
  },
};

export const PILOTS_SWITCH = [agentArmsForPilot, switchToSameMode, switchToGuided, receiverFailsafe];
