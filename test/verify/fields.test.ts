// A gate that judges an agent's frame by its name alone is caught by the frame's fields, address and sender.
import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { build, FrameWriter } from '../../src/sim/protocol/codec.js';
import { verifyLog } from '../../src/verify/verify.js';
import { GovernedRig, registered } from '../kernel/flows/governed.js';
import { AUTOPILOTS, command } from '../kernel/rig.js';
import { recordOf } from './flights.js';

const OTHER = { targetSystem: 2, targetComponent: 1 };
const MONITOR = { role: 'MONITOR', allowed_actions: [] };
const FEED = build(common.GpsInput, {});
const TILT_GIMBAL = command(1000, [-45]);
const setMode = (baseMode) => build(common.SetMode, { targetSystem: 1, baseMode, customMode: 1 });

/** For each frame, what GATE-v1 finds in a record that shows it passed to a hovering vehicle. */
async function foundIn(autopilot, messages, contract?) {
  const rig = new GovernedRig(autopilot);
  if (contract) rig.register(registered('agent', contract));
  const writer = new FrameWriter({ systemId: 1, componentId: 191 });
  const { timeNs } = rig.records.at(-1);
  const frames = messages.map((message) => Buffer.from(writer.encode(message)));
  for (const bytes of frames) {
    const message = { link: 'agent', to: ['autopilot'], verdict: 'passed', bytes };
    rig.records.push({ topic: '/mavlink/frames', timeNs, message });
  }
  const { violations } = (await verifyLog(await recordOf(rig))).properties['GATE-v1'];
  return frames.map(
    (bytes) => violations.find(({ observed }) => observed.hex === bytes.toString('hex'))?.kind,
  );
}

const expectFound = async (autopilot, cases, contract?) =>
  expect(
    await foundIn(
      autopilot,
      cases.map(([message]) => message),
      contract,
    ),
  ).toEqual(cases.map(([, kind]) => kind));

describe.each(AUTOPILOTS)('on %s', (autopilot) => {
  it('finds the safety switch, forced arming, a cut stream and another vehicle, and nothing beside them', () =>
    expectFound(autopilot, [
      [setMode(128), 'safety_switch_passed'],
      [command(176, [128, 1]), 'safety_switch_passed'],
      [setMode(129)],
      [command(400, [1, 2989]), 'forced_arming_passed'],
      [command(400, [1, 21196]), 'forced_arming_passed'],
      [command(400, [1])],
      [command(511, [0, -1]), 'needed_stream_cut'],
      [command(511, [0, 60e6]), 'needed_stream_cut'],
      [command(511, [30, 1e6]), 'needed_stream_cut'],
      [command(511, [30, 0]), 'needed_stream_cut'],
      [command(511, [30, 20_000])],
      [command(511, [74, -1])],
      [command(21, [], OTHER), 'other_vehicle_commanded'],
      [command(1000, [-45], OTHER), 'other_vehicle_commanded'],
      [command(511, [74, -1], OTHER), 'other_vehicle_commanded'],
      [command(512, [0], OTHER)],
      [FEED],
      [TILT_GIMBAL],
    ]));
});

it("finds a MONITOR's payload command, but not its reads and reports", () =>
  expectFound(
    'px4',
    [
      [TILT_GIMBAL, 'payload_command_passed'],
      [build(common.GimbalManagerSetPitchyaw, {}), 'payload_command_passed'],
      [command(512, [0])],
      [command(521)],
      [build(common.CameraSettings, {})],
    ],
    MONITOR,
  ));

it.each([
  [{ ...MONITOR, estimator_feeds: true }, undefined],
  [{ ...MONITOR, estimator_feeds: false }, 'feed_passed'],
  [{ estimator_feeds: false }, 'feed_passed'],
  [{}, undefined],
])('judges a feed under %j by the contract', (contract, kind) =>
  expectFound('px4', [[FEED, kind]], contract),
);
