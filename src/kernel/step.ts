import type { Config } from '../schema/config.js';
import type { Effect, LinkRole } from '../schema/events.js';
import type { Profile } from '../schema/profile.js';
import type { LogRecord } from '../schema/records.js';
import type { Autopilot } from './vehicle/autopilot.js';
import { AUTOPILOTS } from './vehicle/identity.js';
import type { VehicleState } from './vehicle/state.js';
import type { GuardState } from './state.js';

/** All that the handling of one event may read and change. */
export interface Step {
  readonly config: Config;
  /** Over a recorded flight: see observer.ts. */
  readonly analysis: boolean;
  readonly profile: Profile | undefined;
  readonly links: Readonly<Record<LinkRole, readonly string[]>>;
  readonly state: GuardState;
  readonly timeNs: number;
  readonly nowS: number;
  readonly effects: Effect[];
  /** See `Kernel.step`. */
  readonly onCleared?: () => void;
}

/** A step once the autopilot has been found. */
export interface Flight extends Step {
  readonly vehicle: VehicleState;
  readonly autopilot: Autopilot;
}

/** What is the same in every step of a kernel. */
export type Setting = Pick<Step, 'config' | 'links' | 'profile' | 'analysis' | 'state'>;

/** It has a flight's keys from the start, and no spread, since V8 is much quicker with objects of one shape. */
export function stepAt(setting: Setting, timeNs: number, onCleared?: () => void, effects: Effect[] = []) {
  const { config, links, profile, analysis, state } = setting;
  const { vehicle } = state;
  const autopilot = vehicle && AUTOPILOTS[vehicle.identity.autopilot];
  const nowS = timeNs / 1e9;
  return { config, links, profile, analysis, state, timeNs, nowS, effects, onCleared, vehicle, autopilot };
}

export function flightOf(step: Step): Flight | undefined {
  const { vehicle } = step.state;
  if (!vehicle) return undefined;
  // A step may find the vehicle, or find that it has restarted.
  const isCurrent = 'vehicle' in step && step.vehicle === vehicle;
  return (isCurrent ? step : stepAt(step, step.timeNs, step.onCleared, step.effects)) as Flight;
}

type Unstamped<R> = R extends unknown ? Omit<R, 'timeNs'> : never;

export function record(step: Step, entry: Unstamped<LogRecord>): void {
  step.effects.push({
    type: 'record',
    record: { timeNs: step.timeNs, topic: entry.topic, message: entry.message } as LogRecord,
  });
}

/** True at most once every `intervalS` for each key. */
export function isDue(step: Step, key: string, intervalS: number): boolean {
  if (step.nowS - (step.state.toldS[key] ?? -Infinity) < intervalS) return false;
  step.state.toldS[key] = step.nowS;
  return true;
}
