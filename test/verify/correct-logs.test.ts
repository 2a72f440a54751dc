// The verifier must never accuse the real guard.
import { common } from 'node-mavlink';
import { expect, it } from 'vitest';
import { describeVerdict } from '../../src/verify/describe.js';
import { verifyLog } from '../../src/verify/verify.js';
import { Rig } from '../kernel/rig.js';
import { kindsIn, recordOf } from './flights.js';
import { randomFlight } from './random-flight.js';

const FLIGHTS = Number(process.env.BAUDGUARD_RANDOM_FLIGHTS ?? 6);
const FIRST_SEED = Number(process.env.BAUDGUARD_FIRST_SEED ?? 1);

it.each(Array.from({ length: FLIGHTS }, (_, index) => FIRST_SEED + index))(
  'finds no fault in random flight %i, whole, with a stretch lost, or from a later file',
  async (seed) => {
    const rig = randomFlight(seed);
    const whole = await verifyLog(await recordOf(rig));
    expect(whole.verdict, describeVerdict(whole)).toBe(rig.config.monitor ? 'inconclusive' : 'holds');
    expect(kindsIn(whole)).toEqual([]);

    const { records } = rig;
    const stepAfter = (index: number) => records.findIndex(({ timeNs }) => timeNs > records[index].timeNs);
    const from = (seed * 997) % (records.length - 1000);
    const [verdict, options] = [
      ['inconclusive', { lose: [from, from + ((seed * 31) % 400) + 1] }],
      [
        'inconclusive',
        { records: records.toSpliced(stepAfter(from), stepAfter(from + 400) - stepAfter(from)) },
      ],
      [whole.verdict, { rotateAt: stepAfter(from) }],
    ][seed % 3];
    const part = await verifyLog(await recordOf(rig, options));
    expect([part.verdict, kindsIn(part)], describeVerdict(part)).toEqual([verdict, []]);
  },
);

it("does not take the stalled answer to the guard's mode request for a takeover", async () => {
  const rig = new Rig('ardupilot', { airborne: 30 }).run(3).flyMission();
  rig.stall(6, common.Attitude.MSG_ID).run(8);
  const report = await verifyLog(await recordOf(rig));
  expect(report.verdict, describeVerdict(report)).toBe('holds');
});
