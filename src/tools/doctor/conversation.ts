import type { Link, openLink } from '../../runtime/links/link.js';
import { encode, type Fields, type Message } from '../../kernel/mavlink/codec.js';
import { common, MESSAGES } from '../../kernel/mavlink/dialect.js';
import { type Frame, parseFrame } from '../../kernel/mavlink/frame.js';
import { SigningClock } from '../../runtime/signing/clock.js';
import { sign, stampOf } from '../../runtime/signing/signature.js';
import { identify, type Identity } from '../../kernel/vehicle/identity.js';

/** MAV_COMP_ID_USER75: not the guard's, which may be running behind the same router. */
const COMPONENT_ID = 99;
const POLL_S = 0.05;
const ROUNDS = 4;
const ROUND_S = 0.4;
/** ArduPilot queues 20 parameter requests, and 57600 baud carries an answer in 10 ms. */
const REQUEST_GAP_S = 0.015;

export interface ConversationOptions {
  open: typeof openLink;
  /** Undefined: the first vehicle heard. */
  systemId: number | undefined;
  secret: Uint8Array | undefined;
}

export const nowS = () => performance.now() / 1000;
export const sleep = (durationS: number) => new Promise((resolve) => setTimeout(resolve, durationS * 1000));

/** Waits for a condition, and tells whether it came in time. */
export async function until(timeoutS: number, isMet: () => boolean): Promise<boolean> {
  const deadlineS = nowS() + timeoutS;
  while (!isMet() && nowS() < deadlineS) await sleep(POLL_S);
  return isMet();
}

/** Asks about each item until it is answered or has had its tries. Returns the unanswered. */
export async function askEach<T>(
  items: readonly T[],
  ask: (item: T) => void,
  isAnswered: (item: T) => boolean,
): Promise<T[]> {
  const unanswered = () => items.filter((item) => !isAnswered(item));
  for (let round = 0; round < ROUNDS; round++) {
    for (const item of unanswered()) {
      ask(item);
      await sleep(REQUEST_GAP_S);
    }
    await until(ROUND_S, () => items.every(isAnswered));
  }
  return unanswered();
}

/**
 * The doctor's end of the autopilot's link. It never sends a heartbeat: an autopilot that has heard one may
 * start a failsafe when it stops.
 */
export class Conversation {
  vehicle: Identity | undefined;
  /** The vehicle's latest. */
  heartbeat: Frame | undefined;
  /** Frames whose checksum held. Noise often looks like a frame of an unknown id. */
  checkedFrames = 0;
  /** The system ids of vehicles other than the one wanted. */
  readonly otherSystems = new Set<number>();
  /** Why the link is down, while it is. */
  outage: string | undefined;

  readonly #options: ConversationOptions;
  readonly #clock = new SigningClock();
  readonly #listeners = new Set<(frame: Frame) => void>();
  #link: Link | undefined;
  #sequence = 0;

  private constructor(options: ConversationOptions) {
    this.#options = options;
  }

  /** @throws UsageError, as `openLink` does. */
  static async open(url: string, options: ConversationOptions): Promise<Conversation> {
    const conversation = new Conversation(options);
    conversation.#link = await options.open(url, {
      exclusive: true,
      onFrame: (bytes) => conversation.#hear(parseFrame(bytes)),
      onStatus({ code, message }) {
        if (code === 'down') conversation.outage = message;
        if (code === 'connected') conversation.outage = undefined;
      },
    });
    return conversation;
  }

  get receivedBytes(): number {
    return this.#link?.counts.bytes ?? 0;
  }

  /** Hears the vehicle's own frames. Returns the function that stops listening. */
  listen(listener: (frame: Frame) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Addressed to the vehicle, once there is one. Always MAVLink 2, which makes an autopilot switch to it. */
  send<T>(message: Message<T>, fields: Partial<Fields<T>>): void {
    const { systemId, componentId } = this.vehicle ?? { systemId: 0, componentId: 0 };
    const bytes = encode(
      message,
      { targetSystem: systemId, targetComponent: componentId, ...fields },
      { version: 2, sequence: this.#sequence++ & 0xff, systemId: systemId || 1, componentId: COMPONENT_ID },
    );
    const { secret } = this.#options;
    this.#link?.send(secret ? sign(secret, bytes, { linkId: 0, timestamp: this.#clock.take() }) : bytes);
  }

  command(command: number, _param1: number, _param2 = 0): void {
    this.send(common.CommandLong, { command, _param1, _param2 });
  }

  async close(): Promise<void> {
    await this.#link?.close();
  }

  #hear(frame: Frame): void {
    if (MESSAGES.has(frame.messageId)) this.checkedFrames++;
    const { secret, systemId: wanted } = this.#options;
    const identity = identify(frame);
    if (identity && identity.systemId === (wanted ?? identity.systemId)) this.vehicle ??= identity;
    else if (identity) this.otherSystems.add(identity.systemId);
    if (frame.systemId !== this.vehicle?.systemId || frame.componentId !== this.vehicle.componentId) return;

    if (identity) this.heartbeat = frame;
    const stamp = secret && stampOf(secret, frame);
    if (stamp) this.#clock.learn(stamp.timestamp);
    for (const listener of this.#listeners) listener(frame);
  }
}
