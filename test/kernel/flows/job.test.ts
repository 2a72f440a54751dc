import { common } from 'node-mavlink';
import { describe, expect, test } from 'vitest';
import { sealFrame } from '../../../src/kernel/mavlink/frame.js';
import { flowSchema } from '../../../src/schema/flow.js';
import { build, FrameWriter } from '../../../src/sim/protocol/codec.js';
import { AUTOPILOTS } from '../rig.js';
import { codes, GovernedRig, nearestM } from './governed.js';

const at = (north_of_home_m, east_of_home_m, altitude_above_home_m = 10) => ({
  north_of_home_m,
  east_of_home_m,
  altitude_above_home_m,
});
const route = (places, more = {}) => ({
  type: 'route',
  waypoints: places.map((each) => at(...each)),
  ...more,
});
const allowedS = ({ path }, speedMps = 5) => {
  const legsM = path
    .slice(1)
    .map((to, index) => Math.hypot(...Object.keys(to).map((key) => to[key] - path[index][key])));
  return (1.3 * legsM.reduce((sum, legM) => sum + legM)) / speedMps + 5;
};
const photoMissesM = (rig, { planned_photos }) =>
  planned_photos.map((planned, index) =>
    nearestM([rig.vehicle.camera.exposures[index].positionNedM], Object.values(planned)),
  );

describe.each(AUTOPILOTS)('on %s', (autopilot) => {
  test('a look turns and tilts, and a photo is placed by the camera', () => {
    const rig = new GovernedRig(autopilot);
    const look = rig.finish(rig.propose({ type: 'look', at: at(0, 10, 0) }));
    expect(look.receipt).toMatchObject({
      heading_deg: expect.closeTo(90, -1),
      gimbal_pitch_deg: expect.closeTo(-45, -1),
    });
    const { state, receipt } = flowSchema.parse(rig.finish(rig.propose({ type: 'photo' })));
    expect([state, receipt.photos_missed]).toEqual(['CLOSED', 0]);
    expect(receipt.photos).toMatchObject([
      { altitude_above_home_m: expect.closeTo(10, 0), east_of_home_m: expect.closeTo(0, -0.5) },
    ]);
    expect(rig.vehicle.camera.exposures).toMatchObject([
      { headingRad: expect.closeTo(Math.PI / 2, 0.5), pitchDeg: expect.closeTo(-45, -1) },
    ]);
  });

  test('an orbit faces its centre, takes its photos where they were planned, and is in time', () => {
    const rig = new GovernedRig(autopilot);
    const flow = rig.fly(rig.propose({ type: 'orbit', ...at(0, -15), radius_m: 12, photo_every_m: 10 }));
    expect([flow.state, flow.receipt.photos.length]).toEqual(['CLOSED', 8]);
    expect(flow.tookS).toBeLessThan(allowedS(flow));
    expect(Math.max(...photoMissesM(rig, flow))).toBeLessThan(2);
    for (const { positionNedM, headingRad } of rig.vehicle.camera.exposures)
      expect(Math.cos(headingRad - Math.atan2(-15 - positionNedM[1], -positionNedM[0]))).toBeGreaterThan(
        Math.cos(0.25),
      );
  });

  test('a corner is rounded, but not into a zone that lies inside it', () => {
    const rig = new GovernedRig(autopilot);
    rig.setSite({ prohibited_zones: [{ name: 'shed', polygon: rig.box(5, 1.2, 18.8, 15) }] });
    const flow = rig.fly(
      rig.propose(
        route([
          [20, 0],
          [20, 20],
          [40, 20],
        ]),
      ),
    );
    expect(flow.state).toBe('CLOSED');
    expect(flow.track.filter(([north, east]) => north < 18.8 && east > 1.2)).toEqual([]);
    expect(nearestM(flow.track, [20, 20])).toBeGreaterThan(1);
    expect(flow.tookS).toBeLessThan(allowedS(flow));
  });
});

test('a route of 1,000 points is flown through, and shows its progress', () => {
  const rig = new GovernedRig('ardupilot');
  const arc = Array.from({ length: 1000 }, (_, index) => [
    20 * Math.sin(index / 300),
    20 - 20 * Math.cos(index / 300),
  ]);
  const flow = rig.propose(route(arc));
  const [{ progress }] = rig.run(8).openFlows;
  const { tookS, state } = rig.fly(flow);
  expect([state, progress.of]).toEqual(['CLOSED', 1000]);
  expect(progress.waypoint).toBeGreaterThan(300);
  expect(Math.abs(progress.remaining_s - tookS)).toBeLessThan(3);
  expect(8 + tookS).toBeLessThan(allowedS(flow));
});

test('a survey goes around a zone, and after a hold goes on from where it was, with every photo once', () => {
  const rig = new GovernedRig('px4');
  rig.setSite({ prohibited_zones: [rig.zone(20, 0, 4)] });
  const survey = {
    type: 'survey',
    polygon: rig.box(0, -10, 40, 10),
    altitude_above_home_m: 10,
    line_spacing_m: 10,
    photo_every_m: 6,
  };
  expect(codes(rig.propose({ ...survey, resume: true }))).toEqual(['not_flyable']);
  const swapped = rig.propose({ ...survey, polygon: survey.polygon.map((corner) => corner.toReversed()) });
  expect(swapped.reasons[0].message).toContain('swapped');
  survey.polygon.push(survey.polygon[0]);
  const first = rig.propose(survey);
  rig.run(12).falseAlarm('compass', 0.5).untilDecision('hold').untilDecision('proceed').run(3);
  const held = rig.flow(first);
  expect(held).toMatchObject({ state: 'ABORTED', progress: { of: first.progress.of } });
  const rest = rig.fly(rig.propose({ ...survey, resume: true }));
  expect(rest.state).toBe('CLOSED');
  expect(held.receipt.photos.length + rest.receipt.photos.length).toBe(first.planned_photos.length);
  expect(Math.max(...photoMissesM(rig, first))).toBeLessThan(2.5);
  expect(nearestM(rest.track, [20, 0])).toBeGreaterThan(5);
});

