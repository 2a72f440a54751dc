// Frames are stored in groups. MCAP's index takes 16 uncompressed bytes a message, which for one frame a
// message would be a quarter of the record.
import { z } from 'zod';
import { TOPIC_SCHEMAS } from '../schema/records.js';
import type { FrameEntry } from '../schema/records.js';
import { FRAMES_TOPIC } from './format.js';
import type { LogMessage } from './message.js';

/** In hex digits: a signed MAVLink 2 frame with a full payload. */
const LONGEST_FRAME = 2 * 280;

export const frameGroupSchema = z.object({
  frames: z
    .array(
      z.object({
        after_ns: z.int().nonnegative().describe("Since the frame before it, or else the message's time"),
        ...TOPIC_SCHEMAS[FRAMES_TOPIC].shape,
      }),
    )
    .describe('Frames with no other record between them, in order'),
});
export type FrameGroup = z.infer<typeof frameGroupSchema>;

const compiledGroupSchema = z.compile(frameGroupSchema);

export type LoggedFrame = FrameEntry & { timeNs: number };

/** The frames of a message on `FRAMES_TOPIC`, or undefined if it is malformed. */
export function framesIn(message: Pick<LogMessage, 'timeNs' | 'data'>): LoggedFrame[] | undefined {
  let group;
  try {
    group = compiledGroupSchema.parse(JSON.parse(message.data.toString()));
  } catch {
    return undefined;
  }
  const frames: LoggedFrame[] = [];
  let timeNs = Number(message.timeNs);
  for (const { after_ns: afterNs, link, to, verdict, reason, dfid, hex } of group.frames) {
    if (hex.length === 0 || hex.length > LONGEST_FRAME) return undefined;
    const bytes = Buffer.from(hex, 'hex');
    if (2 * bytes.length !== hex.length) return undefined;
    timeNs += afterNs;
    frames.push({ timeNs, link, to, verdict, reason, dfid, bytes });
  }
  return frames;
}
