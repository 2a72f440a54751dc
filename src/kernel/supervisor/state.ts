// Who has the vehicle, and what the guard is doing about it. docs/development.md draws these states.

export type Human = 'pilot' | 'operator' | 'failsafe';
export type Fallback = 'brake' | 'return' | 'land';

export const LATCH_CAUSES = [
  'too_low_to_hold',
  'guard_stopping',
  'failsafe_in_setpoint_mode',
  'mode_unknown',
  'attitude_stale',
  'hold_had_no_effect',
  'brake_refused',
  'third_hold_in_a_minute',
  'fault_persists',
  'position_stays_wrong',
  'restarted_in_hold',
  'state_unreadable',
  'switch_refused',
  'operator_stop',
  'operator_land',
  'internal_error',
  'kill_interrupted',
  'killed',
] as const;
export type LatchCause = (typeof LATCH_CAUSES)[number];

/** Bars every agent until a human ends it. */
export interface Latch {
  readonly cause: LatchCause;
  readonly sinceS: number;
}

/** From the cycle in which the guard takes the vehicle until the agent flies it again. */
export interface Hold {
  readonly cause: string;
  readonly sinceS: number;
  /** When this hold and the other recent ones began. */
  readonly startsS: readonly number[];
  readonly resumeMode: number;
  /** Which of the autopilot's hold modes is in use. */
  readonly modeIndex: number;
  /** When the vehicle was last seen to obey. */
  readonly obeyedS: number;
  readonly blindSinceS: number | undefined;
  /** It gets one try in a hold, so that modes cannot flap. */
  readonly triedBrake: boolean;
}

/** A takeover that may yet prove to be none: a command that is refused, or a mode that ended by itself. */
export interface Trial {
  readonly previous: State;
  readonly atS: number;
  readonly by: 'sticks' | 'mode_change' | { readonly command: number; readonly mode: number | undefined };
}

/** The autopilot's Land has been chosen, has been caught falling, or is left alone from now on. */
type LandStage = 'asked' | 'caught' | 'final';

export type State = Readonly<
  | { name: 'disarmed'; latch?: Latch }
  | { name: 'human_flies'; human: Human; latch?: Latch; trial?: Trial; land?: LandStage }
  | { name: 'agent_flies'; holdsS: readonly number[] }
  | { name: 'holding'; hold: Hold }
  | { name: 'braking'; hold: Hold }
  /** The agent's Land or Return in a hold, which the guard asks for in its place, or flies while it `mayDescend`. */
  | { name: 'ending'; hold: Hold; ending: 'land' | 'return'; mayDescend?: boolean }
  | { name: 'recovering'; hold: Hold; sinceS: number; agentSpoke: boolean }
  /** Braked, until the agent's next target. */
  | { name: 'parked'; hold: Hold }
  | { name: 'latched'; hold: Hold; latch: Latch; fallback: Fallback; land?: LandStage }
  /** `sankS`: when it was last seen to sink. `isFromLand`: the Land that it takes over still shows. */
  | { name: 'descending'; hold: Hold; latch: Latch; sankS: number; isFromLand: boolean }
  | { name: 'catching'; hold: Hold; latch: Latch }
  /** `wasLanding`: if the Kill does not act, the landing that it broke off goes on. */
  | { name: 'killing'; latch: Latch; human?: Human; wasLanding: boolean }
>;

export type Named<Name extends State['name']> = Extract<State, { name: Name }>;

/** Armed, and neither a human's nor being killed. */
export type Guarded = Exclude<State, Named<'disarmed' | 'human_flies' | 'killing'>>;

export function isGuarded(state: State): state is Guarded {
  return state.name === 'agent_flies' || 'hold' in state;
}

export const latchOf = (state: State): Latch | undefined => ('latch' in state ? state.latch : undefined);

/** The Land or Return that the guard flies or asks for, and will not withdraw. */
export function endingIn(state: State): 'land' | 'return' | undefined {
  if (state.name === 'descending' || state.name === 'catching') return 'land';
  if (state.name === 'ending') return state.ending;
  return state.name === 'latched' && state.fallback !== 'brake' ? state.fallback : undefined;
}

/** Only Resume ends such a latch. */
export const isKill = (latch: Latch | undefined): boolean =>
  latch?.cause === 'killed' || latch?.cause === 'kill_interrupted';

/** A human wants the vehicle still. It waits for them, and no agent lands it or sends it home. */
export const isHumansStop = (latch: Latch | undefined): boolean =>
  latch?.cause === 'operator_stop' || latch?.cause === 'switch_refused';
