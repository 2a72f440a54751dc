import { common } from '../../kernel/mavlink/dialect.js';
import { parseFrame } from '../../kernel/mavlink/frame.js';
import { sampleIn } from '../../kernel/vehicle/telemetry.js';
import type { LoggedOpening } from '../../record/entries.js';
import type { LoggedFrame } from '../../record/frames.js';
import type { Sample } from '../../schema/samples.js';

/** MAV_COMP_ID_AUTOPILOT1. A camera or a gimbal on the same link may report a position too. */
const AUTOPILOT_COMPONENT = 1;

export const POSITION_IDS = [common.LocalPositionNed.MSG_ID, common.Odometry.MSG_ID];

/** What the autopilot says in a recorded frame. Decoding is slow, so only these messages are read. */
export function sampleOf(
  logged: LoggedFrame,
  opening: LoggedOpening | undefined,
  ids: readonly number[],
): Sample | undefined {
  const frame = parseFrame(logged.bytes);
  if (!ids.includes(frame.messageId) || frame.componentId !== AUTOPILOT_COMPONENT) return undefined;
  const role = opening?.links.find(({ id }) => id === logged.link)?.role;
  return role === 'autopilot' ? sampleIn(frame) : undefined;
}
