// ArduCopter slows its streams to a quarter for each transfer under way. The simulator does not, so this does.
import { common } from 'node-mavlink';
import { expect, it } from 'vitest';
import { build, FrameWriter } from '../../src/sim/protocol/codec.js';
import { Rig } from './rig.js';

const [IMU, ATTITUDE] = [common.ScaledImu.MSG_ID, common.Attitude.MSG_ID];
const PARAMETER = build(common.ParamValue, { paramId: 'X', paramIndex: 5, paramCount: 1000 });
const FILE = build(common.FileTransferProtocol, { payload: [0, 0, 0, 128] });
const MISSION = build(common.MissionRequestInt, { targetSystem: 255 });

const askedHz = (rig, id) =>
  1e6 /
  rig.heard('autopilot', common.CommandLong).findLast((each) => each.command === 511 && each._param1 === id)
    ._param2;

/** The autopilot keeps sending these frames, and its IMU's samples come that many times further apart than asked. */
function transfer(rig, messages, slowing, seconds) {
  const writer = new FrameWriter({ systemId: 1, componentId: 1 });
  let sampleMs = -Infinity;
  for (let tenths = 0; tenths < seconds * 10; tenths++) {
    const stepMs = (slowing * 1e3) / askedHz(rig, IMU);
    rig.tamper = (message) => {
      if (!(message instanceof common.ScaledImu)) return message;
      if (message.timeBootMs - sampleMs < stepMs - 1) return null;
      sampleMs = message.timeBootMs;
      return message;
    };
    for (const message of messages) rig.send('autopilot', writer.encode(message));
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
])('makes up for %s in flight, and no longer than it lasts', (_, messages, slowing, ratesHz) => {
  const rig = Rig.cruising('ardupilot');
  expect(transfer(rig, messages, slowing, 3)).toEqual(ratesHz);
  expect(transfer(rig, [], 1, 0.3)).toEqual([50, 20]);
  expect(rig.decisionsSince(8)).toEqual(['proceed']);
});

it('asks no more of a link that only loses frames', () => {
  expect(transfer(Rig.cruising('ardupilot'), [], 4, 3)).toEqual([50, 20]);
});

it('leaves the link to a transfer on the ground', () => {
  expect(transfer(Rig.onGround('ardupilot'), [PARAMETER, FILE], 16, 3)).toEqual([50, 20]);
});
