// A telemetry log: each MAVLink frame follows the recorder's time, in big-endian microseconds.
import { candidateAt } from '../../kernel/mavlink/splitter.js';
import type { Emit, RecordParser } from './entry.js';
import { StrayStamps } from './stray-stamps.js';

const STAMP_BYTES = 8;
const STRAY_S = 1;

function checkedEnd(bytes: Uint8Array, start: number): number | undefined {
  const candidate = candidateAt(bytes, start);
  return candidate.kind === 'checked' ? candidate.end : undefined;
}

/** Whether `head` has two good frames with `betweenBytes` between them. */
function hasFramePair(head: Uint8Array, betweenBytes: number): boolean {
  return head.some((_, start) => {
    const end = checkedEnd(head, start);
    return end !== undefined && checkedEnd(head, end + betweenBytes) !== undefined;
  });
}

/** A tlog has no header, and may begin with damage. */
export function isTlog(head: Uint8Array): boolean {
  return checkedEnd(head, STAMP_BYTES) !== undefined || hasFramePair(head, STAMP_BYTES);
}

export function isUnstampedMavlink(head: Uint8Array): boolean {
  return hasFramePair(head, 0);
}

export function tlogParser(emit: Emit): RecordParser {
  const stamps = new StrayStamps(STRAY_S, emit);
  return {
    take(bytes, start, inStep) {
      const frameStart = start + STAMP_BYTES;
      if (frameStart >= bytes.length) return 'incomplete';
      const candidate = candidateAt(bytes, frameStart);
      if (!('end' in candidate)) return candidate.kind === 'noise' ? 'damaged' : 'incomplete';
      // A frame of unknown id has no checksum that we can test.
      if (candidate.kind === 'unchecked' && !inStep) return 'damaged';
      if (candidate.end > bytes.length) return 'incomplete';

      const stampUs = bytes.readUInt32BE(start) * 2 ** 32 + bytes.readUInt32BE(start + 4);
      // A Buffer's own subarray costs several times as much.
      const frame = new Uint8Array(bytes.buffer, bytes.byteOffset + frameStart, candidate.end - frameStart);
      stamps.push({ type: 'frame', stampUs, bytes: frame });
      return candidate.end - start;
    },
    end: () => undefined,
  };
}
