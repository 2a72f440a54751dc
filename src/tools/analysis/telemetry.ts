// One pass over a log of any format: one vehicle's samples, on one timeline.
import { stat } from 'node:fs/promises';
import type { LogEntry } from '../flight-logs/entry.js';
import { formatOf, readEntries, type LogFormat } from '../flight-logs/formats.js';
import { Thinning } from '../flight-logs/thinning.js';
import { errorText } from '../../record/error-text.js';
import { parseFrame } from '../../kernel/mavlink/frame.js';
import type { Sample } from '../../schema/samples.js';
import { UsageError } from '../../schema/usage-error.js';
import { airframeOf, identify, type Identity } from '../../kernel/vehicle/identity.js';
import { sampleIn, visionIn } from '../../kernel/vehicle/telemetry.js';
import { Links } from './links.js';
import { Timeline, type Reading } from './timeline.js';
import { inSeconds, Warnings } from './warnings.js';

/** An autopilot logs some topics at hundreds of hertz, but the guard hears none much above 50. */
const LIVE_INTERVAL_S = 0.015;
/** Less is frames out of order. */
const NOTABLE_LATENESS_S = 0.5;

export interface LogFile {
  path: string;
  format: LogFormat;
  sizeBytes: number;
}

export type Vehicle = Omit<Identity, 'systemId' | 'componentId'>;

/** Anything but a refusal or the system's own error is a bug, and stays as it is. */
function unreadable(path: string, error: unknown): unknown {
  const isExpected = error instanceof UsageError || (error instanceof Error && 'errno' in error);
  if (!isExpected) return error;
  return new UsageError(`cannot analyze ${path}: ${errorText(error.cause ?? error)}`);
}

/** @throws UsageError if the file can't be read or is no flight log. */
export async function findLog(path: string): Promise<LogFile> {
  try {
    const stats = await stat(path);
    if (stats.isDirectory()) throw new UsageError('it is a folder, and not a log');
    if (!stats.isFile())
      throw new UsageError('it is read twice, so it must be a file, not a pipe or a device');
    return { path, format: await formatOf(path, stats.size), sizeBytes: stats.size };
  } catch (error) {
    throw unreadable(path, error);
  }
}

export class TelemetryPass {
  readonly warnings = new Warnings();
  /** Final once the pass has ended. */
  vehicle: Vehicle | undefined;
  readonly #log: LogFile;
  readonly #wantedSystemId: number | undefined;
  #source: Identity | undefined;
  readonly #otherSystemIds = new Set<number>();
  readonly #links = new Links();
  #frames = { heard: 0, lost: 0 };
  readonly #skimS: number;
  readonly #thinning: Thinning<number>;

  /** @param skimS A message that comes again within this time need not be decoded. */
  constructor(log: LogFile, wantedSystemId: number | undefined, skimS = 0) {
    this.#skimS = skimS;
    this.#thinning = new Thinning(skimS);
    this.#log = log;
    this.#wantedSystemId = wantedSystemId;
  }

  async *readings(onProgress?: (fraction: number) => void): AsyncGenerator<Reading[], void> {
    const { path, format, sizeBytes } = this.#log;
    const readings: Reading[] = [];
    const timeline = new Timeline(format === 'tlog', this.warnings, (reading) => readings.push(reading));
    // The MCAP code takes as long to load as a short log does to analyse.
    const batches =
      format === 'mcap'
        ? (await import('./own-record.js')).readOwnRecord(path)
        : readEntries(path, format, {
            sizeBytes,
            onProgress,
            thinToS: Math.max(this.#skimS, LIVE_INTERVAL_S),
          });
    try {
      for await (const entries of batches) {
        for (const entry of entries) this.#take(entry, timeline);
        yield readings.splice(0);
      }
    } catch (error) {
      throw unreadable(path, error);
    }
    timeline.flush();
    yield readings;
    const { latenessS } = this.#links;
    if (latenessS >= NOTABLE_LATENESS_S)
      this.warnings.add(
        `the vehicle was heard twice, once up to ${inSeconds(latenessS)} late; the late frames were left out`,
      );
    if (this.#otherSystemIds.size > 0) {
      const others = [...this.#otherSystemIds].join(', ');
      this.warnings.add(
        `other vehicles were left out (system ${others}); vehicle_system_id in --config picks one`,
      );
    }
  }

  #take(entry: LogEntry, timeline: Timeline): void {
    switch (entry.type) {
      case 'frame': {
        const samples = this.#samplesIn(entry.bytes, entry.stampUs);
        timeline.push({ stampUs: entry.stampUs, samples, frames: this.#frames });
        if (samples.length > 0) this.#frames = { heard: 0, lost: 0 };
        return;
      }
      case 'samples':
        timeline.push(entry);
        return;
      case 'gap':
        timeline.push({ stampUs: entry.stampUs, samples: [], gap: true });
        return;
      case 'vehicle':
        this.vehicle = { autopilot: entry.autopilot, ...airframeOf(entry.mavType) };
        return;
      case 'warning':
        this.warnings.add(entry.message);
        return;
    }
  }

  /** Only the autopilot's own component is telemetry, but for what a vision system tells it. */
  #samplesIn(bytes: Uint8Array, stampUs: number): Sample[] {
    const frame = parseFrame(bytes);
    const identity = identify(frame);
    if (identity) {
      const isWanted =
        identity.systemId === (this.#source?.systemId ?? this.#wantedSystemId ?? identity.systemId);
      if (isWanted) this.vehicle = this.#source ??= identity;
      else this.#otherSystemIds.add(identity.systemId);
    }
    if (frame.systemId !== this.#source?.systemId || frame.componentId !== this.#source.componentId) {
      const vision = this.#source && !this.#otherSystemIds.has(frame.systemId) && visionIn(frame);
      return vision ? [vision] : [];
    }
    if (this.#log.format === 'tlog') {
      if (this.#links.isLate(frame, stampUs)) return [];
      this.#frames.heard++;
      this.#frames.lost += this.#links.lost;
    }
    if (!this.#thinning.keeps(frame.messageId, stampUs)) return [];
    const sample = sampleIn(frame);
    return sample ? [sample] : [];
  }
}
