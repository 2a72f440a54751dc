// The daemon with its console, and a hovering simulated vehicle that a test can give faults to.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import pino from 'pino';
import { startDaemon } from '../../src/daemon/daemon.js';
import { demoKey } from '../../src/demo/key.js';
import { configSchema } from '../../src/schema/config.js';
import type { LogRecord } from '../../src/schema/records.js';
import { toGeo } from '../../src/sim/physics/geodesy.js';
import { goto, hoveringVehicle, request, stateFolder } from '../api/rig.js';

const MAST = toGeo([10, 25, 0]);

const CONTRACT = {
  max_speed_mps: 8,
  max_altitude_above_home_m: 11,
  max_distance_from_home_m: 60,
  prohibited_zones: [{ name: '<i>mast</i>', center: [MAST.latitudeDeg, MAST.longitudeDeg], radius_m: 10 }],
  escalation_budget: { capacity: 20 },
};

export async function openField() {
  const state = stateFolder();
  const agent = state.agent('survey', CONTRACT);
  const link = await hoveringVehicle();
  const records: LogRecord[] = [];
  const daemon = await startDaemon({
    config: configSchema.parse({
      autopilot: link.url,
      http: '127.0.0.1:0',
      state_dir: state.path,
      log_dir: join(state.path, 'logs'),
    }),
    key: demoKey(),
    logger: pino({ level: 'silent' }),
    onRecord: (record) => record.topic === '/orders' && records.push(record),
  });
  const url = daemon.httpUrl ?? '';
  return {
    url,
    daemon,
    vehicle: link.vehicle,
    tokens: { agent, operator: state.operator },
    orders: () => records.map(({ message }) => message),
    propose: async (altitudeM: number, rest?: object) =>
      (await request(`${url}/v1/proposals`, agent, goto(altitudeM, rest))).body,
    flow: async (dfid: string) => (await request(`${url}/v1/flows/${dfid}`, agent)).body,
    async close() {
      await Promise.all([daemon.stop(), link.close()]);
      state.database.close();
      rmSync(state.path, { recursive: true });
    },
  };
}
