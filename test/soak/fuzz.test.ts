import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readSample, runCase } from '../../soak/fuzz/cases.js';
import { SimulatedVehicle } from '../../src/sim/simulated-vehicle.js';
import { Dataflash, saved, tlogRecord, Ulog } from '../tools/flight-logs/builders.js';
import { recordOf } from '../verify/flights.js';
import { GovernedRig, goto } from '../kernel/flows/governed.js';
import { scratchDirectory } from '../record/flight.js';

const STAMPS_S = Array.from({ length: 20 }, (_, index) => 1 + index / 10);

function tlog() {
  const vehicle = new SimulatedVehicle({ autopilot: 'px4', airborne: true });
  const records = [0.2, 0.4, 1.1].flatMap((atS) =>
    vehicle
      .advanceTo(atS)
      .slice(-60)
      .map((frame) => tlogRecord(atS, frame)),
  );
  return saved(Buffer.concat(records));
}

function ulog() {
  const log = new Ulog();
  for (const atS of STAMPS_S) {
    log.add('vehicle_status', atS, { arming_state: 2, nav_state: 14, failsafe: 0 });
    log.add('vehicle_local_position', atS, { x: atS, y: 0, z: -9, vx: 1, vy: 0, vz: 0 });
    log.add('vehicle_attitude', atS, { q: [1, 0, 0, 0] });
  }
  return saved(log.bytes);
}

function dataflash() {
  const log = new Dataflash().add('MSG', 'QZ', { TimeUS: 0, Message: 'ArduCopter V4.5.0' });
  for (const atS of STAMPS_S) {
    log.add('XKF1', 'QBffffff', { TimeUS: atS * 1e6, C: 0, VN: 1, VE: 0, VD: 0, PN: atS, PE: 0, PD: -9 });
    log.add('BARO', 'QBf', { TimeUS: atS * 1e6, I: 0, Press: 95_000 });
  }
  return saved(log.bytes);
}

function mcap() {
  const rig = new GovernedRig('ardupilot');
  rig.rule(rig.propose(goto(90)), 'OVERRIDE');
  rig.run(0.2).order('stop');
  return recordOf(rig, { records: rig.records.filter(({ timeNs }) => timeNs < 0.2e9 || timeNs > 2.8e9) });
}

it.each([
  ['tlog', tlog],
  ['ulog', ulog],
  ['dataflash', dataflash],
  ['mcap', mcap],
])('reads or refuses each spoilt %s, and throws nothing else', async (format, make) => {
  const sample = await readSample(await make());
  const path = join(scratchDirectory(), 'case');
  const outcomes = [];
  for (let seed = 1; seed <= 20; seed++) outcomes.push(await runCase(sample, seed, path));
  expect(sample.format).toBe(format);
  expect(outcomes.filter((outcome) => outcome === 'read').length).toBeGreaterThan(10);
});
