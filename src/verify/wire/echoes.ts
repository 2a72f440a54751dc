// The guard's TIMESYNC probes and their echoes, which bound how late the link to the autopilot can be.
import { decode } from '../../kernel/mavlink/codec.js';
import { common } from '../../kernel/mavlink/dialect.js';
import type { Frame } from '../../kernel/mavlink/frame.js';

/** A minute of them. */
const MAX_UNANSWERED = 300;

export class Echoes {
  /** All that was sent before this has reached the autopilot, or is lost. Undefined until a probe is sent. */
  deliveredNs: number | undefined;
  /** When each probe was sent, by its `ts1`. */
  readonly #sentNs = new Map<bigint, number>();

  /** Without the earlier frames, the link may be as late as it likes. */
  constructor(isFromStart: boolean) {
    this.deliveredNs = isFromStart ? undefined : -Infinity;
  }

  /** Neither direction is later than this. */
  maxLagNs(nowNs: number): number {
    return nowNs - (this.deliveredNs ?? nowNs);
  }

  noteProbe(frame: Frame, timeNs: number): void {
    this.deliveredNs ??= timeNs;
    if (this.#sentNs.size >= MAX_UNANSWERED) this.#sentNs.clear();
    this.#sentNs.set(decode(common.TimeSync, frame).ts1, timeNs);
  }

  noteEcho(frame: Frame): void {
    const { tc1, ts1 } = decode(common.TimeSync, frame);
    const sentNs = tc1 === 0n ? undefined : this.#sentNs.get(ts1);
    if (sentNs === undefined) return;
    this.deliveredNs = sentNs;
    for (const [probe, atNs] of this.#sentNs) if (atNs <= sentNs) this.#sentNs.delete(probe);
  }
}
