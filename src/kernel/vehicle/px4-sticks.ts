// How PX4 takes sticks over MAVLink: mavlink_receiver.cpp, rc_update.cpp and ManualControlSelector.cpp.
import { decode } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import { NO_CHANNEL, overridesIn } from '../mavlink/overrides.js';
import { type Parameters, stickChannels, type Sticks } from './autopilot.js';

const MAPS = ['RC_MAP_ROLL', 'RC_MAP_PITCH', 'RC_MAP_THROTTLE', 'RC_MAP_YAW'];
const SWITCHES = ['FLTMODE', 'RETURN_SW', 'LOITER_SW', 'OFFB_SW', 'KILL_SW', 'TERM_SW', 'ARM_SW'].map(
  (name) => `RC_MAP_${name}`,
);
/** By COM_RC_IN_MODE: where a joystick comes first, where either source will do, and where only a radio will. */
const [JOYSTICK_FIRST, EITHER, RADIO_ONLY] = [[1, 6, 8], [2, 3, 5, 7], 0];
const FULL_THROTTLE = 1000;

const isSwitch = (parameters: Parameters, channel: number) =>
  SWITCHES.some((name) => parameters[name] === channel) ||
  ((parameters.RC_MAP_FLTM_BTN ?? 0) & (1 << (channel - 1))) !== 0;

/** PX4 reports overrides as its radio's channels. Only a receiver has more than the sticks, and PX4 then reads only it. */
function hasReceiver(parameters: Parameters, pulsesUs: readonly number[]): boolean {
  const sticks = stickChannels(parameters, MAPS);
  return pulsesUs.some(
    (pulseUs, index) => !sticks.includes(index + 1) && pulseUs > 0 && pulseUs < NO_CHANNEL,
  );
}

export const px4Sticks: Sticks = {
  parameters: [...MAPS, ...SWITCHES, 'RC_MAP_FLTM_BTN', 'COM_RC_IN_MODE'],
  isBytewise: true,

  // It has no "release": 0 is a pulse like any other, which puts a switch in its lowest position.
  movesOnlySticks(parameters, frame) {
    const sticks = stickChannels(parameters, MAPS);
    const overrides = overridesIn(frame);
    const count = overrides.at(-1)?.channel ?? 0;
    const isSwitchRead = Array.from({ length: count }, (_, index) => isSwitch(parameters, index + 1));
    return (
      !isSwitchRead.includes(true) &&
      overrides.every(({ channel, pulseUs }) => pulseUs === 0 || sticks.includes(channel))
    );
  },

  throttleIn(frame, { parameters, pulsesUs }) {
    const source = parameters.COM_RC_IN_MODE ?? NaN;
    const isAlone = !hasReceiver(parameters, pulsesUs);
    if (frame.messageId === common.ManualControl.MSG_ID) {
      const { z } = decode(common.ManualControl, frame);
      const isTaken = JOYSTICK_FIRST.includes(source) || (EITHER.includes(source) && isAlone);
      return isTaken && z >= 0 && z <= FULL_THROTTLE ? 'held' : undefined;
    }
    const throttle = overridesIn(frame).find(({ channel }) => channel === parameters.RC_MAP_THROTTLE);
    if (!throttle || !isAlone || !(source === RADIO_ONLY || EITHER.includes(source))) return undefined;
    return throttle.pulseUs === 0 ? 'released' : 'held';
  },
};
