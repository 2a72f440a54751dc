// ArduCopter slows its streams to a quarter for each transfer under way. The simulator does not, so this does.
import { common } from 'node-mavlink';
import { expect, it } from 'vitest';
import { ardupilot } from '../../src/kernel/vehicle/ardupilot.js';
import { build, FrameWriter } from '../../src/sim/protocol/codec.js';
import { command, Rig } from './rig.js';

const [IMU, ATTITUDE] = [common.ScaledImu.MSG_ID, common.Attitude.MSG_ID];
const PARAMETER = (paramIndex) => build(common.ParamValue, { paramId: 'X', paramIndex, paramCount: 1000 });
const FILE = () => build(common.FileTransferProtocol, { payload: [0, 0, 0, 128] });
const MISSION = () => build(common.MissionRequestInt, { targetSystem: 255 });

const askedHz = (rig, id) =>
  1e6 /
  rig.heard('autopilot', common.CommandLong).findLast((each) => each.command === 511 && each._param1 === id)
    ._param2;

/** The autopilot keeps sending these frames, and its IMU's samples and attitudes come that many times further apart than asked. */
function transfer(rig, messages, slowing, seconds) {
  const writer = new FrameWriter({ systemId: 1, componentId: 1 });
  const lastMs = {};
  for (let tenths = 0; tenths < seconds * 10; tenths++) {
    const stepsMs = {
      [IMU]: (slowing * 1e3) / askedHz(rig, IMU),
      [ATTITUDE]: (slowing * 1e3) / askedHz(rig, ATTITUDE),
    };
    rig.tamper = (message) => {
      const id = message.constructor.MSG_ID;
      if (message.timeBootMs - lastMs[id] < stepsMs[id] - 1) return null;
      lastMs[id] = message.timeBootMs;
      return message;
    };
    for (const message of messages) rig.send('autopilot', writer.encode(message(tenths)));
    rig.run(0.1);
  }
  return [askedHz(rig, IMU), askedHz(rig, ATTITUDE)];
}

it.each([
  ['parameters', [PARAMETER], 4, [200, 20]],
  ['a file', [FILE], 4, [200, 20]],
  ['a mission', [MISSION], 4, [200, 20]],
  ['parameters and a file', [PARAMETER, FILE], 16, [200, 80]],
  ['parameters that are read one by one', [PARAMETER], 1, [50, 20]],
  ['a file, as single parameters are read', [FILE, () => PARAMETER(5)], 16, [200, 20]],
])('makes up for %s in flight, and no longer than it lasts', (_, messages, slowing, ratesHz) => {
  const rig = Rig.cruising('ardupilot');
  expect(transfer(rig, messages, slowing, 3)).toEqual(ratesHz);
  expect(transfer(rig, [], 1, 0.3)).toEqual([50, 20]);
  expect(rig.decisionsSince(8)).toEqual(['proceed']);
});

it('stops as the slowing does, before the transfer is known to be over', () => {
  const rig = Rig.cruising('ardupilot');
  transfer(rig, [FILE], 4, 2);
  expect(transfer(rig, [FILE], 1, 0.3)).toEqual([50, 20]);
});

it.each([
  ['its request is lost', 'uplink', 1],
  ['all requests are lost for a while', 'uplink', 6],
  ['the autopilot falls silent', 'downlink', 4],
])('restores the rates though %s', (_, link, seconds) => {
  const rig = Rig.cruising('ardupilot');
  transfer(rig, [PARAMETER, FILE], 16, 2);
  rig.tamper = undefined;
  rig[link].lossShare = 1;
  rig.run(seconds)[link].lossShare = 0;
  rig.run(6);
  const lastSecond = (kind) => rig.heard('operator', kind, rig.nowS - 1).length;
  expect(lastSecond(common.ScaledImu)).toBeCloseTo(50, -1);
  expect(lastSecond(common.Attitude)).toBeCloseTo(20, -1);
});

it("restores the IMU's rate after a restart in a transfer", () => {
  const rig = Rig.cruising('ardupilot');
  transfer(rig, [PARAMETER], 4, 2);
  rig.tamper = undefined;
  rig.restart().run(3);
  expect(rig.heard('operator', common.ScaledImu, rig.nowS - 1).length).toBeCloseTo(50, -1);
});

it.each([
  ['a transfer', [PARAMETER], ['proceed']],
  ['no transfer', [], expect.arrayContaining(['hold'])],
])('flies on by polls when all streams stall for 3 s, only in a transfer: %s', (_, messages, decisions) => {
  const rig = Rig.cruising('ardupilot');
  const writer = new FrameWriter({ systemId: 1, componentId: 1 });
  const answered = {};
  const pollsOf = (id) =>
    rig
      .heard('autopilot', common.CommandLong, 8)
      .filter((each) => each.command === 512 && each._param1 === id).length;
  rig.tamper = (message) => {
    const id = message.constructor.MSG_ID;
    if (!ardupilot.streamsHz.has(id) && id !== IMU) return message;
    if (pollsOf(id) === (answered[id] ?? 0)) return null;
    answered[id] = pollsOf(id);
    return message;
  };
  for (let tenths = 0; tenths < 30; tenths++) {
    for (const message of messages) rig.send('autopilot', writer.encode(message(tenths)));
    rig.run(0.1);
  }
  expect(rig.decisionsSince(8)).toEqual(decisions);
});

it('gives back a faster rate that another client had asked for', () => {
  const rig = Rig.cruising('ardupilot');
  rig.send('agent', command(511, [ATTITUDE, 20_000]));
  transfer(rig, [PARAMETER, FILE], 16, 5);
  expect(transfer(rig, [], 1, 0.3)).toEqual([50, 50]);
});

it.each([20, 50])('makes up for a file on another port, with attitudes at %d Hz', (attitudeHz) => {
  const rig = Rig.cruising('ardupilot');
  rig.send('agent', command(511, [ATTITUDE, 1e6 / attitudeHz]));
  expect(transfer(rig, [], 4, 12)[0]).toBe(200);
  expect(transfer(rig, [], 1, 0.3)[0]).toBe(50);
  expect(rig.notices('slow_link')).toEqual([]);
});

it.each([2, 3, 6])('asks no more of a link that is %d times too slow', (slowing) => {
  expect(transfer(Rig.cruising('ardupilot'), [], slowing, 6)[0]).toBeLessThanOrEqual(50);
});

it('leaves the link to a transfer on the ground', () => {
  expect(transfer(Rig.onGround('ardupilot'), [PARAMETER, FILE], 16, 3)).toEqual([50, 20]);
});
