// A sealed record of any length. One minute is flown through the real kernel, and then repeated.
import { generateKeyPairSync } from 'node:crypto';
import { encode } from '../src/kernel/mavlink/codec.js';
import { common } from '../src/kernel/mavlink/dialect.js';
import { FlightLog } from '../src/record/flight-log.js';
import { configSchema } from '../src/schema/config.js';
import type { LogRecord } from '../src/schema/records.js';
import { SimulatedVehicle } from '../src/sim/simulated-vehicle.js';
import { ClosedLoop } from '../src/tools/closed-loop/closed-loop.js';

const CONFIG = configSchema.parse({});
const [STEP_NS, SETPOINT_NS, SETTLED_NS, MINUTE_NS] = [1e7, 1e8, 10e9, 60e9];
const [GPS_LOST_NS, GPS_BACK_NS] = [20e9, 22e9];

const HOVER = encode(
  common.SetPositionTargetLocalNed,
  { targetSystem: 1, targetComponent: 1, coordinateFrame: 1, typeMask: 0x0dc7 },
  { version: 2, sequence: 0, systemId: 1, componentId: 191 },
);

/** An agent hovers ArduCopter through a GPS dropout, so the minute has a hold and a recovery. */
function fly(): { links: ClosedLoop['links']; snapshot: string; records: LogRecord[] } {
  const vehicle = new SimulatedVehicle({ autopilot: 'ardupilot', airborne: 30 });
  const records: LogRecord[] = [];
  const loop = new ClosedLoop({
    vehicle,
    config: CONFIG,
    links: [{ id: 'agent', role: 'agent' }],
    onRecord: (record) => records.push(record),
  });
  const snapshot = loop.kernel.snapshot();
  for (let timeNs = 0; timeNs < SETTLED_NS + MINUTE_NS; timeNs += STEP_NS) {
    if (timeNs === GPS_LOST_NS) vehicle.inject({ gps: { kind: 'loss' } });
    if (timeNs === GPS_BACK_NS) vehicle.clearFaults();
    loop.advanceTo(timeNs / 1e9);
    if (timeNs % SETPOINT_NS === 0) loop.give({ type: 'frame', link: 'agent', bytes: HOVER });
    loop.tick();
  }
  return { links: loop.links, snapshot, records };
}

function later(record: LogRecord, minutes: number): LogRecord {
  const timeNs = record.timeNs + minutes * MINUTE_NS;
  if (record.topic === '/mavlink/frames') return { ...record, timeNs };
  const message: unknown = JSON.parse(JSON.stringify(record.message), (key, value: unknown) => {
    if (key === 'cycle') return Number(value) + minutes * 60 * CONFIG.cycle_hz;
    return key.includes('stamp_sim_ns') ? timeNs : value;
  });
  return { ...record, timeNs, message } as LogRecord;
}

/** Resolves to the record's path. */
export async function writeLongFlight(directory: string, minutes: number): Promise<string> {
  const { links, snapshot, records } = fly();
  const log = await FlightLog.open({
    directory,
    config: CONFIG,
    links,
    snapshot,
    key: generateKeyPairSync('ed25519').privateKey,
    onProblem: console.error,
  });
  for (const record of records) if (record.timeNs < SETTLED_NS) log.write(record);
  const repeated = records.filter(({ timeNs }) => timeNs >= SETTLED_NS);
  for (let minute = 0; minute < minutes; minute++)
    for (const record of repeated) log.write(later(record, minute));
  await log.close();
  return log.path;
}
