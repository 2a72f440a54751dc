import { mkdir, mkdtemp, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { describeSystemError } from '../links/system-error.js';
import { FlightLog, type RecordOptions } from '../record/flight-log.js';
import type { LogRecord } from '../schema/records.js';
import { UsageError } from '../schema/usage-error.js';
import { isAnalysis } from './own-record.js';

type Options = Pick<RecordOptions, 'config' | 'profile' | 'snapshot'>;

const unwritable = (path: string, cause: unknown) =>
  new UsageError(`cannot write ${path}: ${describeSystemError(cause)}`);

/** The record of an analysis. It is written aside, and takes its name only once it is whole. */
class OutFile {
  readonly #path: string;
  readonly #log: FlightLog;
  readonly #problems: string[];

  private constructor(path: string, log: FlightLog, problems: string[]) {
    this.#path = path;
    this.#log = log;
    this.#problems = problems;
  }

  static async open(path: string, options: Options): Promise<OutFile> {
    const problems: string[] = [];
    let directory: string | undefined;
    try {
      await mkdir(dirname(path), { recursive: true });
      directory = await mkdtemp(join(dirname(path), '.baudguard-'));
      const onProblem = (message: string) => problems.push(message);
      const log = await FlightLog.open({ ...options, directory, analysis: true, links: [], onProblem });
      return new OutFile(path, log, problems);
    } catch (error) {
      if (directory !== undefined) await rm(directory, { recursive: true });
      throw unwritable(path, error);
    }
  }

  write(record: LogRecord): void {
    this.#log.write(record);
    this.#stopAtProblem();
  }

  async finish(): Promise<void> {
    await this.#log.close();
    this.#stopAtProblem();
    await rename(this.#log.path, this.#path).catch((error: unknown) => {
      throw unwritable(this.#path, error);
    });
  }

  async cleanUp(): Promise<void> {
    await this.#log.close();
    await rm(dirname(this.#log.path), { recursive: true });
  }

  #stopAtProblem(): void {
    const [problem] = this.#problems;
    if (problem !== undefined) throw new UsageError(`${this.#path} was not written: ${problem}`);
  }
}

/** Only an earlier analysis or an empty file may be replaced. No input is either, so none is ever lost. */
export async function claimOutFile(path: string): Promise<{ open(options: Options): Promise<OutFile> }> {
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isDirectory() || path.endsWith('/')) throw unwritable(path, 'it is a folder; give a file name');
  if (stats && !(stats.isFile() && (stats.size === 0 || (await isAnalysis(path))))) {
    throw unwritable(path, 'it exists and is not an earlier analysis; choose another name');
  }
  return { open: (options) => OutFile.open(path, options) };
}
