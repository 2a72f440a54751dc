// What flows, contracts and the gate may know of the supervisor.
import type { MessageOf } from '../../schema/records.js';
import type { Autopilot, NamedMode } from '../vehicle/autopilot.js';
import { agentsMode, fallbackMode, isIn, showsLanding } from './mode-requests.js';
import {
  endingIn,
  type Hold,
  isGuarded,
  isHumansStop,
  isKill,
  type LatchCause,
  latchOf,
  type State,
} from './state.js';
import type { Supervisor } from './supervisor.js';

export type Holder = MessageOf<'/decisions'>['holder'];

/** Why the supervisor bars an agent's motion, whatever the last cycle decided. */
export type Bar = 'killed' | 'pilot_has_the_vehicle' | 'failsafe_has_the_vehicle' | 'latched';

export function holderOf({ state, modes }: Supervisor): Holder {
  if (!modes.seen?.armed) return 'nobody';
  return ('human' in state ? state.human : undefined) ?? 'agent';
}

export const isKilled = ({ state }: Supervisor): boolean => isKill(latchOf(state));

/** A kill that worked is shown as a kill, and not as a latch. */
export function latchCauseOf({ state }: Supervisor): LatchCause | null {
  const latch = latchOf(state);
  const hasWorked = latch?.cause === 'killed' || (isKill(latch) && state.name === 'disarmed');
  return latch && !hasWorked ? latch.cause : null;
}

export const isLatched = ({ state }: Supervisor): boolean => latchOf(state) !== undefined;
export const isStoppedByHuman = ({ state }: Supervisor): boolean => isHumansStop(latchOf(state));
export const isKilling = ({ state }: Supervisor): boolean => state.name === 'killing';
export const isDescending = ({ state }: Supervisor): boolean =>
  state.name === 'descending' || (state.name === 'ending' && state.mayDescend === true);
export const isParked = ({ state }: Supervisor): boolean => state.name === 'parked';

export const hasLeftItToLand = ({ state }: Supervisor): boolean =>
  state.name === 'latched' && state.land === 'final';

/** The latched guard flies the vehicle, or its fallback does. */
export const isFallingBack = ({ state }: Supervisor): boolean => 'hold' in state && 'latch' in state;

export const WAYS_TO_END_A_LATCH =
  'a human ends it with Resume, `baudguard resume`, or a switch to Guided or Offboard';

export const WAYS_TO_END_A_KILL = 'Resume or `baudguard resume` ends it';

export function barOf({ state }: Supervisor): Bar | undefined {
  if (isKill(latchOf(state))) return 'killed';
  if (state.name === 'human_flies')
    return state.human === 'failsafe' ? 'failsafe_has_the_vehicle' : 'pilot_has_the_vehicle';
  return latchOf(state) && 'latched';
}

/** The hold, while the agent is kept out. */
export function holdUnderWay({ state }: Supervisor): Hold | undefined {
  return 'hold' in state && state.name !== 'recovering' && state.name !== 'parked' ? state.hold : undefined;
}

/** The guard has taken the vehicle, and the agent does not fly it again yet. */
export const isInterrupted = ({ state }: Supervisor): boolean => 'hold' in state;

export const endingOf = ({ state }: { state: State }) => endingIn(state);

/** The mode that an agent's target needs, if the guard has stopped the vehicle in another. */
export function modeToRestore({ state }: Supervisor): NamedMode | undefined {
  if (state.name !== 'recovering' || !state.agentSpoke) return undefined;
  return { request: 'restore', mode: state.hold.resumeMode };
}

interface Watched {
  readonly state: { readonly supervisor: Supervisor };
  readonly autopilot: Autopilot;
}

/** By telemetry. */
export const isSeenLanding = ({ state: { supervisor }, autopilot }: Watched): boolean =>
  showsLanding(supervisor.modes, autopilot);

export const agentsModeOf = ({ state }: Watched): number => agentsMode(state.supervisor.modes);

/** An arm command went out, and a heartbeat may not have shown its effect yet. */
export const isArming = ({ state }: Watched): boolean => state.supervisor.modes.arming !== undefined;

/** Whether the vehicle is the guard's to command: in the air, not landing, and no human's. */
export function isInOurCare(watched: Watched): boolean {
  const { state, modes } = watched.state.supervisor;
  return isGuarded(state) && modes.seen?.airborne === true && !isSeenLanding(watched);
}

/** Whether the guard could end now, and leave nothing half done. */
export function isSettled(watched: Watched): boolean {
  const { autopilot } = watched;
  const { state, modes } = watched.state.supervisor;
  if (state.name === 'killing') return !modes.seen?.armed;
  if (!isInOurCare(watched) || state.name === 'agent_flies') return true;
  const isBraking = state.name === 'parked' || state.name === 'latched';
  const wanted = endingOf({ state }) ?? (isBraking ? 'brake' : undefined);
  return wanted !== undefined && isIn(modes, fallbackMode(autopilot, wanted), autopilot);
}
