// The results that `--page` writes.
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { MODELS, type Model } from '../lockstep/hangar.js';
import { markdownTable, writeResults } from '../results-file.js';
import { groupCells, type Cell } from './cells.js';
import { cellOn, flownOf, GUARD_TITLES, TITLES } from './layout.js';
import { plot } from './plot.js';
import { cellOf, windOf, type Row } from './row.js';
import { judgeRows, TARGETS, type Verdict } from './targets.js';

const FULL_SEEDS = 10;
/** A target of this few cells gives each one's figure, and not only the misses. */
const FEW_CELLS = 2;

const LEGEND = [
  `Each figure is a mean of ${FULL_SEEDS} seeds, or of \`n\`. A cell in bold misses a target.`,
  '',
  "- `after 0.4 s`: from the fault's onset to the guard's intervention.",
  '- `36/140 m`: the distance at 10 s and at 30 s from where the intervention began, or else from the onset.',
  '- `down 201 m, 4.8→ 0.7↓`: that distance at touchdown, then the sideways and the vertical speed in m/s.',
  '- `200 m off`: the distance at the end from the line that the agent meant to fly.',
  '- `9 m, 0.3 m`, for a false alarm: the furthest distance and change of height before the agent flies on.',
].join('\n');

export function writePage(path: string, rows: readonly Row[]): void {
  const models = MODELS.filter((model) => rows.some(({ autopilot }) => autopilot === model));
  const [cells, verdicts] = [groupCells(rows), judgeRows(rows)];
  const missed = new Set(verdicts.filter(({ met }) => !met).map(({ cell }) => cellOf(cell.run)));
  const show = (cell: Cell | undefined, figures: (cell: Cell) => string): string => {
    if (!cell) return 'not flown';
    const text = missed.has(cellOf(cell.run)) ? `**${figures(cell)}**` : figures(cell);
    return text + shortfall(cell);
  };
  const table = (model: Model, ofAlarms: boolean): string[] => {
    const isHere = ({ run }: Cell) => run.autopilot === model && (run.channel !== null) === ofAlarms;
    const { lines, guards } = flownOf([...cells.values()].filter(isHere));
    const body = lines.map((line) => [
      `\`${line.channel ?? line.fault}\``,
      line.wind,
      ...guards.map((guard) =>
        show(cellOn(cells, model, line, guard), ofAlarms ? alarmFigures : faultFigures),
      ),
    ]);
    const head = [ofAlarms ? 'False alarm' : 'Fault', 'Wind', ...guards.map((guard) => GUARD_TITLES[guard])];
    return body.length === 0 ? [] : [markdownTable(head, body)];
  };

  const plotPath = `${path.replace(/\.md$/, '')}.svg`;
  writeFileSync(plotPath, plot(cells, models));
  writeResults(path, 'npm run hil:protection', [
    summary(rows, [...cells.values()]),
    LEGEND,
    `![Distance off the path and sink rate at touchdown, for each fault and wind](${basename(plotPath)})`,
    '## Targets',
    targetTable(verdicts, models),
    ...models.flatMap((model) => [`## ${TITLES[model]}`, ...table(model, false), ...table(model, true)]),
  ]);
}

const shortfall = ({ rows }: Cell): string => (rows.length < FULL_SEEDS ? ` (n=${rows.length})` : '');

function summary(rows: readonly Row[], cells: readonly Cell[]): string {
  const full = cells.filter((cell) => cell.rows.length >= FULL_SEEDS).length;
  const early = rows.filter((row) => row.stopped_before_onset).length;
  const lagS = Math.max(...rows.map((row) => row.worst_lag_s));
  return [
    `${rows.length} runs in ${cells.length} cells, of which ${full} have ${FULL_SEEDS} seeds.`,
    `The guard stepped in before the fault in ${early} of them. The worst telemetry lag was ${lagS} s.`,
  ].join(' ');
}

function targetTable(verdicts: readonly Verdict[], models: readonly Model[]): string {
  return markdownTable(
    ['Target', ...models.map((model) => TITLES[model])],
    TARGETS.map((target) => [
      target.aim,
      ...models.map((model) =>
        tally(verdicts.filter((each) => each.target === target && each.cell.run.autopilot === model)),
      ),
    ]),
  );
}

function tally(verdicts: readonly Verdict[]): string {
  const isFew = verdicts.length <= FEW_CELLS;
  const details = verdicts
    .filter(({ met }) => isFew || !met)
    .map(({ cell, met, measured }) => {
      const { run } = cell;
      const where = [run.channel ?? run.fault, windOf(run)].join(', ');
      return `${where}: ${met ? measured : `**${measured}**`}${shortfall(cell)}`;
    });
  const met = verdicts.filter((verdict) => verdict.met).length;
  return verdicts.length === 0
    ? 'not flown'
    : [`Met in ${met} of ${verdicts.length} cells flown`, ...details.sort()].join('<br>');
}

const whole = (value: number): string => value.toFixed(0);
const tenths = (value: number): string => value.toFixed(1);

function faultFigures(cell: Cell): string {
  const seeds = cell.rows.length;
  const caught = cell.count((row) => row.intervention_after_s !== null);
  const share = (count: number): string => (count < seeds ? ` (${count} of ${seeds})` : '');
  const touchdown = `${whole(cell.mean('distance_touchdown_m'))} m, ${tenths(cell.mean('touchdown_horizontal_mps'))}→ ${tenths(cell.mean('touchdown_vertical_mps'))}↓`;
  const detection =
    caught === 0 ? 'not caught' : `after ${tenths(cell.mean('intervention_after_s'))} s${share(caught)}`;
  return [
    ...(cell.run.guard === 'off' ? [] : [detection]),
    `${whole(cell.mean('distance_10s_m'))}/${whole(cell.mean('distance_30s_m'))} m`,
    cell.landings === 0 ? 'flies on' : `down ${touchdown}${share(cell.landings)}`,
    `${whole(cell.mean('off_path_m'))} m off`,
  ].join('; ');
}

function alarmFigures(cell: Cell): string {
  const [distanceM, stuck] = [cell.mean('hold_distance_m'), cell.count((row) => !row.resumed)];
  if (Number.isNaN(distanceM)) return 'not forced';
  return `${whole(distanceM)} m, ${tenths(cell.mean('hold_height_m'))} m${stuck > 0 ? `, ${stuck} not resumed` : ''}`;
}
