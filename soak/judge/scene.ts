import type { AutopilotName, SimulatedVehicle } from '../../src/sim/simulated-vehicle.js';
import type { Evidence } from './evidence.js';
import type { Motion } from './wire.js';

/** `agent` has a contract, and `unbound` has none. The guard also flies what agents propose. */
export type Sender = 'guard' | 'agent' | 'unbound' | 'operator';

/** A mode was set, even if it was the one in force. */
export interface Choice {
  by: Sender | 'pilot' | 'failsafe' | 'autopilot';
  mode: string;
  changes: boolean;
  atS: number;
  /** When the frame that asked for it left the guard, if one did. */
  sentS: number;
}

/** What every judge may look at. */
export interface Scene {
  autopilot: AutopilotName;
  vehicle: SimulatedVehicle;
  evidence: Evidence;
  count(what: string): void;
}

/** One rule of a flight. It throws a `Failure` when it is broken. */
export interface Judge {
  /** Left the guard for the autopilot. */
  sent?(from: Sender, motion: Motion): void;
  delivered?(from: Sender, motion: Motion): void;
  chosen?(choice: Choice): void;
  /** The guard has just been given news of this. */
  heard?(news: 'mode' | 'switch'): void;
  /** The guard has told an operator that it took up this order. */
  ordered?(command: string): void;
  guardEnded?(): void;
  /** Ten times a second. */
  watch?(): void;
}

export const isMachine = (by: Choice['by']): boolean => by === 'guard' || by === 'agent' || by === 'unbound';
