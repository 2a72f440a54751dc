// Which of two GPS receivers the vehicle flies by. MAVLink doesn't say, so the estimate must: an autopilot
// leaves a receiver that has no fix, and its estimate follows the one that it uses.
import { offsetNedM } from '../../geometry/place.js';
import { horizontalLength } from '../../geometry/vector.js';
import type { GlobalSample, GpsSample, Sample } from '../../schema/samples.js';

/** A little over the period of the slowest receiver. */
const SILENT_S = 1.2;
/** The other must be nearer to the estimate by this, and by what the vehicle flies while a fix is under way. */
const NEARER_M = 1.5;
const MAX_DELAY_S = 0.4;

/** A sample, in which only the receiver in use is `gps`. */
export type Evidence = Sample | (Omit<GpsSample, 'type'> & { type: 'spare_gps' });

export interface Receivers {
  inUse: number;
  /** Each one's last word, and how far from the estimate that was. */
  last: Partial<Record<number, { hasFix: boolean; missM: number; atS: number }>>;
  estimate: GlobalSample | undefined;
}

export const newReceivers = (): Receivers => ({ inUse: 0, last: {}, estimate: undefined });

function choose({ inUse, last, estimate }: Receivers, nowS: number): number {
  const [own, other] = [last[inUse], last[1 - inUse]];
  if (!other?.hasFix || nowS - other.atS > SILENT_S) return inUse;
  if (!own?.hasFix || nowS - own.atS > SILENT_S) return 1 - inUse;
  const marginM = NEARER_M + MAX_DELAY_S * (estimate ? horizontalLength(estimate.velocityNedMps) : 0);
  return other.missM + marginM < own.missM ? 1 - inUse : inUse;
}

function missM({ estimate }: Receivers, fix: GpsSample): number {
  return estimate ? horizontalLength(offsetNedM(estimate, fix)) : NaN;
}

/** The sample as it is, unless it is a fix of the receiver that is not in use. */
export function withSpareSetApart(receivers: Receivers, sample: Sample, nowS: number): Evidence {
  if (sample.type === 'global') receivers.estimate = sample;
  if (sample.type !== 'gps') return sample;
  const { receiver = 0, hasFix } = sample;
  receivers.last[receiver] = { hasFix, missM: missM(receivers, sample), atS: nowS };
  receivers.inUse = choose(receivers, nowS);
  return receiver === receivers.inUse ? sample : { ...sample, type: 'spare_gps' };
}
