import type { Cycle } from '../cycle.js';
import type { Opening } from '../reading/records.js';
import type { Control } from './control.js';
import type { Echoes } from './echoes.js';
import type { Vehicle } from './vehicle.js';

/** What is known at one point of a log. */
export interface Scene {
  config: Opening['config'];
  /**
   * A record is judged by the rules of the guard that made it. Format 2 lacks TRACK-v1, and the rules on blindness, a
   * kill's length, other systems, forced arming, feeds, payloads and slowed streams.
   */
  isFormat2: boolean;
  /** The last cycle, whose decision is in force. Undefined before the first, and after a loss. */
  standing: Cycle | undefined;
  /** No frame or cycle is missing since `standing`, or since the run began. */
  isUnbroken: boolean;
  /** Undefined until its heartbeat has been seen. */
  vehicle: Vehicle | undefined;
  /** The guard speaks under the id of the system that it guards. */
  systemId: number | undefined;
  control: Control;
  echoes: Echoes;
  /** The agent has had the vehicle since it was armed. */
  agentHasFlown: boolean;
  /** The stamp of the last cycle that came after a stall of the guard, or after it had left the vehicle to a human or a landing. */
  wokeNs: number;
}
