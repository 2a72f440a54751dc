import type { LogFormat } from '../flight-logs/formats.js';
import { Kernel } from '../../kernel/kernel.js';
import { configSchema, type Config } from '../../schema/config.js';
import type { Profile } from '../../schema/profile.js';
import type { LogRecord } from '../../schema/records.js';
import type { AutopilotName, Sample } from '../../schema/samples.js';
import { AUTOPILOTS } from '../../kernel/vehicle/identity.js';
import { type Advised, Findings, type Intervention } from './findings.js';
import { openFlight } from './recorded-flight.js';

/** The recorder is slow to load, and most analyses write no record. */
const outFile = () => import('./out-file.js');

export interface AnalyzeOptions {
  config?: Config;
  profile?: Profile;
  /** Where to write the kernel's records, as a flight record marked as an analysis. */
  out?: string;
  onRecord?: (record: LogRecord) => void;
  onSample?: (sample: Sample, timeS: number) => void;
  /** From 0 to 1. */
  onProgress?: (fraction: number) => void;
}

/** What `analyze --json` prints. Its keys are public: add to them, never rename them. */
export interface Analysis {
  format: Exclude<LogFormat, 'dataflash_text'>;
  /** Null if the log holds no PX4 or ArduPilot vehicle. */
  autopilot: AutopilotName | null;
  airframe: string | null;
  duration_s: number;
  airborne_s: number;
  /** The part of it that was flown by hand with no position, where no agent could have flown. */
  no_position_s: number;
  cycles: number;
  warnings: string[];
  interventions: Intervention[];
  advisories: Advised[];
}

/**
 * Runs the kernel over a recorded flight, and tells when it would not have let an agent proceed.
 *
 * @throws UsageError if the file can't be read or is no flight log, or `out` can't be written.
 */
export async function analyzeFile(path: string, options: AnalyzeOptions = {}): Promise<Analysis> {
  const { profile, onRecord, onSample, out } = options;
  if (out !== undefined) await (await outFile()).checkOutFile(out);
  const flight = await openFlight(path, options.config ?? configSchema.parse({}), options.onProgress);
  const { config, vehicle } = flight;
  const kernel = new Kernel(config, [], { analysis: true, profile });
  const findings = new Findings(config.cycle_hz);

  async function run(write?: (record: LogRecord) => void): Promise<void> {
    for await (const events of flight.events) {
      for (const event of events) {
        if (event.type === 'sample') onSample?.(event.sample, event.timeNs / 1e9);
        for (const effect of kernel.step(event)) {
          if (effect.type !== 'record') continue;
          findings.take(effect.record);
          write?.(effect.record);
          onRecord?.(effect.record);
        }
      }
    }
  }
  await (out === undefined
    ? run()
    : (await outFile()).writeOutFile(out, { config, profile, snapshot: kernel.snapshot() }, run));

  const warnings = flight.warnings();
  if (findings.isAirborne) warnings.push('the log ends while the vehicle is airborne');
  if (vehicle && profile?.autopilot && profile.autopilot !== vehicle.autopilot) {
    const [fitted, flown] = [AUTOPILOTS[profile.autopilot].title, AUTOPILOTS[vehicle.autopilot].title];
    warnings.unshift(`the profile was fitted to ${fitted}, but this log is from ${flown}`);
  }
  return {
    format: flight.format === 'dataflash_text' ? 'dataflash' : flight.format,
    autopilot: vehicle?.autopilot ?? null,
    airframe: vehicle?.airframe ?? null,
    duration_s: findings.durationS,
    airborne_s: findings.airborneS,
    no_position_s: findings.noPositionS,
    cycles: findings.cycles,
    warnings,
    interventions: findings.interventions,
    advisories: findings.advisories,
  };
}
