import { configSchema } from '../../src/schema/config.js';
import { UsageError } from '../../src/schema/usage-error.js';
import type { Model } from '../lockstep/hangar.js';
import type { AlarmChannel } from './false-alarms.js';
import { weatherOf, type FaultName, type WindName } from './faults.js';
import { nameOf, type Run } from './row.js';

export interface RunSelection {
  readonly autopilot: readonly Model[];
  readonly fault: readonly FaultName[];
  readonly channel: readonly AlarmChannel[];
  readonly wind: readonly WindName[];
  readonly guard: readonly Run['guard'][];
  readonly seed: readonly number[];
  /** Settings for every guarded run. */
  readonly set?: Run['config'];
}

/** Under a spoof the steady hold is flown for this long, to show how well it keeps its place. */
const LONG_HOLD_S = 30;
const FORCED: readonly FaultName[] = ['false_alarm', 'gps_spoof_forced'];

function configOf(guard: Run['guard'], fault: FaultName, overrides: Run['config'] = {}): Run['config'] {
  if (guard === 'off') return {};
  const isLong = guard === 'steady' && fault.startsWith('gps_spoof');
  const config = {
    ...(guard !== 'default' && { hold: guard }),
    ...(isLong && { hold_timeout_s: LONG_HOLD_S }),
    ...overrides,
  };
  const issue = configSchema.safeParse(config).error?.issues[0];
  if (issue) throw new UsageError(`the guard refuses ${JSON.stringify(config)}: ${issue.message}`);
  return config;
}

/** One seed of every cell before the next seed, so that a run which is cut short still covers the matrix. */
export function planRuns(selection: RunSelection): Run[] {
  const troubles = selection.fault.flatMap((fault): Pick<Run, 'fault' | 'channel'>[] =>
    fault === 'false_alarm'
      ? selection.channel.map((channel) => ({ fault, channel }))
      : [{ fault, channel: null }],
  );
  const weathers = selection.wind.map(weatherOf);
  const cells = troubles.flatMap((trouble) =>
    weathers.flatMap((weather) =>
      selection.guard
        // With no guard there is nothing to alarm.
        .filter((guard) => guard !== 'off' || !FORCED.includes(trouble.fault))
        .flatMap((guard) =>
          selection.autopilot.map((autopilot) => ({ autopilot, ...trouble, ...weather, guard })),
        ),
    ),
  );
  return selection.seed.flatMap((seed) =>
    cells.map((cell) => ({ ...cell, seed, config: configOf(cell.guard, cell.fault, selection.set) })),
  );
}

/** By the flight's name. False alarms that differ only in their channel share a flight. */
export function groupFlights(runs: readonly Run[]): Map<string, Run[]> {
  const flights = new Map<string, Run[]>();
  for (const run of runs) {
    const name = nameOf({ ...run, channel: null });
    flights.set(name, [...(flights.get(name) ?? []), run]);
  }
  return flights;
}
