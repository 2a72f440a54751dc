// Records on their way to the recorder's process. Most are frames, and cloning an object for each took more of the
// kernel's thread than judging it. So frames travel as numbers and bytes, in one buffer.
import type { FrameEntry, LogRecord } from '../schema/records.js';

/** Frames that share all of this share one copy. */
type Passage = Omit<FrameEntry, 'bytes'>;

/** Older passages are not searched, so that a batch of frames that all differ takes no longer for each. */
const RECENT_PASSAGES = 8;
/** Before each frame: its time as a float64, and its size as a uint16. */
const HEAD_BYTES = 10;

export interface Batch {
  /** A number stands for the next frame, and is its place in `passages`. */
  records: (LogRecord | number)[];
  passages: Passage[];
  frameBytes: ArrayBuffer;
}

function placeOf(frame: FrameEntry, passages: Passage[]): number {
  const { link, to, verdict, reason, dfid } = frame;
  for (let place = passages.length - 1; place >= 0 && place >= passages.length - RECENT_PASSAGES; place--) {
    const each = passages[place] as Passage;
    if (each.link !== link || each.verdict !== verdict || each.reason !== reason || each.dfid !== dfid)
      continue;
    if (each.to.length === to.length && each.to.every((id, index) => id === to[index])) return place;
  }
  return passages.push({ link, to, verdict, reason, dfid } satisfies Record<keyof Passage, unknown>) - 1;
}

export function packBatch(records: readonly LogRecord[]): Batch {
  let totalBytes = 0;
  for (const { topic, message } of records) {
    if (topic === '/mavlink/frames') totalBytes += HEAD_BYTES + message.bytes.length;
  }
  const frameBytes = new ArrayBuffer(totalBytes);
  const [bytes, view] = [new Uint8Array(frameBytes), new DataView(frameBytes)];
  const passages: Passage[] = [];
  let offset = 0;
  const packed = records.map((record) => {
    if (record.topic !== '/mavlink/frames') return record;
    const frame = record.message.bytes;
    view.setFloat64(offset, record.timeNs);
    view.setUint16(offset + 8, frame.length);
    bytes.set(frame, offset + HEAD_BYTES);
    offset += HEAD_BYTES + frame.length;
    return placeOf(record.message, passages);
  });
  return { records: packed, passages, frameBytes };
}

export function unpackBatch({ records, passages, frameBytes }: Batch): LogRecord[] {
  const view = new DataView(frameBytes);
  let offset = 0;
  return records.map((record) => {
    if (typeof record !== 'number') return record;
    const { link, to, verdict, reason, dfid } = passages[record] as Passage;
    const timeNs = view.getFloat64(offset);
    const bytes = new Uint8Array(frameBytes, offset + HEAD_BYTES, view.getUint16(offset + 8));
    offset += HEAD_BYTES + bytes.length;
    return { topic: '/mavlink/frames', timeNs, message: { link, to, verdict, reason, dfid, bytes } };
  });
}
