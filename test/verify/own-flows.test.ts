import { expect, it } from 'vitest';
import { verifyLog } from '../../src/verify/verify.js';
import { goto, GovernedRig } from '../kernel/flows/governed.js';
import { kindsIn, recordOf } from './flights.js';

it("passes the battery's return of a removed agent, and its landing beside a zone", async () => {
  const rig = new GovernedRig('ardupilot', { min_battery_percent: 30 }, { airborne: 4 });
  rig.finish(rig.propose(goto(8, 0, 4)));
  rig.amendRegistry({ agents: [], removed: ['survey'] }).vehicle.battery.percent = 20;
  rig
    .run(6.5)
    .setSite({ prohibited_zones: [{ ...rig.zone(6, 0, 4), ceiling_above_home_m: 2 }, rig.zone(0, 0, 1)] });
  const flown = rig
    .run(6)
    .messages('/flows')
    .filter(({ source, state }) => source === 'battery' && state === 'EXECUTING');
  expect(flown.map(({ action, path }) => [action.type, path.length > 0])).toEqual([
    ['rtl', true],
    ['land', true],
  ]);
  expect(kindsIn(await verifyLog(await recordOf(rig)))).toEqual([]);
});

it("passes an operator's Stop that the guard keeps by setpoints indoors, and no such stop under another latch", async () => {
  const rig = new GovernedRig('px4', {}, { airborne: undefined });
  rig.tamper = (message) =>
    'relativeAlt' in message || 'approachX' in message || 'fixType' in message ? null : undefined;
  rig.restart();
  const first = rig.records.length;
  rig
    .amendRegistry({})
    .run(4)
    .finish(rig.propose({ type: 'takeoff', altitude_above_home_m: 2 }));
  rig.order('stop');
  expect(rig.run(4).messages('/actuations').at(-1).reason).toBe('stop_for_operator');
  const kindsUnder = async (latch) => {
    const records = rig.records
      .slice(first)
      .map((record) =>
        record.topic === '/decisions' && record.message.latch
          ? { ...record, message: { ...record.message, latch } }
          : record,
      );
    return kindsIn(await verifyLog(await recordOf(rig, { records })));
  };
  expect(await kindsUnder('operator_stop')).toEqual([]);
  expect(await kindsUnder('fault_persists')).toContain('COMMAND-v1 unsafe_actuator_reason');
});
