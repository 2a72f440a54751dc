// Sensors that a vehicle may lack: how their frames are read, and how the guard asks for them.
import { describe, expect, it } from 'vitest';
import { encode } from '../../../src/kernel/mavlink/codec.js';
import { CMD, common } from '../../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { sampleIn } from '../../../src/kernel/vehicle/telemetry.js';
import { GnssIntegrity } from 'mavlink-mappings/dist/lib/development.js';
import { AUTOPILOTS, Rig } from '../rig.js';

const read = (message, fields) =>
  sampleIn(parseFrame(encode(message, fields, { version: 2, sequence: 0, systemId: 1, componentId: 1 })));
const RANGE = { orientation: 25, minDistance: 10, maxDistance: 4000 };
const FORWARD = { type: 'flow', forwardRadps: expect.closeTo(0.5), rightRadps: expect.closeTo(-0.2) };

it.each([
  [
    'a rangefinder that faces down',
    common.DistanceSensor,
    { ...RANGE, currentDistance: 350 },
    { distanceM: 3.5 },
  ],
  [
    'one that sees nothing as no range',
    common.DistanceSensor,
    { ...RANGE, currentDistance: 0 },
    { distanceM: NaN },
  ],
  [
    'the second receiver',
    common.Gps2Raw,
    { fixType: 6, hAcc: 30 },
    { receiver: 1, fixType: 6, accuracyM: 0.03 },
  ],
  [
    "a receiver's flags",
    GnssIntegrity,
    { jammingState: 1, spoofingState: 3 },
    { isJammed: false, isSpoofed: true },
  ],
  [
    "ArduCopter's optical flow",
    common.OpticalFlow,
    { flowCompMX: 0.2, flowCompMY: 0.5, quality: 200 },
    FORWARD,
  ],
  [
    "PX4's, less the body's rotation",
    common.OpticalFlowRad,
    { integrationTimeUs: 1e5, integratedX: 0.03, integratedXgyro: 0.01, integratedY: 0.05, quality: 200 },
    FORWARD,
  ],
])('reads %s', (_, message, fields, sample) => {
  expect(read(message, fields)).toMatchObject(sample);
});

it.each([
  [
    'a rangefinder that faces forward',
    common.DistanceSensor,
    { ...RANGE, orientation: 0, currentDistance: 100 },
  ],
  ['a terrain map with nothing on it', common.TerrainReport, { spacing: 0 }],
  ['optical flow in the dark', common.OpticalFlow, { quality: 0 }],
])('ignores %s', (_, message, fields) => {
  expect(read(message, fields)).toBeUndefined();
});

describe.each(AUTOPILOTS)('on %s', (autopilot) => {
  it('asks three times for what the vehicle lacks, and then no more', () => {
    const sent = Rig.onGround(autopilot)
      .run(15)
      .received.autopilot.map(({ message }) => message);
    const forStream = sent.filter(
      (m) => m.command === CMD.SET_MESSAGE_INTERVAL && m._param1 === common.Gps2Raw.MSG_ID,
    );
    const forWiring = sent.filter(({ paramId }) => ['SERVO9_FUNCTION', 'PWM_AUX_FUNC1'].includes(paramId));
    expect([forStream.length, forWiring.length]).toEqual([3, 3]);
  });
});
