import { parseFrame } from '../../kernel/mavlink/frame.js';
import { requestIn } from '../../kernel/mavlink/request.js';
import type { LoggedFrame } from '../../record/frames.js';

const MAX_KINDS = 40;
const UNCLASSIFIED = { messages: {}, commands: {} };

export interface Refusal {
  link: string;
  /** MAVLink's name for the command or the message. */
  name: string;
  reason: string;
  count: number;
  firstS: number;
}

/** Refused frames, counted by sender, name and reason. */
export class Refusals {
  readonly #kinds = new Map<string, Refusal>();
  /** Counts every frame, listed or not. */
  total = 0;

  get kinds(): Refusal[] {
    return [...this.#kinds.values()];
  }

  add(timeS: number, { link, reason = '', bytes }: LoggedFrame): void {
    this.total++;
    const { name } = requestIn(parseFrame(bytes), UNCLASSIFIED);
    const key = JSON.stringify([link, name, reason]);
    const known = this.#kinds.get(key);
    if (known) known.count++;
    else if (this.#kinds.size < MAX_KINDS)
      this.#kinds.set(key, { link, name, reason, count: 1, firstS: timeS });
  }
}
