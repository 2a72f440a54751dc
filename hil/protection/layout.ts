// The order and the names that the page's tables and its plot share.
import type { Model } from '../lockstep/hangar.js';
import { findCell, type Cell } from './cells.js';
import { FAULT_NAMES, WIND_NAMES, weatherOf, type WindName } from './faults.js';
import { GUARDS, type Run } from './row.js';

export const TITLES: Record<Model, string> = {
  px4: 'PX4',
  ardupilot: 'ArduCopter',
  'sim-px4': 'Simulated PX4',
  'sim-ardupilot': 'Simulated ArduCopter',
};

export const GUARD_TITLES: Record<Run['guard'], string> = {
  off: 'Unguarded',
  default: 'Default',
  steady: 'Steady',
};

export const LINES = FAULT_NAMES.filter((fault) => fault !== 'false_alarm').flatMap((fault) =>
  WIND_NAMES.map((wind) => ({ fault, wind, channel: null })),
);

type Line = Pick<Run, 'fault' | 'channel'> & { wind: WindName };

/** A line's cells, in the order of `GUARDS`. */
export function cellsOn(
  cells: ReadonlyMap<string, Cell>,
  autopilot: Model,
  line: Line,
): (Cell | undefined)[] {
  return GUARDS.map((guard) => findCell(cells, { autopilot, ...line, ...weatherOf(line.wind), guard }));
}
