// Our own flight record as a log to analyse: what the autopilot said, without what the guard made of it.
import { parseFrame } from '../../kernel/mavlink/frame.js';
import { visionIn } from '../../kernel/vehicle/telemetry.js';
import type { EntryOf } from '../../record/entries.js';
import { LIBRARY, OPENING_TOPIC } from '../../record/format.js';
import { readEntries, readOpening } from '../../record/reader.js';
import { FormatVersionError } from '../../record/versions.js';
import { UsageError } from '../../schema/usage-error.js';
import type { LogEntry } from '../flight-logs/entry.js';

const TYPES = ['header', 'opening', 'frame', 'loss', 'malformed'] as const;

export async function* readOwnRecord(path: string): AsyncGenerator<LogEntry[], void> {
  let autopilotLink: string | undefined;
  let damagedPlaces = 0;

  function logEntriesOf(entry: EntryOf<(typeof TYPES)[number]>): LogEntry[] {
    const stampUs = Math.floor(Math.round(entry.timeS * 1e9) / 1000);
    switch (entry.type) {
      case 'header':
        if (entry.library === LIBRARY) return [];
        throw new UsageError('it is an MCAP file that baudguard did not record');
      case 'opening':
        if (entry.opening.analysis)
          throw new UsageError('it is an analysis, which holds no telemetry; give the original log');
        autopilotLink = entry.opening.links.find(({ role }) => role === 'autopilot')?.id;
        return [{ type: 'samples', stampUs, samples: [] }];
      case 'frame':
        return entry.frame.link === autopilotLink ||
          (entry.frame.verdict === 'passed' && visionIn(parseFrame(entry.frame.bytes)))
          ? [{ type: 'frame', stampUs, bytes: entry.frame.bytes }]
          : [];
      case 'malformed':
        if (entry.topic === OPENING_TOPIC) throw new UsageError('its opening is not as baudguard writes it');
        damagedPlaces++;
        return [{ type: 'gap', stampUs }];
      case 'loss':
        if (entry.cause === 'cut')
          return [{ type: 'warning', message: 'the log is cut short; everything before the cut was read' }];
        if (entry.cause === 'damage') damagedPlaces++;
        return autopilotLink === undefined ? [] : [{ type: 'gap', stampUs }];
    }
  }

  try {
    for await (const entries of readEntries(path, TYPES)) yield entries.flatMap(logEntriesOf);
  } catch (error) {
    // The caller names the file.
    throw error instanceof FormatVersionError ? new UsageError(error.reason) : error;
  }
  if (damagedPlaces > 0) yield [{ type: 'warning', message: `damaged parts were skipped: ${damagedPlaces}` }];
}

/** Whether the file is what an earlier `analyze --out` wrote. */
export async function isAnalysis(path: string): Promise<boolean> {
  try {
    return (await readOpening(path))?.opening.analysis ?? false;
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}
