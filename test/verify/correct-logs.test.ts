// The verifier must never accuse the real guard.
import { expect, it } from 'vitest';
import { describeVerdict } from '../../src/verify/describe.js';
import { verifyLog } from '../../src/verify/verify.js';
import { kindsIn, recordOf } from './flights.js';
import { randomFlight } from './random-flight.js';

const FLIGHTS = Number(process.env.BAUDGUARD_RANDOM_FLIGHTS ?? 8);
const FIRST_SEED = Number(process.env.BAUDGUARD_FIRST_SEED ?? 1);

it.each(Array.from({ length: FLIGHTS }, (_, index) => FIRST_SEED + index))(
  'finds no fault in random flight %i, whole or with a stretch lost',
  async (seed) => {
    const rig = randomFlight(seed);
    const whole = await verifyLog(await recordOf(rig));
    expect(whole.verdict, describeVerdict(whole)).toBe(rig.config.monitor ? 'inconclusive' : 'holds');
    expect(kindsIn(whole)).toEqual([]);

    const from = (seed * 997) % rig.records.length;
    const holed = await verifyLog(await recordOf(rig, { lose: [from, from + ((seed * 31) % 400) + 1] }));
    expect([holed.verdict, kindsIn(holed)], describeVerdict(holed)).toEqual(['inconclusive', []]);
  },
);
