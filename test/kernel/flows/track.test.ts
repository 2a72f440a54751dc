import { expect, test } from 'vitest';
import { paceFor } from '../../../src/kernel/flows/pace.js';
import { advance, newTrack, targetOn } from '../../../src/kernel/flows/track.js';
import { px4 } from '../../../src/kernel/vehicle/px4.js';

const STEP_S = 0.01;

/**
 * PX4's position loop at its default gains. Unlike our simulator it does not smooth a position target.
 * `pushMps2` is the wind's, and `rate` is how fast the vehicle's time runs against the guard's.
 */
function flyOnPx4(limitMps, { pushMps2 = () => 0, rate = () => 1 }) {
  const pace = paceFor({ max_speed_mps: limitMps }, { type: 'goto', speed_mps: limitMps }, px4);
  const track = newTrack(
    [
      [0, 0, -5],
      [25 * limitMps, 0, -5],
    ],
    pace,
    0,
  );
  let [northM, speedMps, leanMps2, integralMps2, targetM, topMps] = [0, 0, 0, 0, 0, 0];
  for (let tick = 0; tick < 4500; tick++) {
    const nowS = tick * STEP_S;
    if (tick % 10 === 0) {
      advance(track, { positionNedM: [northM, 0, -5], velocityNedMps: [speedMps, 0, 0] }, nowS);
      targetM = targetOn(track)[0];
    }
    const stepS = STEP_S * rate(nowS);
    const accelerationMps2 = leanMps2 + pushMps2(nowS) - 0.1 * speedMps;
    const errorMps = Math.min(0.95 * (targetM - northM), 12) - speedMps;
    integralMps2 += 0.4 * errorMps * stepS;
    leanMps2 += ((1.8 * errorMps + integralMps2 - 0.2 * accelerationMps2 - leanMps2) * stepS) / 0.2;
    speedMps += accelerationMps2 * stepS;
    northM += speedMps * stepS;
    topMps = Math.max(topMps, speedMps);
  }
  return { share: topMps / limitMps, missM: Math.abs(northM - 25 * limitMps) };
}

const HINDRANCES = {
  nothing: () => ({}),
  'a headwind that dies away': (limitMps) => ({
    pushMps2: (nowS) => -0.3 * limitMps * Math.max(0, 1 - Math.abs(nowS - 10) / 8),
  }),
  'a pause of its clock': () => ({ rate: (nowS) => (nowS > 8 && nowS < 8.5 ? 0 : 1) }),
  'a slow clock': () => ({ rate: () => 0.8 }),
};

test.each(Object.keys(HINDRANCES))('PX4 does not speed to catch up with its target after %s', (name) => {
  for (const limitMps of [1, 3, 6, 10]) {
    const { share, missM } = flyOnPx4(limitMps, HINDRANCES[name](limitMps));
    expect(share).toBeGreaterThan(0.8);
    expect(share).toBeLessThan(1);
    expect(missM).toBeLessThan(0.4);
  }
});
