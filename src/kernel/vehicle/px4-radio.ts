// How PX4 reads its mode switches: rc_update.cpp and ManualControl.cpp.
import { clamp } from '../../geometry/vector.js';
import type { ModeSwitch, Parameters, Radio } from './autopilot.js';
import { MODE } from './px4-modes.js';

/** By the value of COM_FLTMODEn. */
// prettier-ignore
const SLOT_MODES = [
  MODE.Manual, MODE.Altitude, MODE.Position, MODE.Mission, MODE.Hold, MODE.Return, MODE.Acro, MODE.Offboard,
  MODE.Stabilized, MODE['Position Slow'], MODE.Takeoff, MODE.Land, MODE.Follow, MODE['Precision Land'],
  undefined, undefined, MODE['Altitude Cruise'],
];
const SLOTS = [1, 2, 3, 4, 5, 6].map((slot) => `COM_FLTMODE${slot}`);
const ON_OFF = [
  { name: 'RETURN', mode: MODE.Return },
  { name: 'LOITER', mode: MODE.Hold },
  { name: 'OFFB', mode: MODE.Offboard },
];
const MAPS = ['RC_MAP_FLTMODE', ...ON_OFF.map(({ name }) => `RC_MAP_${name}_SW`)];
const LEAST_CHANNELS = 4;

const calibrationOf = (channel = 0) =>
  channel > 0 ? ['MIN', 'TRIM', 'MAX', 'REV'].map((part) => `RC${channel}_${part}`) : [];

/** From -1 to 1. NaN if the function has no channel, or its calibration has not been read. */
function valueOf(parameters: Parameters, map: string, pulsesUs: readonly number[]): number {
  const channel = parameters[map] ?? 0;
  const [minUs = NaN, trimUs = NaN, maxUs = NaN, reversed = NaN] = calibrationOf(channel).map(
    (name) => parameters[name],
  );
  const offsetUs = (pulsesUs[channel - 1] ?? NaN) - trimUs;
  const value = offsetUs === 0 ? 0 : offsetUs / (offsetUs < 0 ? trimUs - minUs : maxUs - trimUs);
  return Number.isNaN(minUs + maxUs) ? NaN : clamp(value, -1, 1) * Math.sign(reversed);
}

export const px4Radio: Radio = {
  streamHz: 20,
  // Two equal frames, and then the commander's loop.
  debounceS: 0.02,
  actsWithinS: 0.1,
  // A receiver in failsafe goes on sending channels. SYS_STATUS shows it after COM_RC_LOSS_T (0.5 s),
  // which ManualControl tests every 0.2 s and the commander reads every 0.1 s.
  lossShowsWithinS: 0.7,
  lossShowsAtLatestS: 2.7,
  unreportedLossS: 0.5,
  isRepaired: true,
  parameters: (known) => [
    ...MAPS,
    ...SLOTS,
    ...MAPS.flatMap((map) => calibrationOf(known[map])),
    ...ON_OFF.flatMap(({ name }) => (known[`RC_MAP_${name}_SW`] ? `RC_${name}_TH` : [])),
  ],
  isBytewise: (name) => MAPS.includes(name) || SLOTS.includes(name),

  switchesIn(parameters, pulsesUs) {
    if (pulsesUs.length < LEAST_CHANNELS || SLOTS.some((name) => parameters[name] === undefined))
      return undefined;
    const value = valueOf(parameters, 'RC_MAP_FLTMODE', pulsesUs);
    const slot = Math.min(5, Math.floor(((value + 1.05) * 6 + 1 / 6) / 2.1 + 1 / 6));
    const slotMode = SLOT_MODES[parameters[SLOTS[slot] ?? ''] ?? -1];
    const switches: ModeSwitch[] = slot >= 0 ? [{ name: 'mode', position: slot, mode: slotMode }] : [];
    for (const { name, mode } of ON_OFF) {
      const threshold = parameters[`RC_${name}_TH`] ?? NaN;
      const share = (valueOf(parameters, `RC_MAP_${name}_SW`, pulsesUs) + 1) / 2;
      if (Number.isNaN(share + threshold)) continue;
      const isOn = (threshold < 0 ? -share : share) > threshold;
      switches.push({ name, position: Number(isOn), mode: isOn ? mode : slotMode });
    }
    return switches.length > 0 ? switches : undefined;
  },
};
