// How ArduCopter reads its mode switches: RC_Channel.cpp and RC_Channel_Copter.cpp.
import type { ModeSwitch, Radio } from './autopilot.js';

const SLOT_EDGES_US = [1231, 1361, 1491, 1621, 1750];
const AUX_HIGH_US = 1800;
const AUX_CHANNELS = [5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16];

/** The Mode::Number that each RCn_OPTION selects. */
// prettier-ignore
const AUX_MODES = new Map([
  [4, 6], [16, 3], [17, 15], [18, 9], [33, 17], [37, 18], [42, 21], [52, 1], [55, 4], [56, 5], [57, 23],
  [60, 24], [68, 0], [69, 16], [70, 2], [71, 22], [72, 7], [73, 11], [99, 27], [151, 28],
]);

const SLOTS = ['FLTMODE1', 'FLTMODE2', 'FLTMODE3', 'FLTMODE4', 'FLTMODE5', 'FLTMODE6'];
const NEEDED = ['FLTMODE_CH', ...SLOTS, 'RCMAP_THROTTLE', 'FS_THR_ENABLE', 'FS_THR_VALUE'];
const PARAMETERS = [...NEEDED, ...AUX_CHANNELS.map((channel) => `RC${channel}_OPTION`)];

const isValid = (pulseUs: number) => pulseUs > 800 && pulseUs < 2200;

export const ardupilotRadio: Radio = {
  streamHz: 25,
  debounceS: 0.2,
  actsWithinS: 0.25,
  // The throttle shows it in the same frame.
  lossShowsWithinS: -Infinity,
  lossShowsAtLatestS: -Infinity,
  unreportedLossS: 0,
  isRepaired: false,
  parameters: () => PARAMETERS,
  isBytewise: () => false,

  switchesIn(parameters, pulsesUs) {
    if (NEEDED.some((name) => parameters[name] === undefined)) return undefined;
    const pulseOf = (channel = 0) => pulsesUs[channel - 1] ?? 0;
    const { FLTMODE_CH, RCMAP_THROTTLE, FS_THR_ENABLE, FS_THR_VALUE = 0 } = parameters;
    if (FS_THR_ENABLE && pulseOf(RCMAP_THROTTLE) < FS_THR_VALUE) return undefined;

    const slot = SLOT_EDGES_US.filter((edgeUs) => pulseOf(FLTMODE_CH) >= edgeUs).length;
    const hasSlots = isValid(pulseOf(FLTMODE_CH));
    const slotMode = hasSlots ? parameters[SLOTS[slot] ?? ''] : undefined;
    const switches: ModeSwitch[] = hasSlots ? [{ name: 'mode', position: slot, mode: slotMode }] : [];
    for (const channel of AUX_CHANNELS) {
      const mode = AUX_MODES.get(parameters[`RC${channel}_OPTION`] ?? 0);
      if (mode === undefined || !isValid(pulseOf(channel))) continue;
      const isOn = pulseOf(channel) > AUX_HIGH_US;
      switches.push({ name: `RC${channel}`, position: Number(isOn), mode: isOn ? mode : slotMode });
    }
    return switches.length > 0 ? switches : undefined;
  },
};
