import { MESSAGES } from './dialect.js';
import {
  CHECKSUM_BYTES,
  checksum,
  HEADER_BYTES,
  messageIdIn,
  SIGNATURE_BYTES,
  SIGNED_FLAG,
  V1_START,
  V2_START,
} from './frame.js';

const NOTHING = new Uint8Array(0);
const SLAB_BYTES = 8192;

type Candidate = { kind: 'checked' | 'unchecked'; end: number } | { kind: 'incomplete' | 'noise' };

/** What, if anything, begins at `start`. The end of an unchecked frame may lie past the end of `bytes`. */
export function candidateAt(bytes: Uint8Array, start: number): Candidate {
  const at = (offset: number) => bytes[start + offset] ?? 0;
  if (at(0) !== V1_START && at(0) !== V2_START) return { kind: 'noise' };
  const version = at(0) === V1_START ? 1 : 2;
  const flags = version === 1 ? 0 : at(2);
  // The reference C parser gives up at an unknown flag and then reads frames out of the payload.
  if ((flags & ~SIGNED_FLAG) !== 0) return { kind: 'noise' };
  if (start + HEADER_BYTES[version] > bytes.length) return { kind: 'incomplete' };

  const payloadEnd = start + HEADER_BYTES[version] + at(1);
  const end = payloadEnd + CHECKSUM_BYTES + (flags === SIGNED_FLAG ? SIGNATURE_BYTES : 0);
  const definition = MESSAGES.get(messageIdIn(bytes, start));
  if (!definition) return { kind: 'unchecked', end };
  if (version === 1 && at(1) > definition.PAYLOAD_LENGTH) return { kind: 'noise' };
  if (end > bytes.length) return { kind: 'incomplete' };

  const sent = (bytes[payloadEnd] ?? 0) | ((bytes[payloadEnd + 1] ?? 0) << 8);
  const intact = sent === checksum(bytes, start, payloadEnd, definition.MAGIC_NUMBER);
  return intact ? { kind: 'checked', end } : { kind: 'noise' };
}

/** The first byte from `from` on at which a frame could begin, or else the end. */
function nextStart(bytes: Uint8Array, from: number): number {
  let index = from;
  while (index < bytes.length && bytes[index] !== V1_START && bytes[index] !== V2_START) index++;
  return index;
}

/**
 * Cuts a byte stream into whole MAVLink frames, however the stream arrives. After noise it resumes
 * one byte on, so no good frame is lost, and it never holds more than two frames' worth of bytes.
 *
 * A frame of unknown id has no checksum that we can test. It counts as a frame only if it begins
 * where a frame ended and no checked frame begins inside it.
 */
export class Splitter {
  readonly counts = { bytes: 0, frames: 0, unknownFrames: 0, garbageBytes: 0 };
  #pending: Uint8Array = NOTHING;
  #atBoundary = true;
  #slab = NOTHING;
  #slabUsed = 0;

  get pendingBytes(): number {
    return this.#pending.length;
  }

  /** Returns the frames that `chunk` completes, each a copy that is never written to again. */
  push(chunk: Uint8Array): Uint8Array[] {
    this.counts.bytes += chunk.length;
    if (this.#pending.length === 0) return this.#split(chunk, false);
    const joined = new Uint8Array(this.#pending.length + chunk.length);
    joined.set(this.#pending);
    joined.set(chunk, this.#pending.length);
    return this.#split(joined, false);
  }

  /** Gives up on an incomplete frame, and returns any frames that waited behind it. */
  flush(): Uint8Array[] {
    const frames = this.#split(this.#pending, true);
    this.#atBoundary = true;
    return frames;
  }

  #split(bytes: Uint8Array, ended: boolean): Uint8Array[] {
    const frames: Uint8Array[] = [];
    let start = 0;
    while (start < bytes.length) {
      const candidate = this.#judge(bytes, start, ended);
      if ('end' in candidate) {
        frames.push(this.#copy(bytes, start, candidate.end));
        this.counts[candidate.kind === 'checked' ? 'frames' : 'unknownFrames']++;
        this.#atBoundary = true;
        start = candidate.end;
      } else if (candidate.kind === 'incomplete' && !ended) {
        break;
      } else {
        const next = nextStart(bytes, start + 1);
        this.counts.garbageBytes += next - start;
        this.#atBoundary = false;
        start = next;
      }
    }
    this.#pending = start === bytes.length ? NOTHING : new Uint8Array(bytes.subarray(start));
    return frames;
  }

  /** Copies share a slab, because a buffer for each frame costs more than all the rest of splitting it. */
  #copy(bytes: Uint8Array, start: number, end: number): Uint8Array {
    if (this.#slabUsed + end - start > this.#slab.length) {
      this.#slab = new Uint8Array(SLAB_BYTES);
      this.#slabUsed = 0;
    }
    const copy = this.#slab.subarray(this.#slabUsed, (this.#slabUsed += end - start));
    copy.set(end - start === bytes.length ? bytes : bytes.subarray(start, end));
    return copy;
  }

  #judge(bytes: Uint8Array, start: number, ended: boolean): Candidate {
    const candidate = candidateAt(bytes, start);
    if (candidate.kind !== 'unchecked') return candidate;
    if (!this.#atBoundary) return { kind: 'noise' };
    for (let inner = start + 1; inner < Math.min(candidate.end, bytes.length); inner++) {
      const { kind } = candidateAt(bytes, inner);
      if (kind === 'checked') return { kind: 'noise' };
      if (kind === 'incomplete' && !ended) return { kind };
    }
    return candidate.end > bytes.length ? { kind: 'incomplete' } : candidate;
  }
}
