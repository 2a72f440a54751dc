import { randomUUID } from 'node:crypto';
import {
  chownSync,
  linkSync,
  lstatSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { errorCode, errorText } from '../../record/error-text.js';
import { UsageError } from '../../schema/usage-error.js';
import { MIGRATIONS } from './migrations.js';

export const LEDGER_FILE = 'ledger.db';
/** How long to wait for another process's transaction. */
const LOCK_TIMEOUT_MS = 5000;

/** libsql ends the process on any other kind of value, such as a boolean. */
type Value = string | number | null;

/** The ledger's SQLite file. The daemon and the commands may have it open together. Every method blocks. */
export class Database {
  readonly #connection: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement>();

  private constructor(path: string, isNew: boolean) {
    this.#connection = new Libsql(path);
    try {
      this.#prepare(isNew);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #prepare(isNew: boolean): void {
    // Not WAL: that can't even be read on a full or read-only disk, and the contracts must be.
    this.#connection.exec(`
      PRAGMA busy_timeout = ${LOCK_TIMEOUT_MS};
      PRAGMA journal_mode = TRUNCATE;
      PRAGMA synchronous = FULL;
      PRAGMA cache_size = -512;`);
    const version = this.#version();
    // To SQLite, a file that a power cut has emptied is a new database.
    if (version === 0 && !isNew)
      throw new Error('it is empty; restore it, or remove it and register the contracts again');
    if (version < MIGRATIONS.length) this.transaction(() => this.#migrate());
  }

  /**
   * Opens the ledger of a state folder, makes it if there is none, and brings it up to this version.
   *
   * @throws UsageError if it can't be used. The file is then left as it was.
   */
  static open(stateDir: string): Database {
    const path = join(stateDir, LEDGER_FILE);
    try {
      if (!lstatSync(path, { throwIfNoEntry: false })) Database.#create(stateDir, path);
      // SQLite would make a new file behind a link to a disk that is not mounted.
      statSync(path);
      return new Database(path, false);
    } catch (error) {
      throw new UsageError(`cannot use the ledger ${path}: ${errorText(error)}`);
    }
  }

  static inMemory(): Database {
    return new Database(':memory:', true);
  }

  /** It gets its name only when it is whole, so an empty ledger is always a damaged one. */
  static #create(stateDir: string, path: string): void {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    const draft = `${path}.${randomUUID()}`;
    try {
      writeFileSync(draft, '', { flag: 'wx', mode: 0o600 });
      // A command under sudo must not leave a file that the service can't write.
      const { uid, gid } = statSync(stateDir);
      if (process.getuid?.() === 0 && uid !== 0) chownSync(draft, uid, gid);
      new Database(draft, true).close();
      publish(draft, path);
    } finally {
      for (const leftover of [draft, `${draft}-journal`]) rmSync(leftover, { force: true });
    }
  }

  /** Changes whenever another connection has committed. */
  get dataVersion(): number {
    return this.all<{ data_version: number }>('PRAGMA data_version')[0]?.data_version ?? 0;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#use(sql, (statement) => statement.all(values) as Row[]);
  }

  /** @returns How many rows it changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#use(sql, (statement) => statement.run(values).changes);
  }

  /** All of `work` is on the disk when this returns, or none of it if this throws. */
  transaction<T>(work: () => T): T {
    this.#connection.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.#connection.exec('COMMIT');
      return result;
    } catch (error) {
      // SQLite rolls back by itself on a full disk, and a second rollback would hide the cause.
      if (this.#connection.inTransaction) this.#connection.exec('ROLLBACK');
      throw error;
    }
  }

  close(): void {
    this.#statements.clear();
    this.#connection.close();
  }

  #use<T>(sql: string, use: (statement: Libsql.Statement) => T): T {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return use(statement);
  }

  #version(): number {
    const version = this.all<{ user_version: number }>('PRAGMA user_version')[0]?.user_version ?? 0;
    if (version > MIGRATIONS.length)
      throw new Error(`version ${version} needs a newer baudguard; upgrade it`);
    return version;
  }

  /** It reads the version again, since another process may have migrated while we waited for the lock. */
  #migrate(): void {
    for (const migration of MIGRATIONS.slice(this.#version())) this.#connection.exec(migration);
    this.#connection.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  }
}

/** Of two processes that make a ledger together, both get the first one's. */
function publish(draft: string, path: string): void {
  try {
    linkSync(draft, path);
  } catch (error) {
    // Otherwise the file system has no hard links, as FAT has none.
    if (errorCode(error) !== 'EEXIST') renameSync(draft, path);
  }
}
