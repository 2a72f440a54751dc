// The seam between a link and its sockets or serial port. A transport moves bytes and knows no MAVLink.
import type { LinkRole } from '../../schema/events.js';
import type { Address } from './address.js';

/** Who made a frame. On a slow line that decides how long it waits. */
export type Origin = LinkRole | 'guard';

/** What the system has taken from a connection, and not yet delivered. */
export interface SystemBuffer {
  /** Whether it takes no more. */
  isFull(): boolean;
  /** None of it is ever sent. That may end the connection. */
  discard(): void;
}

/** The way to one far end. */
export interface Connection {
  /** For people: an address and port, or a device. */
  name: string;
  /** Only for a sender to a UDP listener, which may have gone without a word: its IP address. */
  datagramHost?: string;
  /** Never blocks. The frame goes out whole, or is dropped whole and reported to `dropped`. */
  write(frame: Uint8Array, origin: Origin): void;
  /** Only for a stream. A datagram that can't be delivered is lost. */
  buffer?: SystemBuffer;
  close(): void;
}

/** Where a transport puts what happens on one connection. */
export interface Inlet {
  receive(chunk: Uint8Array): void;
  end(cause: string): void;
}

/** What a transport tells its link. */
export interface TransportEvents {
  /** Undefined when the link has no room: the transport then drops the connection. */
  connected(connection: Connection): Inlet | undefined;
  /** An attempt to connect failed, and another will follow. */
  unreachable(cause: string): void;
  /** Input was thrown away unread, so that a flood cannot keep the other links from being heard. */
  flooded(name: string): void;
  /** One outgoing frame was lost. */
  dropped(cause: string): void;
}

export interface Transport {
  /** Where it listens, if it does. */
  address?: Address;
  close(): Promise<void>;
}

/** Soon enough to catch an autopilot as it boots, and seldom enough to cost nothing. */
export const RECONNECT_DELAY_MS = 250;
