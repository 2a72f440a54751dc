// Records on their way to the worker. Cloning a frame's bytes would clone the whole buffer that they are
// a view of, so all the frames of a batch travel in one buffer, which is moved and not copied.
import type { FrameEntry, LogRecord } from '../schema/records.js';

type FrameRecord = Extract<LogRecord, { topic: '/mavlink/frames' }>;
type PackedFrame = Omit<FrameRecord, 'message'> & { entry: Omit<FrameEntry, 'bytes'>; sizeBytes: number };

export interface Batch {
  records: (Exclude<LogRecord, FrameRecord> | PackedFrame)[];
  frameBytes: ArrayBuffer;
}

export function packBatch(records: readonly LogRecord[]): Batch {
  let totalBytes = 0;
  for (const record of records) {
    if (record.topic === '/mavlink/frames') totalBytes += record.message.bytes.length;
  }
  const frames = new Uint8Array(totalBytes);
  let offset = 0;
  const packed = records.map((record) => {
    if (record.topic !== '/mavlink/frames') return record;
    const { bytes, ...entry } = record.message;
    frames.set(bytes, offset);
    offset += bytes.length;
    return { topic: record.topic, timeNs: record.timeNs, entry, sizeBytes: bytes.length };
  });
  return { records: packed, frameBytes: frames.buffer };
}

export function unpackBatch({ records, frameBytes }: Batch): LogRecord[] {
  let offset = 0;
  return records.map((record) => {
    if (record.topic !== '/mavlink/frames') return record;
    const bytes = new Uint8Array(frameBytes, offset, record.sizeBytes);
    offset += record.sizeBytes;
    return { topic: record.topic, timeNs: record.timeNs, message: { ...record.entry, bytes } };
  });
}
