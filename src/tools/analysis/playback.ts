import type { Config } from '../../schema/config.js';
import type { KernelEvent } from '../../schema/events.js';
import type { Sample } from '../../schema/samples.js';
import { gpsStepS } from './freshness.js';
import { RadioLosses } from './radio-losses.js';
import { StandIns } from './stand-ins.js';
import type { Survey } from './survey.js';
import type { Vehicle } from './telemetry.js';
import { bootTimeOf, type Reading } from './timeline.js';
import { inSeconds, type Warnings } from './warnings.js';

/** Further back than any reordering on a link. */
const REBOOT_STEP_S = 2;
/** An autopilot whose streams have stopped still sends a heartbeat each second. */
const HEARTBEAT_LOST_S = 1.5;
/** Bounds the cycles that one step of the clock can cost. */
const MAX_SILENCE_S = 60;

export interface PlaybackOptions {
  config: Config;
  vehicle: Vehicle;
  survey: Survey;
  warnings: Warnings;
  /** The guard itself made the log, so the autopilot's silences are ones that the guard heard. */
  isOwnRecord: boolean;
}

/** Turns readings into the kernel's events: samples, ticks between them, boots and gaps. */
export class Playback {
  readonly #options: PlaybackOptions;
  readonly #periodNs: number;
  readonly #losses: RadioLosses;
  #standIns: StandIns | undefined;
  #nextTickNs = 0;
  #lastNs = 0;
  #bootS = 0;
  #isGapPending = false;
  #hasAttitudeSinceGap = false;

  constructor(options: PlaybackOptions) {
    this.#options = options;
    this.#losses = new RadioLosses(options.config);
    this.#periodNs = Math.round(1e9 / options.config.cycle_hz);
  }

  play(reading: Reading, events: KernelEvent[]): void {
    this.#isGapPending ||= reading.gap === true;
    if (reading.samples.length === 0) return;
    const timeNs = reading.stampUs * 1000;
    const emit = (sample: Sample) => events.push({ type: 'sample', timeNs, sample });
    const { vehicle, survey, warnings } = this.#options;

    const silenceS = (timeNs - this.#lastNs) / 1e9;
    const isLossy = this.#losses.explainSilence(reading);
    if (!this.#standIns) {
      this.#skipTicksTo(timeNs);
    } else if (this.#isGapPending || silenceS > this.#longestSilenceS()) {
      this.#skipTicksTo(timeNs);
      events.push({ type: 'gap', timeNs });
      this.#hasAttitudeSinceGap = false;
      const message = `the log has a gap of ${inSeconds(silenceS)} at ${inSeconds(this.#lastNs / 1e9)}, which is not judged`;
      if (silenceS >= 0.05) warnings.addOneOf('gaps', message);
    } else if (isLossy) {
      this.#skipTicksTo(timeNs);
      events.push({ type: 'gap', timeNs });
      warnings.addOneOf(
        'losses',
        `the radio lost frames before ${inSeconds(timeNs / 1e9)}, which is no fault of the vehicle`,
      );
    }
    this.#isGapPending = false;
    this.#lastNs = timeNs;
    for (; this.#nextTickNs < timeNs; this.#nextTickNs += this.#periodNs) {
      events.push({ type: 'tick', timeNs: this.#nextTickNs });
    }

    const bootS = bootTimeOf(reading);
    if (bootS !== undefined) {
      if (bootS < this.#bootS - REBOOT_STEP_S) {
        warnings.addOneOf('restarts', `the autopilot restarts at ${inSeconds(timeNs / 1e9)}`);
        this.#standIns = undefined;
      }
      this.#bootS = bootS;
      this.#hasAttitudeSinceGap = true;
    }
    if (!this.#standIns) {
      events.push({
        type: 'boot',
        timeNs,
        autopilot: vehicle.autopilot,
        rotors: vehicle.rotors,
        gpsStepS: gpsStepS(survey),
      });
      this.#standIns = new StandIns(survey);
      this.#standIns.atBoot().forEach(emit);
    }
    for (const sample of reading.samples) this.#standIns.around(sample).forEach(emit);
  }

  /** Judges the samples that came after the last tick. */
  end(events: KernelEvent[]): void {
    if (this.#standIns) events.push({ type: 'tick', timeNs: this.#nextTickNs });
  }

  /** When every stream stops at once, it is the logger or its radio that stopped. */
  #longestSilenceS(): number {
    const { config, isOwnRecord } = this.#options;
    if (isOwnRecord) return MAX_SILENCE_S;
    const halfLimitS = config.level.max_attitude_age_s / 2;
    return this.#hasAttitudeSinceGap ? halfLimitS : Math.max(halfLimitS, HEARTBEAT_LOST_S);
  }

  #skipTicksTo(timeNs: number): void {
    this.#nextTickNs = Math.ceil(timeNs / this.#periodNs) * this.#periodNs;
  }
}
