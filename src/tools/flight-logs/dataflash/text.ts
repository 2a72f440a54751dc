// A DataFlash log as Mission Planner saves it: a record on each line, its name first, and its values in their units.
import type { Emit, RecordParser, Selection } from '../entry.js';
import { rowOf } from '../row.js';
import type { DataflashRow } from './layout.js';
import { Rows } from './rows.js';

const NEWLINE = 0x0a;
/** Several times the longest record. */
const MAX_LINE_BYTES = 4096;
/** Type, length, name and format come before a FMT record's columns. */
const [NAME_AT, COLUMNS_AT] = [2, 4];
/** A record's type is one byte. */
const MAX_FORMATS = 256;

/** Old logs open with a banner. */
export const isDataflashText = (head: Buffer): boolean =>
  /^(\xef\xbb\xbf)?FMT, ?\d+, ?\d+, ?\w+,/m.test(head.toString('latin1'));

function rowIn(columns: ReadonlyMap<string, number>, values: readonly string[]): DataflashRow {
  const text = (field: string) => values[columns.get(field) ?? -1]?.trim() ?? '';
  const row = rowOf((field) => (columns.has(field) ? Number(text(field) || NaN) : undefined));
  return Object.assign(row, { text });
}

export class DataflashTextParser implements RecordParser {
  readonly #rows: Rows;
  readonly #formats = new Map<string, Map<string, number>>();

  constructor(emit: Emit, selection: Selection = {}) {
    this.#rows = new Rows(emit, selection);
  }

  take(bytes: Buffer, start: number): number | 'incomplete' | 'damaged' {
    const length = bytes.subarray(start, start + MAX_LINE_BYTES).indexOf(NEWLINE) + 1;
    if (length === 0) return bytes.length - start < MAX_LINE_BYTES ? 'incomplete' : 'damaged';
    const line = bytes.toString('utf8', start, start + length);
    const name = line.slice(0, Math.max(0, line.indexOf(','))).trim();
    const columns = this.#formats.get(name);
    if (name === 'FMT') {
      this.#define(line.split(',').slice(1));
    } else if (columns && this.#rows.wants(name)) {
      const values = line.split(',').slice(1);
      if (values.length < columns.size) return 'damaged';
      this.#rows.take(name, rowIn(columns, values));
    }
    return length;
  }

  end(): void {
    // Nothing is held.
  }

  #define(values: string[]): void {
    const name = values[NAME_AT]?.trim() ?? '';
    if (name === 'FMT') this.#rows.startOver();
    if (this.#formats.size >= MAX_FORMATS && !this.#formats.has(name)) return;
    this.#formats.set(name, new Map(values.slice(COLUMNS_AT).map((column, index) => [column.trim(), index])));
  }
}
