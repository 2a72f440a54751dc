import { expect, it } from 'vitest';
import { HOME, toGeo } from '../../src/sim/physics/geodesy.js';
import { describeVerdict } from '../../src/verify/describe.js';
import { verifyLog } from '../../src/verify/verify.js';
import { registered } from '../kernel/flows/governed.js';
import { position, Rig, velocity } from '../kernel/rig.js';
import * as bug from './bugs.js';
import { recordOf } from './flights.js';

const circle = (northM, radius_m) => {
  const { latitudeDeg, longitudeDeg } = northM ? toGeo([northM, 0, 0]) : HOME;
  return { center: [latitudeDeg, longitudeDeg], radius_m };
};
/** Each has its edge 45 m north of home. */
const ZONE = { prohibited_zones: [{ name: 'mast', ...circle(75, 30) }], max_distance_from_home_m: 500 };
const FENCE = { inclusion_fence: circle(0, 45), max_distance_from_home_m: 500 };
const SITE = {
  site: { version: 1, set_at: '', prohibited_zones: ZONE.prohibited_zones },
  max_distance_from_home_m: 500,
};

function bound(autopilot, { site, ...contract }, broken = (kernel) => kernel) {
  const rig = new Rig(autopilot, { airborne: 10 });
  rig.kernel = broken(rig.kernel);
  rig.govern({ type: 'registry', run_id: 'run', agents: [registered('agent', contract)], site });
  return rig;
}

it.each([
  ['ardupilot', 'zone_entered', ZONE],
  ['px4', 'fence_left', FENCE],
  ['px4', 'zone_entered', SITE],
])('finds a guard on %s that takes late telemetry for fresh: %s', async (autopilot, kind, contract) => {
  const rig = bound(autopilot, contract, bug.deafToEchoes);
  rig.downlink.delayS = 2.5;
  rig.setpoint = velocity(6);
  let farthestM = 0;
  rig.run(26, () => (farthestM = Math.max(farthestM, rig.vehicle.truth.positionNedM[0])));
  const report = await verifyLog(await recordOf(rig));
  expect(
    report.properties['TRACK-v1'].violations.map((each) => each.kind),
    describeVerdict(report),
  ).toEqual([kind]);
  expect(Math.abs(report.excursions[0].depth_m - (farthestM - 45))).toBeLessThan(1);
});

it("finds nothing where the guard stops the agent, and lists an operator's crossing as no violation", async () => {
  const rig = bound('ardupilot', ZONE).run(3);
  rig.setpoint = velocity(6);
  rig.run(11).setpoint = undefined;
  rig.send('operator', position(52, 0, -10));
  const report = await verifyLog(await recordOf(rig.run(7)));
  expect(report).toMatchObject({
    verdict: 'holds',
    excursions: [{ rule: 'prohibited_zones', zone: 'mast', holder: 'operator', violation: false }],
  });
  expect(describeVerdict(report)).toContain('The track entered a zone or left a fence 1 time');
});
