import type { Autopilot, Fault, Firmware, Setup } from '../firmware/firmware.js';
import type { Peer } from '../mavlink/peer.js';
import type { Agent } from './agent.js';
import type { Checks } from './checks.js';
import type { Guard } from './guard.js';
import type { Tap } from './tap.js';
import type { Timeline } from './timeline.js';
import type { Track } from './track.js';

/** What a scenario works with. It starts on the ground, disarmed, with the guard ready. */
export interface Flight {
  readonly firmware: Firmware;
  readonly guard: Guard;
  readonly agent: Agent;
  /** A ground station on the guard's operator link. */
  readonly operator: Peer;
  readonly tap: Tap;
  readonly track: Track;
  readonly timeline: Timeline;
  readonly check: Checks;
  readonly directory: string;
  /** Each returns the time at which it acted. */
  readonly inject: (fault: Fault) => number;
  readonly mend: (fault: Fault) => number;
}

export interface Scenario {
  readonly name: string;
  /** Without it, the scenario is for both. */
  readonly only?: Autopilot;
  readonly setup?: Setup;
  /** Keys of the guard's config. Without it, the guard runs on flags alone. */
  readonly config?: Readonly<Record<string, unknown>>;
  /** Files that the config names, with their text. */
  readonly files?: Readonly<Record<string, string>>;
  /** Whether the guard serves its API, at `GUARD_URL`. */
  readonly http?: boolean;
  /** It sends setpoints on the side link. Any other scenario fails if the guard reports some. */
  readonly bypassesGuard?: boolean;
  /** The kinds of doubt that `verify` must have of its record. Without it, the record must hold. */
  readonly doubts?: readonly string[];
  readonly fly: (flight: Flight) => Promise<void>;
}
