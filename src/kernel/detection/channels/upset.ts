// A vehicle that lies on its side, or stays upside down, has crashed or is about to. This needs no attitude target.
import { tiltOf } from '../../../geometry/quaternion.js';
import { radians } from '../../../geometry/trigonometry.js';
import { type Channel, YES_OR_NO } from '../channel.js';

const ON_ITS_SIDE_RAD = radians(70);
const UPSIDE_DOWN_RAD = radians(100);
/** Longer than a flip takes. */
const FLIP_S = 1.5;

interface State {
  uprightS: number | undefined;
}

const READS = ['attitude'] as const;

export const upset: Channel<State, 'upset', typeof READS> = {
  reads: READS,
  expects: { upset: { ...YES_OR_NO, suspects: 'attitude' } },
  initial: () => ({ uprightS: undefined }),

  observe(state, sample, { nowS, airborne, aloft }) {
    const tiltRad = tiltOf(sample.attitude);
    if (!airborne || tiltRad < UPSIDE_DOWN_RAD) state.uprightS = nowS;
    const isUpset = aloft ? nowS - (state.uprightS ??= nowS) > FLIP_S : airborne && tiltRad > ON_ITS_SIDE_RAD;
    return isUpset ? { upset: 1 } : undefined;
  },
};
