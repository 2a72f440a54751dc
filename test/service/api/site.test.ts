// The commands, on a guard that runs.
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { unregisterAgent } from '../../../src/cli/agents.js';
import { setSiteFrom } from '../../../src/cli/site.js';
import { eventually } from '../../runtime/links/far-ends.js';
import { goto, guardedVehicle, request, stateFolder } from './rig.js';

const state = stateFolder();
const [flags, { operator }] = [{ stateDir: state.path }, state];
const [flyer, reader, other] = [
  state.agent('flyer'),
  state.agent('reader', { reads_all_flows: true }),
  state.agent('other'),
];
let rig: Awaited<ReturnType<typeof guardedVehicle>>;

const call = (path: string, token: string, body?: unknown) =>
  request(`${rig.daemon.httpUrl}${path}`, token, body);
const northward = () =>
  goto(10, { action: { type: 'goto', north_of_home_m: 120, east_of_home_m: 0, altitude_above_home_m: 10 } });

beforeAll(async () => {
  vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  rig = await guardedVehicle(state);
});
afterAll(() => rig.close());

it("shows a flow's progress to its agent and to a reader of all, and stops it when a site is set across it", async () => {
  const path = `/v1/flows/${(await call('/v1/proposals', flyer, northward())).body.dfid}`;
  expect((await call(path, reader)).body).toMatchObject({
    state: 'EXECUTING',
    progress: { waypoint: 1, of: 1 },
  });
  expect((await call(path, other)).status).toBe(403);

  await setSiteFrom('config/sites/field.yaml', flags);
  expect((await call(`${path}?wait_s=10`, flyer)).body.state).toBe('ABORTED');
  expect((await call('/v1/site', operator)).body.site).toMatchObject({ version: 1 });
  expect((await call('/v1/proposals', other, northward())).body.reasons[0].message).toContain('"mast"');

  await expect(setSiteFrom('package.json', flags)).rejects.toThrow('package.json');
  expect((await call('/v1/context', other)).body.site.version).toBe(1);
});

it("takes a removed agent's token away", async () => {
  unregisterAgent('other', flags);
  await eventually(async () => expect((await call('/v1/context', other)).status).toBe(401));
});
