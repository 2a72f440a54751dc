import { decode } from './codec.js';
import { common } from './dialect.js';
import type { Frame } from './frame.js';

/** RC_CHANNELS_OVERRIDE's "leave it as it is". */
export const NO_CHANNEL = 0xffff;
/** MANUAL_CONTROL's. */
export const NO_AXIS = 0x7fff;
/** From this channel on 0 is "leave it" too, since they are extensions. */
export const FIRST_EXTENDED_CHANNEL = 9;

const FIELDS = Array.from({ length: 18 }, (_, index) => `chan${index + 1}Raw` as 'chan1Raw');

/** Each channel of an RC_CHANNELS_OVERRIDE, from 1, that it does not leave as it is. */
export function overridesIn(frame: Frame): { channel: number; pulseUs: number }[] {
  const fields = decode(common.RcChannelsOverride, frame);
  return FIELDS.map((field, index) => ({ channel: index + 1, pulseUs: fields[field] })).filter(
    ({ channel, pulseUs }) => pulseUs !== NO_CHANNEL && (pulseUs !== 0 || channel < FIRST_EXTENDED_CHANNEL),
  );
}