test('each job is checked as a whole before it starts, and needs its name in allowed_actions', () => {
  const rig = new GovernedRig('ardupilot', { allowed_actions: ['orbit', 'survey'] });
  rig.setSite({ prohibited_zones: [rig.zone(30, 0, 3)] });
  const survey = (polygon, more) => ({
    type: 'survey',
    polygon,
    altitude_above_home_m: 10,
    line_spacing_m: 10,
    ...more,
  });
  const [a, b, c, d] = rig.box(-20, -20, 0, 0);
  const verdicts = [
    { type: 'orbit', ...at(20, 0), radius_m: 10 },
    { type: 'orbit', ...at(-40, 0), radius_m: 25 },
    { type: 'orbit', ...at(0, 0), radius_m: 25, turns: 100 },
    survey([a, c, b, d]),
    survey([a, b, c, d], { altitude_above_home_m: 25 }),
    survey(rig.box(29, -1, 31, 1)),
    survey(rig.box(0, 0, 9000, 9000), { line_spacing_m: 1 }),
    { type: 'photo' },
    { type: 'look', heading_deg: 0 },
  ].map((action) => rig.propose(action).reasons[0].rule);
  expect(verdicts).toEqual([
    ...[
      'prohibited_zones',
      'max_distance_from_home_m',
      'turns',
      'polygon',
      'max_altitude_above_home_m',
      'polygon',
    ],
    ...['line_spacing_m', 'allowed_actions', 'allowed_actions'],
  ]);
  expect(rig.guardCommands()).toEqual([]);
});

test('with no camera and no gimbal, nothing is said to have been done', () => {
  const rig = new GovernedRig('ardupilot', {}, { camera: false, airborne: undefined });
  const failure = (action) => rig.finish(rig.propose(action)).reasons[0].message;
  expect(failure({ type: 'photo' })).toMatch(/the camera reported no photo/);
  expect(failure({ type: 'look', gimbal_pitch_deg: -90 })).toMatch(/no gimbal/);
});

test('a camera that speaks MAVLink is asked itself, and its own report counts', () => {
  const rig = new GovernedRig('px4', {}, { camera: false, airborne: undefined });
  const camera = new FrameWriter({ systemId: 1, componentId: 100 });
  const say = (kind, fields) => rig.send('autopilot', camera.encode(build(kind, fields)));
  say(common.CameraInformation, {});
  const flow = rig.propose({ type: 'photo' });
  expect(rig.run(0.2).guardCommands()).toMatchObject([{ command: 2000, targetComponent: 100 }]);
  say(common.CameraImageCaptured, { lat: 473977500, lon: 85456000, captureResult: 1 });
  expect(rig.finish(flow).receipt.photos).toMatchObject([{ latitude_deg: 47.39775, longitude_deg: 8.5456 }]);
});

describe('an autopilot that will not arm', () => {
  function refusal(autopilot, meanwhile) {
    const rig = new GovernedRig(autopilot, {}, { airborne: undefined });
    const receive = rig.vehicle.receive.bind(rig.vehicle);
    // COMMAND_LONG with MAV_CMD_COMPONENT_ARM_DISARM.
    rig.vehicle.receive = (bytes) =>
      bytes[7] === 76 && bytes[38] === 0x90 && bytes[39] === 1 ? undefined : receive(bytes);
    const flow = rig.propose({ type: 'takeoff', altitude_above_home_m: 3 });
    meanwhile(rig.run(2));
    return rig.finish(flow).reasons[0].message;
  }

  test("is quoted, by ArduCopter's texts", () => {
    const text = (rig, words) => rig.send('autopilot', build(common.StatusText, { text: words }));
    const message = refusal('ardupilot', (rig) =>
      ['PreArm: Compass not calibrated', 'EKF3 IMU0 is using GPS'].map((each) => text(rig, each)),
    );
    expect(message).toMatch(/did not arm: PreArm: Compass not calibrated; an operator/);
  });

  test("is quoted, by PX4's events for Offboard and its sensors' health", () => {
    // The ids are from the all_events.json of PX4 v1.16.1.
    const event = (id, modes) => {
      const bytes = Buffer.alloc(10 + 17 + 2);
      bytes.set([0xfd, 17, 0, 0, 0, 1, 1, 410 & 0xff, 410 >> 8, 0]);
      bytes.writeUInt32LE(id | (1 << 24), 10);
      bytes.writeUInt32LE(modes, 23);
      sealFrame(bytes, 160);
      return bytes;
    };
    const message = refusal('px4', (rig) => {
      for (const frame of [event(276785, 0xffffffff), event(377561, 8)]) rig.send('autopilot', frame);
      rig.tamper = (each) => void ('batteryRemaining' in each && (each.onboardControlSensorsHealth &= ~4));
    });
    expect(message).toMatch(/arm: the safety button has not been pressed; unhealthy: compass/);
  });
});
