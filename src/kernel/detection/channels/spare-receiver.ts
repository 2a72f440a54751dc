// What the receivers say of each other, and of their signals. A spare one should keep its fix, and stay beside the one in use.
import { offsetNedM } from '../../../geometry/place.js';
import { horizontalLength } from '../../../geometry/vector.js';
import type { GpsSample } from '../../../schema/samples.js';
import { type Channel, type Errors, YES_OR_NO } from '../channel.js';

/** Each fix is up to this old, and a receiver may be off by this many of its own sigmas. */
const MAX_DELAY_S = 0.4;
const ACCURACY_SIGMAS = 2;

interface State {
  inUse: { fix: GpsSample; atS: number } | undefined;
  /** By receiver, in this flight. */
  fixS: Partial<Record<number, number>>;
}

type Name = 'gps_spare' | 'gps_receivers' | 'gps_jamming' | 'gps_spoofing';

const READS = ['interference', 'gps', 'spare_gps'] as const;

export const spareReceiver: Channel<State, Name, typeof READS> = {
  reads: READS,
  expects: {
    gps_spare: YES_OR_NO,
    gps_jamming: YES_OR_NO,
    gps_spoofing: YES_OR_NO,
    gps_receivers: { sigma: 2, leastSigma: 1, unit: 'm', suspects: 'position' },
  },
  initial: () => ({ inUse: undefined, fixS: {} }),

  observe(state, sample, { nowS, airborne, maxGpsAgeS }) {
    if (sample.type === 'interference')
      return { gps_jamming: Number(sample.isJammed), gps_spoofing: Number(sample.isSpoofed) };
    const { receiver = 0, hasFix } = sample;
    if (!airborne) state.fixS = {};
    else if (hasFix) state.fixS[receiver] = nowS;
    if (sample.type === 'gps') {
      state.inUse = hasFix ? { fix: sample, atS: nowS } : undefined;
      const spareFixS = state.fixS[1 - receiver];
      return hasFix && spareFixS !== undefined
        ? { gps_spare: Number(nowS - spareFixS > maxGpsAgeS) }
        : undefined;
    }

    const { inUse } = state;
    if (!airborne || !hasFix || !inUse || inUse.fix.receiver === sample.receiver) return undefined;
    const { fix, atS } = inUse;
    const speedMps = horizontalLength([...fix.velocityNeMps, 0]);
    const excusedM =
      speedMps * (MAX_DELAY_S + nowS - atS) +
      ACCURACY_SIGMAS * Math.max(fix.accuracyM ?? 0, sample.accuracyM ?? 0);
    const errors: Errors<Name> = {
      gps_receivers: Math.max(0, horizontalLength(offsetNedM(fix, sample)) - excusedM) || 0,
    };
    return errors;
  },
};
