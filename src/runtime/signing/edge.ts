import type { FrameClass } from '../../kernel/mavlink/class-table.js';
import { common } from '../../kernel/mavlink/dialect.js';
import { type Frame, parseFrame } from '../../kernel/mavlink/frame.js';
import { requestIn } from '../../kernel/mavlink/request.js';
import type { LinkName } from '../../schema/events.js';
import { identify } from '../../kernel/vehicle/identity.js';
import { SigningClock } from './clock.js';
import { sign, stampOf } from './signature.js';
import { type Freshness, StreamTable } from './stream-table.js';

/** Why a frame is not known to come, just now, from a holder of the key. */
export type Doubt = 'unsigned' | 'bad_signature' | Exclude<Freshness, 'fresh'>;

/** The guard only relays these. Any other frame can make it send one of its own, such as Land or a kill. */
const ONLY_RELAYED: ReadonlySet<FrameClass> = new Set(['read', 'feed', 'payload']);

export interface SigningEdgeOptions {
  secret: Uint8Array;
  links: readonly LinkName[];
  /** The ids of the links on which every frame must be signed. */
  verify: readonly string[];
  /** The same after a restart, because ArduPilot remembers only 16 streams. */
  linkId: number;
  onDropped: (link: string, doubt: Doubt) => void;
  clock?: SigningClock;
}

/**
 * Stands between the links and the kernel, which never sees the key. It signs the guard's own frames, and
 * decides which others the kernel hears. It never changes a frame that the guard relays.
 */
export class SigningEdge {
  readonly #options: SigningEdgeOptions;
  readonly #clock: SigningClock;
  readonly #autopilotLink: string | undefined;
  /** Apart, since the autopilot may forward a frame that a ground station also sends to us. */
  readonly #autopilotStreams = new StreamTable();
  /** Shared, so that an agent's frame can't be replayed as an operator's. */
  readonly #clientStreams = new StreamTable();
  /** The links on which a key holder spoke last. */
  readonly #trusted = new Set<string>();
  #autopilotSigns = false;

  constructor(options: SigningEdgeOptions) {
    this.#options = options;
    this.#clock = options.clock ?? new SigningClock();
    this.#autopilotLink = options.links.find(({ role }) => role === 'autopilot')?.id;
  }

  /** Whether the kernel may hear this frame. */
  admits(link: string, bytes: Uint8Array): boolean {
    const frame = parseFrame(bytes);
    const doubt = this.#authenticate(link, frame);
    if (!doubt) {
      this.#trusted.add(link);
    } else if (this.#mustBeSigned(link, frame)) {
      this.#options.onDropped(link, doubt);
      return false;
    } else {
      this.#trusted.delete(link);
    }
    return true;
  }

  /** The bytes for the wire. `own` comes from the kernel, never from the ids in the frame. */
  outgoing(link: string, bytes: Uint8Array, own: boolean): Uint8Array {
    if (!own || !(link === this.#autopilotLink || this.#trusted.has(link))) return bytes;
    const { secret, linkId } = this.#options;
    const stamp = { linkId, timestamp: this.#clock.take() };
    // Whoever hears it can then not play it back to us.
    this.#clientStreams.judge(parseFrame(bytes), stamp, this.#clock.now);
    return sign(secret, bytes, stamp);
  }

  #authenticate(link: string, frame: Frame): Doubt | undefined {
    const stamp = stampOf(this.#options.secret, frame);
    if (!stamp) return frame.signed ? 'bad_signature' : 'unsigned';
    const fromAutopilot = link === this.#autopilotLink;
    const streams = fromAutopilot ? this.#autopilotStreams : this.#clientStreams;
    const freshness = streams.judge(frame, stamp, this.#clock.now);
    if (freshness === 'fresh') this.#clock.learn(stamp.timestamp);

    // The kernel finds the vehicle by this same heartbeat, so it has yet to act for anyone.
    if (fromAutopilot && !this.#autopilotSigns && identify(frame)) {
      this.#autopilotSigns = true;
      // Until now a recording of an earlier flight could not be told from a live sender.
      this.#clientStreams.forgetOld(this.#clock.now);
    }
    return freshness === 'fresh' ? undefined : freshness;
  }

  #mustBeSigned(link: string, frame: Frame): boolean {
    // A telemetry radio adds these itself, and has no key.
    if (frame.messageId === common.RadioStatus.MSG_ID) return false;
    if (this.#options.verify.includes(link)) return true;
    // Such an autopilot would ignore the stranger, but obey what the guard signed on the stranger's word.
    const lendsSignature = this.#autopilotSigns && link !== this.#autopilotLink;
    return lendsSignature && !ONLY_RELAYED.has(requestIn(frame).class);
  }
}
