// The first pass over a log: which streams it has, and how often they usually come.
import type { LogFormat } from '../flight-logs/formats.js';
import type { Sample } from '../../schema/samples.js';
import { OldFirmwareSigns } from './old-firmware.js';
import type { Reading } from './timeline.js';

const BUCKET_US = 50_000;
/** A stream slower than 10 s is no telemetry to judge a flight by. */
const BUCKETS = 200;
const USUAL_SHARE = 0.95;
/** A longer interval is an outage, however often it happens. */
const OUTAGE_MEDIANS = 5;
/** Fewer intervals than this tell nothing of a rate. */
const MIN_INTERVALS = 5;

const sum = (counts: Uint32Array) => counts.reduce((total, count) => total + count);

/** The bucket by which `share` of a histogram's counts are reached. */
function quantile(counts: Uint32Array, share: number): number {
  let left = share * sum(counts);
  return counts.findIndex((count) => (left -= count) <= 0);
}

class Stream {
  readonly #intervals = new Uint32Array(BUCKETS + 1);
  #lastUs: number | undefined;

  hear(stampUs: number): void {
    const bucket = Math.round((stampUs - (this.#lastUs ?? NaN)) / BUCKET_US);
    if (bucket <= BUCKETS) this.#intervals[bucket] = (this.#intervals[bucket] ?? 0) + 1;
    this.#lastUs = stampUs;
  }

  get usualIntervalS(): number {
    if (sum(this.#intervals) < MIN_INTERVALS) return 0;
    const median = quantile(this.#intervals, 0.5);
    const withoutOutages = this.#intervals.subarray(0, OUTAGE_MEDIANS * (median + 1));
    return (quantile(withoutOutages, USUAL_SHARE) * BUCKET_US) / 1e6;
  }
}

export class Survey {
  /** Rates often differ on the ground, and only the flight's matter. */
  readonly #whileArmed = new Map<Sample['type'], Stream>();
  readonly #always = new Map<Sample['type'], Stream>();
  readonly #oldFirmware = new OldFirmwareSigns();
  readonly #format: LogFormat;
  #armed = false;

  constructor(format: LogFormat) {
    this.#format = format;
  }

  take({ stampUs, samples }: Reading): void {
    for (const sample of samples) {
      if (sample.type === 'heartbeat') this.#armed = sample.armed;
      if (sample.type === 'global') this.#oldFirmware.take(sample);
      for (const streams of this.#armed ? [this.#always, this.#whileArmed] : [this.#always]) {
        const stream = streams.get(sample.type) ?? new Stream();
        streams.set(sample.type, stream);
        stream.hear(stampUs);
      }
    }
  }

  get isEmpty(): boolean {
    return this.#always.size === 0;
  }

  /** Later firmware has an estimator status, so a fault in its height is not mistaken for age. */
  get isOldFirmware(): boolean {
    return this.#oldFirmware.areConvincing && !this.has('estimator') && !this.has('position');
  }

  /** A DataFlash log with no filter's records has only the GPS receiver's velocity. */
  get hasLoosePosition(): boolean {
    return (
      this.isOldFirmware ||
      (this.#format.startsWith('dataflash') && this.has('global') && !this.has('position'))
    );
  }

  has(type: Sample['type']): boolean {
    return this.#always.has(type);
  }

  /** The interval that 95 in 100 of a stream's don't exceed; 0 if that is not known. */
  usualIntervalS(type: Sample['type']): number {
    return (this.#whileArmed.get(type) ?? this.#always.get(type))?.usualIntervalS ?? 0;
  }
}
