// What the guard aims for, judged on the means of each cell's seeds.
import { EXPECTATIONS } from '../../src/kernel/detection/predictions.js';
import type { Autopilot } from '../firmware/firmware.js';
import { autopilotOf } from '../lockstep/hangar.js';
import { findCell, groupCells, type Cell } from './cells.js';
import { ALARM_CHANNELS } from './false-alarms.js';
import type { Row, Run } from './row.js';

interface Finding {
  readonly met: boolean;
  readonly measured: string;
}

export interface Target {
  readonly aim: string;
  /** Undefined for a cell of which it says nothing. */
  judge(cell: Cell, unguarded: Cell | undefined): Finding | undefined;
}

export interface Verdict extends Finding {
  readonly target: Target;
  readonly cell: Cell;
}

/** How far away each firmware lands if it is told to the moment that GPS is lost, on its maker's own airframe. */
const IMMEDIATE_LAND_M: Record<Autopilot, number> = { ardupilot: 109, px4: 138 };
const LAND_MARGIN = 1.2;
const SOFT_MPS = 1;
const FAR_OFF_M = 50;

const metres = (value: number): string => `${value.toFixed(value < 10 ? 1 : 0)} m`;
const speed = (value: number): string => `${value.toFixed(1)} m/s`;
const is = (run: Run, wanted: Partial<Run>): boolean =>
  Object.entries(wanted).every(([key, value]) => run[key as keyof Run] === value);

function landsWithin(cell: Cell, limitM: number, sidewaysLimitMps = Infinity): Finding {
  const [distanceM, sidewaysMps] = [cell.mean('distance_touchdown_m'), cell.mean('touchdown_horizontal_mps')];
  if (cell.landings < cell.rows.length) return { met: false, measured: 'does not land' };
  return {
    met: distanceM <= limitM && sidewaysMps < sidewaysLimitMps,
    measured: `${metres(distanceM)} at ${speed(sidewaysMps)}`,
  };
}

function keepsItsPlace(cell: Cell): Finding {
  const [earlyM, lateM] = [cell.mean('distance_10s_m'), cell.mean('distance_30s_m')];
  const missed = cell.count((row) => row.intervention_after_s === null);
  const measured = `${metres(earlyM)}, then ${metres(lateM)}${missed > 0 ? `, ${missed} not caught` : ''}`;
  return { met: earlyM <= 10 && lateM <= 25, measured };
}

function falseAlarm(cell: Cell): Finding {
  const channel = ALARM_CHANNELS.find((name) => name === cell.run.channel);
  const coasts = cell.run.guard === 'default' && channel && EXPECTATIONS[channel].suspects === 'position';
  const [distanceM, heightM] = [cell.mean('hold_distance_m'), cell.mean('hold_height_m')];
  const stuck = cell.count((row) => !row.resumed);
  if (Number.isNaN(distanceM)) return { met: false, measured: 'the alarm could not be forced' };
  return {
    met: distanceM <= (coasts ? 35 : 15) && heightM <= 3 && stuck === 0,
    measured: `${metres(distanceM)}, ${metres(heightM)} of height${stuck > 0 ? `, ${stuck} not resumed` : ''}`,
  };
}

export const TARGETS: readonly Target[] = [
  {
    aim: 'Spoof in gusts, steady hold: at most 10 m at 10 s and 25 m at 30 s',
    judge: (cell) =>
      is(cell.run, { fault: 'gps_spoof', wind: 'gusty', guard: 'steady' }) ? keepsItsPlace(cell) : undefined,
  },
  {
    aim: 'The same, with the alarm forced 4 s into the spoof',
    judge: (cell) =>
      is(cell.run, { fault: 'gps_spoof_forced', wind: 'gusty', guard: 'steady' })
        ? keepsItsPlace(cell)
        : undefined,
  },
  {
    aim: 'GPS lost in gusts, default: lands within 166 m (PX4) or 131 m (ArduCopter)',
    judge: (cell) =>
      is(cell.run, { fault: 'gps_loss', wind: 'gusty', guard: 'default' })
        ? landsWithin(cell, IMMEDIATE_LAND_M[autopilotOf(cell.run.autopilot)] * LAND_MARGIN)
        : undefined,
  },
  {
    aim: 'GPS lost in gusts, steady hold: lands within 40 m, at under 2 m/s sideways',
    judge: (cell) =>
      is(cell.run, { fault: 'gps_loss', wind: 'gusty', guard: 'steady' })
        ? landsWithin(cell, 40, 2)
        : undefined,
  },
  {
    aim: 'False alarm in gusts: within 15 m (35 m if GPS is suspect and the hold is level) and 3 m of height, and the agent resumes',
    judge: (cell) => (is(cell.run, { fault: 'false_alarm', wind: 'gusty' }) ? falseAlarm(cell) : undefined),
  },
  {
    aim: 'A 3 s GPS dropout does not end in a landing',
    judge({ run, rows, landings }) {
      if (run.fault !== 'gps_dropout' || run.guard === 'off') return undefined;
      return { met: landings === 0, measured: `${landings} of ${rows.length} land` };
    },
  },
  {
    aim: 'Default: touches down at under 1 m/s, or no faster than unguarded',
    judge(cell, unguarded) {
      if (cell.run.guard !== 'default' || cell.landings === 0) return undefined;
      const sinkMps = cell.mean('touchdown_vertical_mps');
      const unguardedMps = unguarded?.mean('touchdown_vertical_mps') ?? NaN;
      const against = Number.isNaN(unguardedMps) ? '' : ` against ${speed(unguardedMps)}`;
      return { met: sinkMps < SOFT_MPS || sinkMps <= unguardedMps, measured: `${speed(sinkMps)}${against}` };
    },
  },
  {
    aim: 'Default: ends nearer its path wherever unguarded ends over 50 m off',
    judge(cell, unguarded) {
      const [offM, unguardedM] = [cell.mean('off_path_m'), unguarded?.mean('off_path_m') ?? NaN];
      if (cell.run.guard !== 'default' || !(unguardedM > FAR_OFF_M)) return undefined;
      return { met: offM < unguardedM, measured: `${metres(offM)} against ${metres(unguardedM)}` };
    },
  },
];

export function judgeRows(rows: readonly Row[]): Verdict[] {
  const cells = groupCells(rows);
  return TARGETS.flatMap((target) =>
    [...cells.values()].flatMap((cell) => {
      const finding = target.judge(cell, findCell(cells, { ...cell.run, guard: 'off' }));
      return finding ? [{ ...finding, target, cell }] : [];
    }),
  );
}
