import type { AutopilotName, Sample } from '../../schema/samples.js';

/** Stamps are whole microseconds on the log's own clock, which may step either way. */
export type StampedEntry =
  /** One whole MAVLink frame, from anyone. */
  | { type: 'frame'; stampUs: number; bytes: Uint8Array }
  /** What one record says of the vehicle. With no samples it only tells the time. */
  | { type: 'samples'; stampUs: number; samples: Sample[] }
  /** The logger says that it lost records here. */
  | { type: 'gap'; stampUs: number };

/** What a reader finds in a log. The first stamp is the log's time zero. */
export type LogEntry =
  | StampedEntry
  /** A later one corrects an earlier one. `mavType` is a MAV_TYPE. */
  | { type: 'vehicle'; autopilot: AutopilotName; mavType: number }
  | { type: 'warning'; message: string };

export type Emit = (entry: LogEntry) => void;

export interface Selection {
  /** A measurement that comes again within this time may be left out. A change of state never is. */
  thinToS?: number;
  /** The IMU's records are most of a log, and only dead reckoning needs them. */
  readsImu?: boolean;
}

/** One format's way from bytes to entries. */
export interface RecordParser {
  /**
   * Takes the record that begins at `start`, and returns its length; or `incomplete`, to be asked again
   * with more bytes; or `damaged`, to be asked about the next byte.
   *
   * @param inStep Whether a record ended at `start`. After damage, a parser must be harder to convince.
   */
  take(bytes: Buffer, start: number, inStep: boolean): number | 'incomplete' | 'damaged';
  /** Emits whatever it still holds. */
  end(): void;
}
