import { cellOf, type Row, type Run } from './row.js';

type Figure = { [Key in keyof Row]: Row[Key] extends number | null ? Key : never }[keyof Row];

/** The seeds of one cell of the matrix. */
export class Cell {
  /** The first of them, for what they have in common. */
  readonly run: Run;
  readonly rows: readonly Row[];

  constructor(rows: readonly [Row, ...Row[]]) {
    this.run = rows[0];
    this.rows = rows;
  }

  /** Over the seeds that have the figure, and NaN if none has. */
  mean(figure: Figure): number {
    const values = this.rows.flatMap((row) => row[figure] ?? []);
    return values.reduce((sum, value) => sum + value, 0) / values.length;
  }

  worst(figure: Figure): number {
    return Math.max(...this.rows.flatMap((row) => row[figure] ?? []));
  }

  count(holds: (row: Row) => boolean): number {
    return this.rows.filter(holds).length;
  }

  get landings(): number {
    return this.count((row) => row.distance_touchdown_m !== null);
  }
}

/** By `cellOf`. */
export function groupCells(rows: readonly Row[]): Map<string, Cell> {
  const cells = new Map<string, Cell>();
  for (const row of rows) cells.set(cellOf(row), new Cell([row, ...(cells.get(cellOf(row))?.rows ?? [])]));
  return cells;
}

/** With no guard, a forced alarm changes nothing. */
export function findCell(
  cells: ReadonlyMap<string, Cell>,
  run: Omit<Run, 'seed' | 'config'>,
): Cell | undefined {
  const isPlainSpoof = run.guard === 'off' && run.fault === 'gps_spoof_forced';
  return cells.get(cellOf(isPlainSpoof ? { ...run, fault: 'gps_spoof' } : run));
}
