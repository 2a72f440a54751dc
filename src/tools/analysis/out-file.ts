import { placeWhole, requireReplaceable } from '../export/output-file.js';
import { FlightLog, type RecordOptions } from '../../record/flight-log.js';
import type { LogRecord } from '../../schema/records.js';
import { UsageError } from '../../schema/usage-error.js';
import { isAnalysis } from './own-record.js';

export const checkOutFile = (path: string) => requireReplaceable(path, 'an earlier analysis', isAnalysis);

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
