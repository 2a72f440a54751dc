import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { UsageError } from '../../src/schema/usage-error.js';
import { rowSchema, type Row } from './row.js';

/** The rows of an earlier run, if there was one. A file that holds anything else is never overwritten. */
export function readRows(path: string): Row[] {
  if (!existsSync(dirname(path))) throw new UsageError(`--json: the folder of ${path} does not exist`);
  if (!existsSync(path)) return [];
  try {
    return rowSchema.array().parse(JSON.parse(readFileSync(path, 'utf8').trim() || '[]'));
  } catch {
    throw new UsageError(`--json: ${path} exists, and does not hold rows of the matrix`);
  }
}

/** A row a line. The file is whole at every moment, so that a run can be stopped and resumed. */
export function writeRows(path: string, rows: readonly Row[]): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, `[\n${rows.map((row) => JSON.stringify(row)).join(',\n')}\n]\n`);
  renameSync(draft, path);
}
