// What somebody waits to hear the outcome of.
import type { OrderResult } from '../../schema/action.js';

/** Where the acknowledgement of a command goes, and whom its sender expects it from. */
export interface ReplyAddress {
  link: string;
  command: number;
  targetSystem: number;
  targetComponent: number;
  fromComponent: number;
}

export interface TrackedOrder {
  result: OrderResult;
  givenS: number;
  /** The autopilot has said no to the command that carries it. */
  wasRefused: boolean;
  /** If it came over MAVLink. */
  reply: ReplyAddress | undefined;
}

/** An agent's Land or Return that the guard asks for in its place. */
export interface PendingEnding {
  ending: 'land' | 'return';
  reply: ReplyAddress;
}
