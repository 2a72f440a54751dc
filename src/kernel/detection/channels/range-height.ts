// A rangefinder measures the ground's rise and fall too, and a receiver's height wanders. Where the two show the
// same change and the estimate does not, it is the estimate that is wrong.
import type { Channel } from '../channel.js';
import { follow, isContinuous } from '../series.js';

const MEMORY_S = 60;
const MAX_AGE_S = 0.5;

interface State {
  estimateAmslM: number;
  range: { heightM: number; atS: number };
  /** The estimate's height less each sensor's, as it has lately been. */
  usual: { gpsM: number; rangeM: number; atS: number } | undefined;
}

const READS = ['global', 'range', 'gps'] as const;

export const rangeHeight: Channel<State, 'range_height', typeof READS> = {
  reads: READS,
  expects: { range_height: { sigma: 1.2, leastSigma: 0.5, unit: 'm', suspects: 'height' } },
  initial: () => ({ estimateAmslM: NaN, range: { heightM: NaN, atS: 0 }, usual: undefined }),

  observe(state, sample, { nowS, aloft, rangeHeightM }) {
    if (sample.type === 'global') state.estimateAmslM = sample.altitudeAmslM;
    if (sample.type === 'range') state.range = { heightM: rangeHeightM, atS: nowS };
    if (sample.type !== 'gps') return undefined;
    const [gpsM, rangeM] = [
      state.estimateAmslM - sample.altitudeAmslM,
      state.estimateAmslM - state.range.heightM,
    ];
    if (!aloft || !sample.hasFix || nowS - state.range.atS > MAX_AGE_S || !Number.isFinite(gpsM + rangeM))
      return undefined;

    const stepS = nowS - (state.usual?.atS ?? NaN);
    const usual =
      state.usual && (stepS === 0 || isContinuous(stepS)) ? state.usual : { gpsM, rangeM, atS: nowS };
    const toward = (fromM: number, toM: number) => follow(fromM, toM, nowS - usual.atS, MEMORY_S);
    state.usual = { gpsM: toward(usual.gpsM, gpsM), rangeM: toward(usual.rangeM, rangeM), atS: nowS };
    const [byGpsM, byRangeM] = [gpsM - usual.gpsM, rangeM - usual.rangeM];
    return { range_height: byGpsM * byRangeM > 0 ? Math.min(Math.abs(byGpsM), Math.abs(byRangeM)) : 0 };
  },
};
