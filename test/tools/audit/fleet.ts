// Made-up records of governed flights.
import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import { FlightLog } from '../../../src/record/flight-log.js';
import { type Flow, flowSchema, type ReasonCode, situationSchema } from '../../../src/schema/flow.js';
import type { LogRecord } from '../../../src/schema/records.js';
import { cycle, CYCLE_NS, type CycleShape, recordOptions } from '../../record/flight.js';

export const newKey = () => generateKeyPairSync('ed25519').privateKey;
export const because = (...codes: ReasonCode[]) => codes.map((code) => ({ code, message: code }));

const unknowns = Object.keys(situationSchema.shape.vehicle.shape).map((key) => [key, null]);
const context = {
  stamp_ns: 0,
  vehicle: { ...Object.fromEntries(unknowns), armed: true, airborne: true },
  home: null,
  guard: { decision: 'proceed', reason: null, holder: 'agent', interruptions: 0 },
};

export const escalated = (code: ReasonCode, ruling?: 'OVERRIDE' | 'MODIFY' | 'ABORT'): Partial<Flow> => ({
  escalation: { reasons: because(code), expires_ns: 0 },
  ruling: ruling ? { ruling, operator: 'safety-pilot', note: null, context } : null,
});

export type FlowShape = Partial<Flow> & { confidence?: number; justification?: string };
let flows = 0;

/** A flow that closed, unless `shape` says otherwise. */
export function flow({ confidence = 0.9, justification = '', ...shape }: FlowShape = {}): Flow {
  const action = { type: 'land' };
  return flowSchema.parse({
    ...{
      dfid: `flow-${++flows}`,
      state: 'CLOSED',
      reasons: [],
      agent_id: 'survey',
      contract_version: '1.0.0',
    },
    ...{
      source: 'proposal',
      proposal: { mission_context_hash: '', action, confidence, justification },
      action,
    },
    ...{ path: [], usage: {}, frozen_context: context, escalation: null, ruling: null, receipt: null },
    ...{ opened_ns: 0, changed_ns: 0, ...shape },
  });
}

export type Moment = Flow | (CycleShape & { armed?: boolean }) | 'new file';

/** Records one run, with a cycle for each moment. Resolves to the path of its last file. */
export async function recordRun(
  directory: string,
  moments: readonly Moment[],
  { key, gpsDate, analysis }: { key?: KeyObject; gpsDate?: Date; analysis?: boolean } = {},
): Promise<string> {
  const log = await FlightLog.open({ ...recordOptions(), directory, key, analysis });
  const clock = { stamp_ns: 0, autopilot_boot_ms: 0, autopilot_unix_us: gpsDate ? +gpsDate * 1000 : null };
  log.write({ topic: '/clock', timeNs: 0, message: clock });
  for (const [index, moment] of moments.entries()) {
    if (moment === 'new file') {
      log.startFile('later state');
      continue;
    }
    const records: LogRecord[] = cycle(index, 'dfid' in moment ? {} : moment);
    for (const { message } of records) {
      if ('vehicle' in message && 'armed' in moment) message.vehicle.armed = moment.armed!;
    }
    if ('dfid' in moment) records.push({ topic: '/flows', timeNs: index * CYCLE_NS, message: moment });
    for (const record of records) log.write(record);
  }
  await log.close();
  return log.path;
}
