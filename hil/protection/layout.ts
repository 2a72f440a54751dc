// The order and the names that the page's tables and its plot share.
import type { Model } from '../lockstep/hangar.js';
import { findCell, type Cell } from './cells.js';
import { ALARM_CHANNELS } from './false-alarms.js';
import { FAULT_NAMES, WIND_NAMES, weatherOf, type WindName } from './faults.js';
import { GUARDS, windOf, type Run } from './row.js';

export const TITLES: Record<Model, string> = {
  px4: 'PX4',
  ardupilot: 'ArduCopter',
  'own-ardupilot': 'ArduCopter on its own physics',
  'sim-px4': 'Simulated PX4',
  'sim-ardupilot': 'Simulated ArduCopter',
};

export const GUARD_TITLES: Record<Run['guard'], string> = {
  off: 'Unguarded',
  default: 'Default',
  steady: 'Long hold',
  level: 'Level',
};

export type Line = Pick<Run, 'fault' | 'channel'> & { wind: WindName };

const LINES: readonly Line[] = FAULT_NAMES.flatMap((fault) =>
  (fault === 'false_alarm' ? ALARM_CHANNELS : [null]).flatMap((channel) =>
    WIND_NAMES.map((wind) => ({ fault, wind, channel })),
  ),
);

/** The lines and the guards of which something was flown. */
export function flownOf(cells: readonly Cell[]): { lines: Line[]; guards: Run['guard'][] } {
  const isOn = ({ run }: Cell, { fault, channel, wind }: Line) =>
    run.fault === fault && run.channel === channel && windOf(run) === wind;
  return {
    lines: LINES.filter((line) => cells.some((cell) => isOn(cell, line))),
    guards: GUARDS.filter((guard) => cells.some(({ run }) => run.guard === guard)),
  };
}

export const cellOn = (cells: ReadonlyMap<string, Cell>, autopilot: Model, line: Line, guard: Run['guard']) =>
  findCell(cells, { autopilot, ...line, ...weatherOf(line.wind), guard });
