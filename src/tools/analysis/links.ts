// A ground station may hear one vehicle over a radio that loses frames, or over two links of which one is late.
import { common, standard } from '../../kernel/mavlink/dialect.js';
import type { Frame } from '../../kernel/mavlink/frame.js';

/** Their payload begins with the autopilot's clock, in milliseconds. */
const STAMPED = new Set(
  [common.Attitude, common.LocalPositionNed, standard.GlobalPositionInt, common.ScaledPressure].map(
    ({ MSG_ID }) => MSG_ID,
  ),
);
/** A clock that is further back than this has restarted. */
const MAX_LATENESS_S = 30;
/** A link that has not been heard for this long is gone, and no autopilot restarts sooner. */
const HEARD_WITHIN_S = 1.5;

interface Link {
  sequence: number;
  heardS: number;
}

const ahead = (link: Link, { sequence }: Frame) => (sequence - link.sequence) & 0xff || 0x100;

/** Tells the frames of a late link by their stamps, and those that have none by the sequence numbers that they follow. */
export class Links {
  /** The most by which a frame was late. */
  latenessS = 0;
  /** How many frames the prompt link lost before the last one. */
  lost = 0;
  readonly #newestS = new Map<number, number>();
  #prompt: Link | undefined;
  #late: Link | undefined;

  isLate(frame: Frame, stampUs: number): boolean {
    const nowS = stampUs / 1e6;
    const heard = (link: Link | undefined) =>
      link && Math.abs(nowS - link.heardS) <= HEARD_WITHIN_S ? link : undefined;
    const [prompt, late] = [heard(this.#prompt), heard(this.#late)];
    if (!prompt && !late) this.#newestS.clear();
    const followsLate = late !== undefined && (!prompt || ahead(late, frame) < ahead(prompt, frame));
    const isLate = STAMPED.has(frame.messageId) ? this.#isOld(frame) : followsLate;
    const link = { sequence: frame.sequence, heardS: nowS };
    if (isLate) {
      this.#late = link;
    } else {
      this.lost = this.#prompt ? (ahead(this.#prompt, frame) - 1) % 0xff : 0;
      this.#prompt = link;
    }
    return isLate;
  }

  #isOld({ messageId, payload: [a = 0, b = 0, c = 0, d = 0] }: Frame): boolean {
    const bootS = (a + b * 2 ** 8 + c * 2 ** 16 + d * 2 ** 24) / 1e3;
    const behindS = (this.#newestS.get(messageId) ?? bootS) - bootS;
    if (behindS > 0 && behindS <= MAX_LATENESS_S) {
      this.latenessS = Math.max(this.latenessS, behindS);
      return true;
    }
    if (behindS > 0) this.#newestS.clear();
    this.#newestS.set(messageId, bootS);
    return false;
  }
}
