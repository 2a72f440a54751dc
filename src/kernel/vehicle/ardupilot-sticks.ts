// How ArduCopter takes sticks over MAVLink: GCS_Common.cpp and RC_Channel.cpp.
import { decode } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import { FIRST_EXTENDED_CHANNEL, NO_AXIS, overridesIn } from '../mavlink/overrides.js';
import { type Parameters, stickChannels, type Sticks } from './autopilot.js';

const MAPS = ['RCMAP_ROLL', 'RCMAP_PITCH', 'RCMAP_THROTTLE', 'RCMAP_YAW'];
const RELEASE_EXTENDED = 0xfffe;
/** RC_OPTIONS bit 1, and the RCn_OPTION whose switch must be up. */
const [IGNORE_OVERRIDES, OVERRIDE_ENABLE, AUX_HIGH_US] = [1 << 1, 46, 1800];

const isRelease = (channel: number, pulseUs: number) =>
  pulseUs === (channel < FIRST_EXTENDED_CHANNEL ? 0 : RELEASE_EXTENDED);

const isSwitch = (parameters: Parameters, channel: number) =>
  channel === parameters.FLTMODE_CH || Boolean(parameters[`RC${channel}_OPTION`]);

/** 4.7 renamed the first, and made it a range. */
function isFromItsGroundStation(parameters: Parameters, systemId: number): boolean {
  const lowest = parameters.MAV_GCS_SYSID ?? parameters.SYSID_MYGCS ?? NaN;
  return systemId >= lowest && systemId <= Math.max(lowest, parameters.MAV_GCS_SYSID_HI ?? 0);
}

function takesOverrides(parameters: Parameters, pulsesUs: readonly number[]): boolean {
  const { RC_OPTIONS = IGNORE_OVERRIDES, RC_OVERRIDE_TIME } = parameters;
  const isSwitchedOff = pulsesUs.some(
    (pulseUs, index) => parameters[`RC${index + 1}_OPTION`] === OVERRIDE_ENABLE && pulseUs <= AUX_HIGH_US,
  );
  return !(RC_OPTIONS & IGNORE_OVERRIDES) && Boolean(RC_OVERRIDE_TIME) && !isSwitchedOff;
}

export const ardupilotSticks: Sticks = {
  parameters: [
    ...MAPS,
    ...['FLTMODE_CH', 'FS_THR_ENABLE', 'FS_THR_VALUE', 'RC_OPTIONS', 'RC_OVERRIDE_TIME'],
    ...['SYSID_MYGCS', 'MAV_GCS_SYSID', 'MAV_GCS_SYSID_HI'],
  ],
  isBytewise: false,

  movesOnlySticks(parameters, frame) {
    const sticks = stickChannels(parameters, MAPS);
    // A throttle under it is how a receiver says that the radio is lost.
    const leastThrottleUs = parameters.FS_THR_ENABLE ? (parameters.FS_THR_VALUE ?? 0) : 0;
    return overridesIn(frame).every(
      ({ channel, pulseUs }) =>
        isRelease(channel, pulseUs) ||
        (sticks.includes(channel) &&
          !isSwitch(parameters, channel) &&
          (channel !== parameters.RCMAP_THROTTLE || pulseUs >= leastThrottleUs)),
    );
  },

  throttleIn(frame, { parameters, systemId, pulsesUs }) {
    if (!isFromItsGroundStation(parameters, frame.systemId)) return undefined;
    const held = takesOverrides(parameters, pulsesUs) ? 'held' : 'released';
    if (frame.messageId === common.ManualControl.MSG_ID) {
      const { target, z } = decode(common.ManualControl, frame);
      if (target !== systemId || z < 0) return undefined;
      return z === NO_AXIS ? 'released' : held;
    }
    const throttle = overridesIn(frame).find(({ channel }) => channel === parameters.RCMAP_THROTTLE);
    return throttle && (isRelease(throttle.channel, throttle.pulseUs) ? 'released' : held);
  },
};
