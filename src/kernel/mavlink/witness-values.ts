// Values that MAVLink and the autopilots' own logs give alike.
import type { Sample } from '../../schema/samples.js';

/** Of 255. */
const LEAST_FLOW_QUALITY = 50;

/** From rates about the body's x and y axes, less the body's own. */
export function flowOf(aboutXRadps: number, aboutYRadps: number, quality: number): Sample | undefined {
  return quality >= LEAST_FLOW_QUALITY
    ? { type: 'flow', forwardRadps: aboutYRadps, rightRadps: -aboutXRadps }
    : undefined;
}

/** MAVLink and PX4 both count 0 for unknown, 1 for none, 2 for some and 3 for critical. Some jamming is everyday. */
export const interferenceOf = (jamming: number, spoofing: number): Sample => ({
  type: 'interference',
  isJammed: jamming >= 3,
  isSpoofed: spoofing >= 2,
});
