import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ParquetWriter, fileWriter, schemaFromColumnData } from 'hyparquet-writer';
import { errorText } from '../../record/error-text.js';
import { UsageError } from '../../schema/usage-error.js';

/** Stored in each file as `baudguard_tables_version`. Adding a column does not change it. */
const TABLES_VERSION = '1';
/** A group is held in memory until it is full. */
const GROUP_ROWS = 20_000;

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

interface Cells {
  BOOLEAN: boolean;
  INT32: number;
  DOUBLE: number;
  STRING: string;
  TIMESTAMP: Date;
}

/** Each column's type, and how to get its cell from a row. */
export type Columns<Row> = Record<
  string,
  { [Type in keyof Cells]: [Type, (row: Row) => Cells[Type] | null | undefined] }[keyof Cells]
>;

/** A Parquet file that is written a group of rows at a time, and takes its name only once it is whole. */
export class ParquetTable<Row> {
  readonly #path: string;
  readonly #draftPath: string;
  readonly #columns: Columns<Row>;
  readonly #writer: ParquetWriter;
  #rows: Row[] = [];
  readonly #stop = (signal: NodeJS.Signals) => {
    this.discard();
    // Another table's draft may still be there.
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };

  constructor(directory: string, name: string, columns: Columns<Row>) {
    this.#path = join(directory, `${name}.parquet`);
    // Spark and Trino pass over a name that starts with a dot.
    this.#draftPath = join(directory, `.${name}.${process.pid}.part`);
    this.#columns = columns;
    this.#writer = this.#writing(() => {
      mkdirSync(directory, { recursive: true });
      return new ParquetWriter({
        writer: fileWriter(this.#draftPath),
        schema: schemaFromColumnData({ columnData: this.#columnData() }),
        kvMetadata: [{ key: 'baudguard_tables_version', value: TABLES_VERSION }],
      });
    });
    for (const signal of STOP_SIGNALS) process.once(signal, this.#stop);
  }

  add(row: Row): void {
    if (this.#rows.push(row) === GROUP_ROWS) this.#writeGroup();
  }

  finish(): void {
    this.#writeGroup();
    this.#writing(() => {
      void this.#writer.finish();
      renameSync(this.#draftPath, this.#path);
    });
  }

  /** Call it last, in every case. It leaves nothing of an unfinished table behind. */
  discard(): void {
    for (const signal of STOP_SIGNALS) process.off(signal, this.#stop);
    rmSync(this.#draftPath, { force: true });
  }

  #writeGroup(): void {
    // It returns a promise only with an asynchronous sink, which `fileWriter` is not.
    this.#writing(
      () => void this.#writer.write({ columnData: this.#columnData(), rowGroupSize: GROUP_ROWS }),
    );
    this.#rows = [];
  }

  #columnData() {
    return Object.entries(this.#columns).map(([name, [type, cellOf]]) => {
      return { name, type, data: this.#rows.map((row) => cellOf(row) ?? null) };
    });
  }

  #writing<T>(write: () => T): T {
    try {
      return write();
    } catch (error) {
      throw new UsageError(`cannot write ${this.#path}: ${errorText(error)}`, { cause: error });
    }
  }
}
