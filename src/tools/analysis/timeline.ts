import type { Sample } from '../../schema/samples.js';
import { inSeconds, type Warnings } from './warnings.js';

/** Smaller steps back are records out of order. */
const STEP_BACK_S = 1;
/** Smaller steps forward are a recorder that stalled, or a link that dropped. */
const STEP_FORWARD_S = 10;
/** No logger pauses this long within one file. */
const MAX_GAP_S = 86_400;
/** With no word from the autopilot's clock, a shorter step is taken as a gap. */
const PLAUSIBLE_GAP_S = 60;
const CLOCKS_AGREE_S = 5;
/** How many readings may wait for the autopilot's clock. */
const MAX_WAITING = 1000;

/** `gap` says that telemetry is missing before this reading's samples. */
export interface Reading {
  stampUs: number;
  samples: Sample[];
  gap?: boolean;
  /** In a tlog: the vehicle's frames since the last reading with samples, heard and lost. */
  frames?: { heard: number; lost: number };
}

export const bootTimeOf = ({ samples }: Reading): number | undefined =>
  samples.find((sample) => sample.type === 'attitude')?.bootS;

/**
 * Restamps readings with time since the first, which never goes back and goes on across a clock's jumps.
 * A recorder's clock may jump forward too, and only the autopilot's own can tell that from a gap.
 */
export class Timeline {
  readonly #hasRecorderClock: boolean;
  readonly #warnings: Warnings;
  readonly #pass: (reading: Reading) => void;
  /** The newest stamp that was passed on, and its place on the timeline. */
  #last: { stampUs: number; timeUs: number } | undefined;
  #lastBoot: { bootS: number; timeUs: number } | undefined;
  /** The readings since a step that is not yet explained. */
  #waiting: Reading[] = [];

  constructor(hasRecorderClock: boolean, warnings: Warnings, pass: (reading: Reading) => void) {
    this.#hasRecorderClock = hasRecorderClock;
    this.#warnings = warnings;
    this.#pass = pass;
  }

  push(reading: Reading): void {
    if (this.#isStep(this.#waiting.at(-1), reading)) this.flush();
    if (this.#waiting.length === 0 && !this.#isStep(this.#last, reading)) {
      this.#place(reading);
      return;
    }
    this.#waiting.push(reading);
    if (bootTimeOf(reading) !== undefined || this.#waiting.length >= MAX_WAITING) this.flush();
  }

  /** Explains a step with what is known by now. */
  flush(): void {
    const waiting = this.#waiting;
    const [first, newest, last] = [waiting.at(0), waiting.at(-1), this.#last];
    if (!first || !newest || !last) return;
    this.#waiting = [];

    const stepS = (first.stampUs - last.stampUs) / 1e6;
    const bootAdvanceS = (bootTimeOf(newest) ?? NaN) - (this.#lastBoot?.bootS ?? NaN);
    const aroundUs = newest.stampUs - first.stampUs + last.timeUs - (this.#lastBoot?.timeUs ?? NaN);
    const trueStepS = bootAdvanceS - aroundUs / 1e6;
    const isGap = Number.isNaN(trueStepS)
      ? stepS <= PLAUSIBLE_GAP_S
      : Math.abs(stepS - trueStepS) <= CLOCKS_AGREE_S;

    if (!(isGap && stepS > 0 && stepS <= MAX_GAP_S)) {
      const flewOn = bootAdvanceS >= 0 && trueStepS <= STEP_FORWARD_S;
      const lostUs = flewOn ? Math.max(0, Math.round(trueStepS * 1e6)) : 0;
      this.#last = { stampUs: first.stampUs, timeUs: last.timeUs + lostUs };
      first.gap ||= !flewOn;
      const jump = `${stepS < 0 ? 'back' : 'forward'} ${inSeconds(Math.abs(stepS))}`;
      const message = `the log's clock jumps ${jump} at ${inSeconds(last.timeUs / 1e6)}; times go on from there`;
      this.#warnings.addOneOf('clock jumps', message);
    }
    for (const reading of waiting) this.#place(reading);
  }

  #isStep(before: { stampUs: number } | undefined, { stampUs }: Reading): boolean {
    const stepS = (stampUs - (before?.stampUs ?? stampUs)) / 1e6;
    return stepS < -STEP_BACK_S || stepS > (this.#hasRecorderClock ? STEP_FORWARD_S : MAX_GAP_S);
  }

  #place(reading: Reading): void {
    const last = (this.#last ??= { stampUs: reading.stampUs, timeUs: 0 });
    if (reading.stampUs > last.stampUs) {
      last.timeUs += reading.stampUs - last.stampUs;
      last.stampUs = reading.stampUs;
    }
    if (reading.samples.length === 0 && !reading.gap) return;
    const bootS = bootTimeOf(reading);
    if (bootS !== undefined) this.#lastBoot = { bootS, timeUs: last.timeUs };
    this.#pass({ stampUs: last.timeUs, samples: reading.samples, gap: reading.gap, frames: reading.frames });
  }
}
