import type { LogFormat } from '../flight-logs/formats.js';
import type { Config } from '../../schema/config.js';
import type { KernelEvent } from '../../schema/events.js';
import { fitFreshness, negligibleIntervalS } from './freshness.js';
import { Playback } from './playback.js';
import { warnOfMissing } from './stand-ins.js';
import { Survey } from './survey.js';
import { findLog, TelemetryPass, type Vehicle } from './telemetry.js';

/** The first pass runs no kernel, and takes about this share of the time. */
const SURVEY_SHARE = 0.3;

export interface RecordedFlight {
  format: LogFormat;
  /** Undefined if the log holds no PX4 or ArduPilot vehicle. */
  vehicle: Vehicle | undefined;
  /** The config for the kernel: the given one, with its age limits fitted to the log's rates. */
  config: Config;
  /** Every event for a kernel with `analysis: true`, ticks included, in batches. Read it once. */
  events: AsyncIterable<KernelEvent[]>;
  /** Complete once `events` has been read. */
  warnings(): string[];
}

/**
 * Opens a tlog, ULog, DataFlash log or flight record. It is read twice, in bounded memory: once here to
 * learn what it holds, and once for `events`.
 *
 * @throws UsageError if the file can't be read or is no flight log.
 */
export async function openFlight(
  path: string,
  givenConfig: Config,
  onProgress?: (fraction: number) => void,
): Promise<RecordedFlight> {
  const log = await findLog(path);
  const survey = new Survey(log.format);
  const first = new TelemetryPass(log, givenConfig.vehicle_system_id, negligibleIntervalS(givenConfig));
  for await (const readings of first.readings((fraction) => onProgress?.(fraction * SURVEY_SHARE))) {
    for (const reading of readings) survey.take(reading);
  }
  const { vehicle, warnings } = first;
  if (!vehicle || survey.isEmpty) {
    warnings.add('the log has no telemetry from a PX4 or ArduPilot vehicle, so nothing was judged');
  } else {
    if (!vehicle.multicopter)
      warnings.add(`the guard is made for multicopters, and this is a ${vehicle.airframe}`);
    warnOfMissing(survey, warnings);
  }
  const config = fitFreshness(givenConfig, survey, warnings);

  async function* events(): AsyncGenerator<KernelEvent[], void> {
    if (!vehicle) return;
    const playback = new Playback({ config, vehicle, survey, warnings, isOwnRecord: log.format === 'mcap' });
    const second = new TelemetryPass(log, config.vehicle_system_id);
    const batch: KernelEvent[] = [];
    for await (const readings of second.readings((fraction) =>
      onProgress?.(SURVEY_SHARE + fraction * (1 - SURVEY_SHARE)),
    )) {
      for (const reading of readings) playback.play(reading, batch);
      yield batch.splice(0);
    }
    playback.end(batch);
    yield batch;
  }
  return { format: log.format, vehicle, config, events: events(), warnings: () => warnings.list() };
}
