// What the guard aims for, judged on the means of each cell's seeds.
import { EXPECTATIONS } from '../../src/kernel/detection/predictions.js';
import { findCell, groupCells, type Cell } from './cells.js';
import { ALARM_CHANNELS } from './false-alarms.js';
import type { FaultName } from './faults.js';
import type { Row } from './row.js';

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

const SOFT_MPS = 1;
const FAR_OFF_M = 50;
/** Seeds scatter by this much, and the estimate of a healthy vehicle is as far off. */
const [SAME_PATH_M, SAME_SHARE] = [3, 1.1];
/** These take the position away for good. */
const LANDS_FOR: readonly FaultName[] = [
  'gps_loss',
  'gps_loss_late',
  'gps_frozen',
  'gps_spoof',
  'gps_spoof_forced',
];

const metres = (value: number): string => `${value.toFixed(value < 10 ? 1 : 0)} m`;
const speed = (value: number): string => `${value.toFixed(1)} m/s`;

/** A target for the default config in gusts. */
const inGusts =
  (fault: FaultName, judge: (cell: Cell) => Finding | undefined) =>
  (cell: Cell): Finding | undefined => {
    const { run } = cell;
    return run.fault === fault && run.wind === 'gusty' && run.guard === 'default' ? judge(cell) : undefined;
  };

function landsInPlace(cell: Cell): Finding {
  if (cell.landings < cell.rows.length) return { met: false, measured: 'does not land' };
  const [meanM, worstM] = [cell.mean('distance_touchdown_m'), cell.worst('distance_touchdown_m')];
  const sidewaysMps = cell.mean('touchdown_horizontal_mps');
  return {
    met: meanM <= 15 && worstM <= 40 && sidewaysMps < 1.5,
    measured: `${meanM.toFixed(1)} m, at worst ${metres(worstM)}, at ${speed(sidewaysMps)}`,
  };
}

function keepsItsPlace(cell: Cell): Finding {
  const distanceM = cell.mean('distance_30s_m');
  const missed = cell.count((row) => row.intervention_after_s === null);
  return {
    met: distanceM <= 20,
    measured: `${metres(distanceM)}${missed > 0 ? `, ${missed} not caught` : ''}`,
  };
}

function falseAlarm(cell: Cell): Finding {
  const channel = ALARM_CHANNELS.find((name) => name === cell.run.channel);
  const accusesGps = channel && EXPECTATIONS[channel].suspects === 'position';
  const [distanceM, heightM] = [cell.mean('hold_distance_m'), cell.mean('hold_height_m')];
  const stuck = cell.count((row) => !row.resumed);
  if (Number.isNaN(distanceM)) return { met: false, measured: 'the alarm could not be forced' };
  return {
    met: distanceM <= (accusesGps ? 6 : 15) && heightM <= 3 && stuck === 0,
    measured: `${metres(distanceM)}, ${metres(heightM)} of height${stuck > 0 ? `, ${stuck} not resumed` : ''}`,
  };
}

/** A target that compares the default config with no guard. */
const againstUnguarded =
  (judge: (cell: Cell, unguarded: Cell) => Finding | undefined): Target['judge'] =>
  (cell, unguarded) =>
    cell.run.guard === 'default' && unguarded ? judge(cell, unguarded) : undefined;

export const TARGETS: readonly Target[] = [
  {
    aim: 'GPS lost: lands within 15 m, at worst 40 m, and at under 1.5 m/s sideways',
    judge: inGusts('gps_loss', landsInPlace),
  },
  { aim: 'The same after five minutes in a straight line', judge: inGusts('gps_loss_late', landsInPlace) },
  {
    aim: 'A spoof, with the alarm forced after 4 s: within 20 m at 30 s',
    judge: inGusts('gps_spoof_forced', keepsItsPlace),
  },
  {
    aim: 'A false alarm: within 6 m if it accuses GPS and else 15 m, within 3 m of height, and the agent resumes',
    judge: inGusts('false_alarm', falseAlarm),
  },
  {
    aim: 'Ends no further off its path than unguarded, give or take a tenth and 3 m',
    judge: againstUnguarded((cell, unguarded) => {
      const [offM, unguardedM] = [cell.mean('off_path_m'), unguarded.mean('off_path_m')];
      return {
        met: offM <= unguardedM * SAME_SHARE + SAME_PATH_M,
        measured: `${metres(offM)} against ${metres(unguardedM)}`,
      };
    }),
  },
  {
    aim: 'Touches down at under 1 m/s, or no faster than unguarded',
    judge: againstUnguarded((cell, unguarded) => {
      if (cell.landings === 0) return undefined;
      const [sinkMps, unguardedMps] = [
        cell.mean('touchdown_vertical_mps'),
        unguarded.mean('touchdown_vertical_mps'),
      ];
      const against = Number.isNaN(unguardedMps) ? '' : ` against ${speed(unguardedMps)}`;
      return { met: sinkMps < SOFT_MPS || sinkMps <= unguardedMps, measured: `${speed(sinkMps)}${against}` };
    }),
  },
  {
    aim: 'Lands only if the position stays wrong, or where unguarded comes down or flies away',
    judge: againstUnguarded(({ run, rows, landings }, unguarded) => {
      const isNeeded =
        LANDS_FOR.includes(run.fault) || unguarded.landings > 0 || unguarded.mean('off_path_m') > FAR_OFF_M;
      return isNeeded ? undefined : { met: landings === 0, measured: `${landings} of ${rows.length} land` };
    }),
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
