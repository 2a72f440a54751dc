// The daemon with its console, and a hovering simulated vehicle that a test can give faults to.
import { toGeo } from '../../../src/sim/physics/geodesy.js';
import { goto, guardedVehicle, request, stateFolder } from '../api/rig.js';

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
  const rig = await guardedVehicle(state);
  return {
    ...rig,
    tokens: { agent, operator: state.operator },
    propose: async (altitudeM: number, rest?: object) =>
      (await request(`${rig.url}/v1/proposals`, agent, goto(altitudeM, rest))).body,
    flow: async (dfid: string) => (await request(`${rig.url}/v1/flows/${dfid}`, agent)).body,
  };
}
