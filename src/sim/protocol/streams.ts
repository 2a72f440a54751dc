import type { Message, MessageKind } from './codec.js';
import type { Port } from './port.js';

export interface Stream {
  kind: MessageKind;
  /** 0: sent only when asked for. */
  defaultHz: number;
  /** Undefined while there is nothing to say. A stream that is due then goes as soon as there is. */
  compose: () => Message | undefined;
}

interface ScheduledStream extends Stream {
  intervalS: number;
  dueS: number;
}

/** Absorbs the rounding of summed intervals, which would make a message one step late. */
const SLACK_S = 1e-6;

/** The messages that an autopilot can send, and how often it sends each. */
export class Streams {
  readonly #port: Port;
  readonly #streams = new Map<number, ScheduledStream>();
  #timeS = 0;

  constructor(port: Port, streams: readonly Stream[]) {
    this.#port = port;
    for (const stream of streams) {
      this.#streams.set(stream.kind.MSG_ID, { ...stream, intervalS: 1 / stream.defaultHz, dueS: 0 });
    }
  }

  /** Infinity for a stream that is off, undefined for a message that this autopilot lacks. */
  intervalS(messageId: number): number | undefined {
    return this.#streams.get(messageId)?.intervalS;
  }

  /** False for a message that this autopilot lacks. */
  setInterval(messageId: number, intervalS: number | 'default'): boolean {
    const stream = this.#streams.get(messageId);
    if (!stream) return false;
    stream.intervalS = intervalS === 'default' ? 1 / stream.defaultHz : intervalS;
    stream.dueS = Math.min(stream.dueS, this.#timeS + stream.intervalS);
    return true;
  }

  /** False if there was nothing to send. */
  sendNow(messageId: number): boolean {
    const message = this.#streams.get(messageId)?.compose();
    if (message) this.#port.send(message);
    return message !== undefined;
  }

  sendDue(timeS: number): void {
    this.#timeS = timeS;
    for (const stream of this.#streams.values()) {
      if (stream.intervalS === Infinity || timeS + SLACK_S < stream.dueS) continue;
      if (!this.sendNow(stream.kind.MSG_ID)) continue;
      const nextS = stream.dueS + stream.intervalS;
      stream.dueS = nextS > timeS ? nextS : timeS + stream.intervalS;
    }
  }
}
