// What `Recorder` and its process say to each other.
import type { Batch } from './batch.js';
import type { FlightLog, NewFileReason, RecordOptions } from './flight-log.js';
import type { Gap } from './format.js';

export interface Setup extends Omit<RecordOptions, 'onProblem' | 'key'> {
  /** As PKCS #8. */
  key: Buffer | undefined;
  mayContinueFlight?: boolean;
}

/** `open` comes first, and only then. */
export type Request =
  | { type: 'open'; setup: Setup }
  | { type: 'write'; batch: Batch }
  | { type: 'mark_gap'; gap: Gap }
  | { type: 'start_file'; snapshot: string }
  | { type: 'close' };

/** The process's state after it has opened the log, and after each request. */
export interface Progress {
  type: 'progress';
  path: string;
  wantsNewFile: NewFileReason | undefined;
  failure: string | undefined;
  losses: { records: number; gaps: number };
  unwritten: FlightLog['unwritten'];
  freeMb: number | null;
  recordsTaken: number;
  startsTaken: number;
}

export type Reply =
  | Progress
  /** Its code has loaded, and from here on it waits only for the disk. */
  | { type: 'loaded'; kernelVersion: string }
  | { type: 'problem'; message: string }
  /** A file was deleted to keep to the space limit. */
  | { type: 'deleted'; name: string }
  /** The first file can't be written, and the process ends. */
  | { type: 'refused'; message: string };
