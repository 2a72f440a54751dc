// The mode tracker and the state machine, joined. This is the only way to change either.
import type { Config } from '../../schema/config.js';
import type { Notice } from '../../schema/records.js';
import type { Autopilot, ModeSwitch } from '../vehicle/autopilot.js';
import { noteTry, noteWanted } from './mode-requests.js';
import {
  adoptMode,
  isOurs,
  type ModeTracker,
  newModeTracker,
  noteAnswer,
  noteReading,
  noteRequest,
  noteSwitches,
  type Reading,
  type Requester,
} from './mode-tracker.js';
import type { Decision, Input } from './signals.js';
import { isGuarded, type Latch, latchOf, type State } from './state.js';
import { transition } from './transition.js';

export interface Supervisor {
  readonly state: State;
  readonly modes: ModeTracker;
}

export interface Setting {
  readonly nowS: number;
  readonly autopilot: Autopilot;
  readonly fallback: Config['fallback'];
}

export type Signal =
  | Input
  | { type: 'reading'; reading: Reading; finished: (previousMode: number) => boolean }
  /** Undefined without a live radio. */
  | { type: 'radio'; switches: readonly ModeSwitch[] | undefined; atS: number }
  /** `withheld`: it was the guard's, and the guard only monitors. */
  | { type: 'mode_requested'; mode: number; by: Requester; command: number; withheld?: boolean }
  | { type: 'arming_requested'; byAgent: boolean }
  | { type: 'answered'; command: number; accepted: boolean; toGuard: boolean };

export interface Supervised {
  supervisor: Supervisor;
  notices: Notice[];
  decision?: Decision;
  /** The state before, and after each step. */
  path: State['name'][];
}

/** More than the events of one reading, or the longest way to a decision: agent, hold, latch, descent, latch. */
const MAX_STEPS = 8;

/** For a vehicle that has just been found, or has restarted. A latch outlasts both. */
export function newSupervisor(nowS: number, latch?: Latch): Supervisor {
  return { state: { name: 'disarmed', latch }, modes: newModeTracker(nowS) };
}

function track(modes: ModeTracker, signal: Signal, { nowS, autopilot }: Setting): [ModeTracker, ...Input[]] {
  switch (signal.type) {
    case 'reading':
      return noteReading(modes, signal.reading, autopilot, signal.finished);
    case 'radio':
      return [noteSwitches(modes, signal.switches, signal.atS, autopilot)];
    case 'mode_requested': {
      const { mode, command, withheld = false } = signal;
      const tried = signal.by === 'guard' ? noteTry(modes, { mode, command, withheld }, nowS) : modes;
      return [withheld && signal.by === 'guard' ? tried : noteRequest(tried, signal, nowS)];
    }
    case 'arming_requested':
      return [{ ...modes, arming: { byAgent: signal.byAgent, sentS: nowS } }];
    case 'answered': {
      const { command, accepted, toGuard } = signal;
      const answered = noteAnswer(modes, command, accepted, toGuard);
      // An acknowledgement does not say which request it answers, so telemetry must settle an operator's.
      const mayBeOurs = modes.pending.some((each) => isOurs(each) && each.command === command);
      return accepted || mayBeOurs ? [answered] : [answered, { type: 'command_refused', command }];
    }
    case 'operator_steers':
      return [typeof signal.by === 'string' ? { ...modes, operatorStreamedS: nowS } : modes, signal];
    case 'recalled':
      return [{ ...modes, agentHasFlown: modes.agentHasFlown || signal.agentHasFlown === true }, signal];
    default:
      return [modes, signal];
  }
}

export function supervise(last: Supervisor, signal: Signal, setting: Setting): Supervised {
  const { nowS, autopilot, fallback } = setting;
  const [tracked, ...inputs] = track(last.modes, signal, setting);
  let [state, modes] = [last.state, tracked];
  const notices: Notice[] = [];
  const path = [state.name];
  let decision: Decision | undefined;

  for (const input of inputs) {
    do {
      if (path.length > MAX_STEPS) throw new Error(`no decision after ${path.join(', ')}`);
      const next = transition(state, input, { nowS, modes, autopilot, fallback });
      const isGiven =
        isGuarded(next.state) && (!isGuarded(state) || (latchOf(state) && !latchOf(next.state)));
      const byHuman = input.type === 'resume' || input.type === 'handed_back';
      if (isGiven)
        modes = byHuman ? adoptMode(modes, input.type === 'resume', autopilot) : { ...modes, owner: 'ours' };
      if (isGiven) modes = { ...modes, agentHasFlown: true };
      if (next.notice) notices.push(next.notice);
      path.push(next.state.name);
      ({ state, decision } = next);
    } while (input.type === 'cycle' && !decision);
    if (input.type === 'cycle' || input.type === 'failed')
      modes = noteWanted(modes, decision?.mode, nowS, autopilot);
  }
  return { supervisor: { state, modes }, notices, decision, path };
}
