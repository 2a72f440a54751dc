import { decode } from '../kernel/mavlink/codec.js';
import { common } from '../kernel/mavlink/dialect.js';
import { messageIdIn, parseFrame } from '../kernel/mavlink/frame.js';
import { blankSecrets } from '../kernel/mavlink/secrets.js';
import type { FrameEntry } from '../schema/records.js';

/** The guard reads under a hundred. The rest is for a link with several vehicles on it. */
const MAX_FRAMES = 500;

/** The autopilot's latest word on each parameter that the guard has read. It reads them once in a run. */
export class KnownParameters {
  readonly #autopilotLinks: readonly string[];
  readonly #asked = new Set<string>();
  /** As hex, by sender and name. */
  readonly #frames = new Map<string, string>();

  constructor(autopilotLinks: readonly string[]) {
    this.#autopilotLinks = autopilotLinks;
  }

  get frames(): string[] {
    return [...this.#frames.values()];
  }

  take({ link, bytes }: FrameEntry): void {
    const messageId = messageIdIn(bytes);
    if (messageId === common.ParamRequestRead.MSG_ID && link === 'guard')
      this.#asked.add(decode(common.ParamRequestRead, parseFrame(bytes)).paramId);
    if (messageId !== common.ParamValue.MSG_ID || !this.#autopilotLinks.includes(link)) return;
    const frame = parseFrame(bytes);
    const { paramId } = decode(common.ParamValue, frame);
    const key = `${frame.systemId} ${frame.componentId} ${paramId}`;
    if (this.#asked.has(paramId) && (this.#frames.size < MAX_FRAMES || this.#frames.has(key)))
      this.#frames.set(key, Buffer.from(blankSecrets(bytes)).toString('hex'));
  }

  /** Any of them may have changed among the records that were dropped. */
  noteLoss(): void {
    this.#frames.clear();
  }
}
