// The vehicle should tilt as its controller asks. It follows with a lag, so any tilt that was asked for
// in the last moments will do. Heading is left out: a healthy vehicle can take seconds to turn.
// Until it has, PX4 keeps the tilt in the earth's frame and ArduCopter may keep roll and pitch, so either will do.
import { inverse, type Quaternion, rotate } from '../../../geometry/quaternion.js';
import { degrees } from '../../../geometry/trigonometry.js';
import { distanceToPath, length, type Vector3 } from '../../../geometry/vector.js';
import type { Channel } from '../channel.js';
import { remember } from '../series.js';

const MAX_LAG_S = 0.8;
/** A hard manoeuvre can hide between targets that are further apart. */
const MAX_TARGET_AGE_S = 0.35;
const DOWN: Vector3 = [0, 0, 1];

/** The body's down axis in the earth's frame, and the earth's in the body's. */
interface Tilt {
  inEarth: Vector3;
  inBody: Vector3;
}

interface State {
  targets: ({ atS: number } & Tilt)[];
  /** The newest tilt, if it has not been scored. It waits for the next target, which may explain it. */
  tilt: Tilt | undefined;
}

const tiltIn = (attitude: Quaternion): Tilt => ({
  inEarth: rotate(attitude, DOWN),
  inBody: rotate(inverse(attitude), DOWN),
});

const READS = ['attitude', 'attitude_target'] as const;

export const attitudeTracking: Channel<State, 'attitude_tracking', typeof READS> = {
  reads: READS,
  expects: { attitude_tracking: { sigma: 9, leastSigma: 3, unit: 'deg', suspects: 'attitude' } },
  initial: () => ({ targets: [], tilt: undefined }),

  observe(state, sample, { bootS, aloft }) {
    if (sample.type === 'attitude') state.tilt = tiltIn(sample.attitude);
    if (sample.type !== 'attitude_target') return undefined;
    const { targets, tilt } = state;
    state.tilt = undefined;
    const [w, x, y, z] = sample.attitude;
    // A log may hold zeros or NaN where there was no attitude to follow.
    const isAttitude = Math.abs(w * w + length([x, y, z]) * length([x, y, z]) - 1) < 0.1;
    if (!aloft || !isAttitude || !(bootS - (targets.at(-1)?.atS ?? bootS) <= MAX_TARGET_AGE_S))
      targets.length = 0;
    if (!isAttitude) return undefined;

    remember(targets, { atS: bootS, ...tiltIn(sample.attitude) }, MAX_LAG_S);
    if (!tilt || bootS - (targets[0]?.atS ?? bootS) < MAX_LAG_S) return undefined;
    // A chord of the unit sphere is within 3% of its angle up to 45°.
    const chordIn = (frame: keyof Tilt) =>
      distanceToPath(
        tilt[frame],
        targets.map((target) => target[frame]),
      );
    return { attitude_tracking: degrees(Math.min(chordIn('inEarth'), chordIn('inBody'))) };
  },
};
