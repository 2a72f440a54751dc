import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { build, FrameWriter } from '../../src/sim/protocol/codec.js';
import { AUTOPILOTS, position, Rig, velocity } from './rig.js';

const LEVEL = build(common.SetAttitudeTarget, { targetSystem: 1, typeMask: 7, q: [1, 0, 0, 0], thrust: 0.5 });
const reports = (rig) => rig.notices('side_setpoints').length;

function flown(autopilot, setpoint) {
  const rig = new Rig(autopilot, { airborne: 30 }).run(1);
  rig.setpoint = setpoint;
  return rig.run(4);
}

/** Streams a setpoint straight to the autopilot, five times as often as the agent does. */
function bypass(rig, setpoint, seconds) {
  const writer = new FrameWriter({ systemId: 1, componentId: 200 });
  let ticks = 0;
  return rig.run(seconds, () => ticks++ % 2 === 0 && rig.vehicle.receive(writer.encode(setpoint)));
}

describe.each(AUTOPILOTS)('on %s', (autopilot) => {
  it("reports another velocity among the agent's, once, and tells the operator", () => {
    const rig = bypass(flown(autopilot, velocity(2)), velocity(0, 2), 4);
    expect(reports(rig)).toBe(1);
    expect(rig.heard('operator', common.StatusText).at(-1).text).toContain('setpoints bypass the guard');
  });

  it.each([
    ['velocity', velocity(0, 2)],
    ['position', position(30, 0, -30)],
  ])("reports a %s that was already among the agent's velocities when a brake ended", (_kind, setpoint) => {
    const rig = flown(autopilot, velocity(2)).falseAlarm('height', 1.5);
    rig.until(() => rig.notices('recovered').length > 0);
    expect(reports(bypass(rig, setpoint, 5))).toBe(1);
  });

  it.each([
    ['position', position(30, 0, -30)],
    ['attitude', LEVEL],
  ])('reports %s setpoints while the agent is silent', (_kind, setpoint) => {
    const rig = flown(autopilot, velocity(0));
    rig.setpoint = undefined;
    expect(reports(bypass(rig, setpoint, 7))).toBe(1);
  });

  it("reports nothing of the agent's, an operator's or its own setpoints, with 30% of telemetry lost", () => {
    const rig = flown(autopilot, velocity(3));
    let count = 0;
    rig.tamper = () => (count++ % 10 < 3 ? null : undefined);
    for (const setpoint of [velocity(-2, 1, -1), position(5, 5, -30), velocity(0), LEVEL, velocity(1)]) {
      rig.setpoint = setpoint;
      rig.run(3);
    }
    rig.falseAlarm('position', 0.5).run(6);
    rig.setpoint = undefined;
    rig.send('operator', position(20, 0, -30));
    expect(reports(rig.run(8))).toBe(0);
  });
});

it('reports nothing when ArduCopter keeps its position target because the uplink has died', () => {
  const rig = flown('ardupilot', position(5, 5, -30));
  rig.uplink.lossShare = 1;
  rig.setpoint = velocity(2);
  expect(reports(rig.run(8))).toBe(0);
});

it.each([
  ['slides along', 'GEOFENCE', [1, 1], 0],
  ['backs away from', 'SENSOR_PROXIMITY', [-0.5, -1], 0],
  ['is sent faster near', 'GEOFENCE', [0, 4], 1],
])('tells avoidance from side setpoints when ArduCopter %s its %s', (_how, sensor, [vx, vy], count) => {
  const rig = flown('ardupilot', velocity(2));
  rig.tamper = (message) => {
    if (message instanceof common.SysStatus)
      message.onboardControlSensorsEnabled |= common.MavSysStatusSensor[sensor];
    if (message instanceof common.PositionTargetLocalNed) Object.assign(message, { vx, vy });
  };
  expect(reports(rig.run(8))).toBe(count);
});
