// What goes into the state machine, and what comes out.
import type { Config } from '../../schema/config.js';
import type { DecisionKind, Level, Notice } from '../../schema/records.js';
import type { Autopilot, NamedMode } from '../vehicle/autopilot.js';
import type { ModeEvent, ModeTracker } from './mode-tracker.js';
import type { Fallback, Human, State } from './state.js';

export interface Context {
  readonly nowS: number;
  readonly modes: ModeTracker;
  readonly autopilot: Autopilot;
  readonly fallback: Config['fallback'];
}

/** What one cycle knows. */
export interface Facts {
  readonly ready: boolean;
  readonly stopping: boolean;
  readonly level: Level;
  /** Why the level is not `known`. */
  readonly doubt: string;
  /** BAUD's precondition is met. */
  readonly drifting: boolean;
  /** Telemetry is too old to show the mode. */
  readonly blind: boolean;
  readonly attitudeIsLost: boolean;
  readonly positionTrusted: boolean;
  /** The autopilot can be left to keep the vehicle's place and height. */
  readonly mayBrake: boolean;
  /** No attitude of ours would be flown as it is meant. */
  readonly brakesAtOnce: boolean;
  readonly tooLowToHold: boolean;
  /** A hold that began by this time has outlasted its timeout. */
  readonly overdueIfHeldByS: number;
  /** The position has jumped and stayed so, under an agent to whom that matters. */
  readonly isDisplaced: boolean;
  /** How long a latch brakes and waits for a human. */
  readonly waitS: number;
  /** The vehicle follows the last attitude hold. */
  readonly obeys: boolean;
  /** The hold would lean against the wind. */
  readonly leans: boolean;
  /** The autopilot ignores setpoints in its usual hold mode. */
  readonly paused: boolean;
  /** The guard's own. `isBetter`: than a Land that is yet to begin. `isNeeded`: even in place of one under way. `savesDrift`: in place of an agent's. */
  readonly descent: Readonly<
    Record<'isFlyable' | 'isBetter' | 'isNeeded' | 'savesDrift' | 'sinks' | 'isNearGround', boolean>
  >;
  /** Of the autopilot's Land, by the barometer. `needsCatch` is the stricter test for a first catch. */
  readonly fall: Readonly<Record<'isFalling' | 'needsCatch' | 'isCaught', boolean>>;
  readonly agentIsSilent: boolean;
  readonly agentIsOnSticks: boolean;
  /** The agent's last command must be halted at a limit of its contract. */
  readonly atLimit: boolean;
  /** The autopilot's brake mode can't run on this vehicle, so a parked one is kept still by setpoints. */
  readonly lacksBrake: boolean;
}

export type Input =
  | ModeEvent
  | { type: 'cycle'; facts: Facts }
  /** Stands in for a cycle that throws. */
  | { type: 'failed'; mayBrake: boolean }
  | { type: 'stop' | 'land' | 'kill'; operator: string }
  | { type: 'resume' }
  /** An operator's own frame flies the vehicle. A setpoint gets no answer, and so cannot be refused. */
  | { type: 'operator_steers'; by: 'setpoint' | 'sticks' | { command: number; mode: number | undefined } }
  | { type: 'command_refused'; command: number }
  /** An agent's frame has passed. `mode` is the one that it asks for. */
  | { type: 'agent_steers'; isTarget: boolean; mode: number | undefined }
  | { type: 'agent_ends'; ending: 'land' | 'return' }
  /** From flows and contracts: stop the vehicle, or leave it to the flow that is about to fly. */
  | { type: 'park' }
  | { type: 'release' }
  /** What the last run knew of this flight. */
  | {
      type: 'recalled';
      /** Undefined if somebody has touched the vehicle since. */
      holder: Human | 'agent' | undefined;
      agentHasFlown?: boolean;
      resumeMode: number | undefined;
      latched?: { fallback: Fallback; sinceS: number };
      /** It was in a hold for a fault that this run cannot see. */
      lostEvidence?: boolean;
    };

export type Command =
  /** The attitude hold. `sinks` and `level` are for a descent. */
  | { type: 'hold'; sinks?: boolean; level?: boolean }
  /** Zero velocity. It trusts the estimate, so it is never sent in a drift. */
  | { type: 'stop'; why: 'for_silent_agent' | 'at_limit' | 'while_blind' | 'for_operator' }
  | { type: 'kill' };

export interface Decision {
  kind: DecisionKind;
  reason: string;
  command?: Command;
  /** The mode that the vehicle should be in. The tracker says whether it may be asked for now. */
  mode?: NamedMode;
}

/** A cycle that changes the state's name makes no decision, and is run again from the new state. */
export interface Transition {
  state: State;
  notice?: Notice;
  decision?: Decision;
}

export const info = (code: string, message: string): Notice => ({ severity: 'info', code, message });
export const warning = (code: string, message: string): Notice => ({ severity: 'warning', code, message });
export const critical = (code: string, message: string): Notice => ({ severity: 'critical', code, message });

export const inWords = (code: string): string => code.replaceAll('_', ' ');
