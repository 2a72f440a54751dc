import { stat } from 'node:fs/promises';
import { placeWhole } from '../export/output-file.js';
import { FlightLog, type RecordOptions } from '../record/flight-log.js';
import type { LogRecord } from '../schema/records.js';
import { UsageError } from '../schema/usage-error.js';
import { isAnalysis } from './own-record.js';

/** Only an earlier analysis or an empty file may be replaced. No input is either, so none is ever lost. */
export async function checkOutFile(path: string): Promise<void> {
  const refusal = (cause: string) => new UsageError(`cannot write ${path}: ${cause}`);
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isDirectory() || path.endsWith('/')) throw refusal('it is a folder; give a file name');
  if (stats && !(stats.isFile() && (stats.size === 0 || (await isAnalysis(path))))) {
    throw refusal('it exists and is not an earlier analysis; choose another name');
  }
}

/** Writes the records that `run` gives as the record of an analysis, whole or not at all. */
export function writeOutFile(
  path: string,
  options: Pick<RecordOptions, 'config' | 'profile' | 'snapshot'>,
  run: (write: (record: LogRecord) => void) => Promise<void>,
): Promise<void> {
  const onProblem = (problem: string) => {
    throw new UsageError(`${path} was not written: ${problem}`);
  };
  return placeWhole(path, async (directory) => {
    const log = await FlightLog.open({ ...options, directory, analysis: true, links: [], onProblem });
    try {
      await run((record) => log.write(record));
    } finally {
      await log.close();
    }
    return log.path;
  });
}
