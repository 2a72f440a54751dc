// The daemon with a hovering simulated vehicle, behind a network that a test can break.
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { toGeo } from '../../../../src/sim/physics/geodesy.js';
import { goto, guardedVehicle, request, stateFolder } from '../../api/rig.js';

export function zone(name: string, northM: number, eastM: number, radius_m: number) {
  const { latitudeDeg, longitudeDeg } = toGeo([northM, eastM, 0]);
  return { name, center: [latitudeDeg, longitudeDeg], radius_m };
}

const CONTRACT = {
  max_speed_mps: 8,
  max_altitude_above_home_m: 11,
  max_distance_from_home_m: 60,
  prohibited_zones: [zone('<i>mast</i>', 10, 25, 10)],
  escalation_budget: { capacity: 20 },
};

export const to = (northM: number, heightM = 10, more = {}) => ({
  action: { ...goto(heightM).action, north_of_home_m: northM, ...more },
});

async function networkTo(url: string) {
  const network = { url: '', drops: undefined as RegExp | undefined, close: () => {} };
  const server = createServer((incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const drop = () => incoming.socket.destroy();
    if (network.drops?.test(`${method} ${path}`)) return drop();
    const onward = forward(url, { method, path, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on('error', drop));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  network.url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  network.close = () => server.close().closeAllConnections();
  return network;
}

/** `config` is given the state folder, to put files in. */
export async function openField({
  contract = {},
  config = (folder) => ({ state_dir: folder }),
  vehicle = {},
} = {}) {
  const state = stateFolder();
  const agent = state.agent('survey', { ...CONTRACT, ...contract });
  const rig = await guardedVehicle(state, {
    vehicle: { autopilot: 'ardupilot', airborne: 10, ...vehicle },
    config: config(state.path),
  });
  const network = await networkTo(rig.url);
  const asOperator = async (path: string, body?: object) =>
    (await request(rig.url + path, state.operator, body)).body;
  return {
    ...rig,
    ...{ state, network, asOperator },
    tokens: { agent, operator: state.operator },
    propose: async (rest: object, token = agent) =>
      (await request(`${rig.url}/v1/proposals`, token, goto(10, rest))).body,
    flow: (dfid: string, query = '') => asOperator(`/v1/flows/${dfid}${query}`),
    async close() {
      network.close();
      Object.assign(rig.cut, { uplink: false, downlink: false });
      await rig.close();
    },
  };
}
