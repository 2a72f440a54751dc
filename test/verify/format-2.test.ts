// Records that release 24f7032 made of a simulated ArduCopter, in flights like those of pilot-flights.ts.
import { expect, it } from 'vitest';
import { verifyLog } from '../../src/verify/verify.js';
import { kindsIn } from './flights.js';

it.each([
  ['take-off-by-stick', ['AUTHORITY-v1 takeover_ignored']],
  ['switch-to-brake', ['AUTHORITY-v1 takeover_ignored']],
  ['stray-land', ['WIRE-v1 landing_not_shown']],
  ['agent-chose-loiter', []],
])('blames the old guard only for harm that its frames show: %s', async (name, kinds) => {
  const report = await verifyLog(`test/verify/format-2/${name}.mcap`);
  expect([report.verdict, kindsIn(report)]).toEqual([kinds.length > 0 ? 'violated' : 'holds', kinds]);
});
