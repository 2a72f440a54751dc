// What `baudguard agents`, `site` and `token` share: the ledger, and printing what it holds.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { defaultStateDir, expandHome } from '../runtime/daemon/folders.js';
import { Database, LEDGER_FILE } from '../service/ledger/database.js';
import { errorText } from '../record/error-text.js';
import { UsageError } from '../schema/usage-error.js';

export interface LedgerFlags {
  stateDir?: string;
  json?: boolean;
}

export function stateDirOf({ stateDir }: LedgerFlags): string {
  if (stateDir === '') throw new UsageError('--state-dir needs a folder');
  return stateDir === undefined ? defaultStateDir() : expandHome(stateDir);
}

/** Only `create` makes a ledger, so that a mistyped folder is not quietly made. */
export function withLedger<T>(
  flags: LedgerFlags,
  use: 'read' | 'change' | 'create',
  work: (database: Database) => T,
): T {
  const stateDir = stateDirOf(flags);
  const path = join(stateDir, LEDGER_FILE);
  let database: Database | undefined;
  try {
    const isAbsent = use !== 'create' && !statSync(path, { throwIfNoEntry: false });
    const opened = (database = isAbsent ? Database.inMemory() : Database.open(stateDir));
    return use === 'read' ? work(opened) : opened.transaction(() => work(opened));
  } catch (error) {
    if (!(error instanceof Error && 'code' in error)) throw error;
    throw new UsageError(`cannot use the ledger ${path}: ${errorText(error)}`);
  } finally {
    database?.close();
  }
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** In columns, and with no character that could steer a terminal. */
export function printTable(rows: string[][]): void {
  const widthOf = (column: number) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
  for (const row of rows) {
    const line = row
      .map((cell, column) => (column < row.length - 1 ? cell.padEnd(widthOf(column)) : cell))
      .join('  ');
    process.stdout.write(`${line.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD')}\n`);
  }
}
