import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { judgeUnderContract } from '../../../src/kernel/contracts/verdict.js';
import { Kernel } from '../../../src/kernel/kernel.js';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { requestIn } from '../../../src/kernel/mavlink/request.js';
import { readSnapshot, writeSnapshot } from '../../../src/kernel/snapshot.js';
import { flightOf } from '../../../src/kernel/step.js';
import { GovernedRig, registered } from '../flows/governed.js';
import { ARM, AUTOPILOTS, command, position, velocity, LINKS } from '../rig.js';
import { BoundRig, global, HOME_AMSL_M, item, lean, local, MASK, message, reposition } from './bound.js';

const [FAR, HIGH, LOW] = [
  'max_distance_from_home_m',
  'max_altitude_above_home_m',
  'min_altitude_above_home_m',
];
const [FAST, STEEP, ZONE] = ['max_speed_mps', 'max_climb_rate_mps', 'prohibited_zones'];
const [OK, DENIED, ODD] = ['passed', 'allowed_actions', 'not_flyable'];
const [OFFSET, BODY, BODY_OFFSET, TERRAIN] = [7, 8, 9, 11];
const START_MISSION = command(300);
const STICKS = message(common.RcChannelsOverride, { chan1Raw: 1900 });
const FEED = message(common.VisionPositionEstimate);
const LENIENT = {
  suspend_after: { violations: 1000 },
  max_tilt_deg: 20,
  max_climb_rate_mps: 2,
};
const takeoff = (heightM) => command(22, [0, 0, 0, NaN, NaN, NaN, heightM]);

/** The vehicle hovers 10 m over home, facing east, with a zone from 3 m to 13 m east of it. */
const FRAMES = [
  ['a velocity', velocity(8), OK],
  ['a velocity at the limit, on a slant', velocity(-8 * Math.SQRT1_2, -8 * Math.SQRT1_2), OK],
  ['a velocity over the limit', velocity(6, -6), FAST],
  ['a fast climb', velocity(0, 0, -2.2), STEEP],
  ['a fast descent', velocity(0, 0, 2.2), STEEP],
  ['a velocity at the zone', velocity(0, 3), ZONE],
  ['a velocity too slow to reach the zone yet', velocity(0, 1), OK],
  ['a velocity ahead, in the body frame', local(MASK.velocity, { vx: 3 }, BODY), ZONE],
  ['a velocity astern, in the body frame', local(MASK.velocity, { vx: -3 }, BODY), OK],
  [
    'a velocity in the global message',
    Object.assign(global(0, 0, 0), { typeMask: MASK.velocity, vy: 3 }),
    ZONE,
  ],
  ['NaN in an ignored field', local(MASK.velocity, { vx: 1, x: NaN, afz: NaN, yaw: NaN }), OK],
  ['NaN in a velocity', velocity(NaN), ODD],
  ['NaN in a climb rate', velocity(1, 0, NaN), ODD],
  ['an infinite velocity', velocity(Infinity), ODD],
  [
    'NaN for all of a position, beside a velocity',
    local(MASK.all, { x: NaN, y: NaN, z: NaN, vx: 1 }),
    OK,
    ODD,
  ],
  ['a velocity with a height', local(0x0de3, { vx: 1, z: -30 }), HIGH, OK],
  ['a position', position(-50, 0, -15), OK],
  ['a position past the fence', position(-61, 0, -10), FAR],
  ['a position on the fence', position(-59.8, 0, -10), FAR],
  ['a position over the ceiling', position(0, 0, -21), HIGH],
  ['a position under the floor', position(0, 0, 0), LOW],
  ['a position beyond the zone', position(0, 30, -10), ZONE],
  ['a position with a velocity, past the fence', local(MASK.all, { x: -61, z: -10, vx: 1 }), FAR],
  ['a position with a velocity over the limit', local(MASK.all, { x: -9, z: -10, vx: 9 }), FAST],
  ['a position with NaN', position(NaN, 0, -10), ODD],
  ['an offset', local(MASK.position, { z: -9 }, OFFSET), ODD, OK],
  ['an offset over the ceiling', local(MASK.position, { z: -11 }, OFFSET), ODD, HIGH],
  ['an offset ahead', local(MASK.position, { x: 30 }, BODY_OFFSET), ODD, ZONE],
  ['a frame that neither flies', local(MASK.velocity, { vx: 1 }, 12), ODD],
  ['a global position', global(-50, 0, 20), OK],
  ['a global position over the ceiling', global(-50, 0, 21), HIGH],
  ['a global position above sea level', global(-5, 0, HOME_AMSL_M + 20, 5), OK],
  ['a height above sea level that is meant as above home', global(-5, 0, 10, 5), LOW],
  ['a global position above terrain', global(-5, 0, 10, TERRAIN), DENIED],
  ['a global position past the fence', global(-70, 0, 10), FAR],
  ['a global position with no height', global(-5, 0, NaN), ODD],
  ['an acceleration', local(MASK.acceleration, { afx: 2 }), OK],
  ['an acceleration that needs too much tilt', local(MASK.acceleration, { afx: 5 }), 'max_tilt_deg'],
  ['an acceleration at the zone', local(MASK.acceleration, { afy: 3.5 }), ZONE],
  ['a force', local(MASK.acceleration | 512, { afx: 1 }), ODD],
  ['an attitude', lean(15), OK],
  ['an attitude over the limit', lean(21), 'max_tilt_deg'],
  ['an attitude on its side', lean(80), DENIED],
  ['full thrust', lean(0, 1), HIGH, STEEP],
  ['NaN for a thrust', lean(0, NaN), ODD],
  ['an attitude with no thrust', lean(0, 0.5, { typeMask: 7 | 64 }), ODD],
  ['an attitude that is no rotation', lean(0, 0.5, { q: [2, 0, 0, 0] }), ODD],
  ['a thrust vector', lean(0, 0.5, { typeMask: 7 | 32 }), DENIED, OK],
  ['body rates alone', lean(0, 0.5, { typeMask: 128 }), DENIED],
  ['an attitude that rolls on', lean(0, 0.5, { typeMask: 0, bodyRollRate: 1 }), DENIED],
  [
    'a stop that is addressed to another vehicle',
    Object.assign(velocity(0), { targetSystem: 2 }),
    'other_vehicle',
  ],
  ['a stop that is addressed to a camera', Object.assign(velocity(0), { targetComponent: 100 }), ODD],
  ['a reposition', reposition(-50, 0, 10), OK],
  ['a reposition past the fence', reposition(-70, 0, 10), FAR],
  ['a reposition that names a speed over the limit', reposition(-50, 0, 10, 9), FAST, OK],
  ["a reposition that climbs at the autopilot's own rate", reposition(0, 0, 18), STEEP, OK],
  ['a reposition in COMMAND_LONG, to nowhere', command(192, [-1, 1, 0, NaN, NaN, NaN, NaN]), OK, ODD],
  ['a guided waypoint', item(0, [-50, 0, 10], { current: 2 }), DENIED, OK],
  ['a guided waypoint past the fence', item(0, [-70, 0, 10], { current: 2 }), DENIED, FAR],
  ['a guided change of height', item(0, [0, 0, 50], { current: 3 }), DENIED],
  ['a change of speed', command(178, [1, 8]), OK],
  ['a change of speed over the limit', command(178, [1, 9]), FAST],
  ['a change of climb rate over the limit', command(178, [2, 3]), OK, STEEP],
  ['a mode with no custom flag, which PX4 reads as Mission', command(176, [4, 6]), ODD],
  ['the same in SET_MODE', message(common.SetMode, { baseMode: 4, customMode: 6 << 16 }), ODD],
  ['a mode that is no whole number', command(176, [1, 4.5, 4]), ODD],
  ['a turn on the spot', command(115, [90]), 'unsupported_command', OK],
  ['an orbit', command(34, [20]), DENIED],
  ['a servo', command(183, [9, 1900]), DENIED],
  ['RC override', STICKS, DENIED],
  ['an estimator feed', FEED, OK],
  ['the start of a mission that the guard has not seen', START_MISSION, DENIED],
];

/** Changes the kernel's state behind its back. */
function amend(rig, change) {
  const state = readSnapshot(rig.kernel.snapshot());
  change(state);
  rig.kernel = new Kernel(rig.config, LINKS, { snapshot: writeSnapshot(state) });
  return rig;
}

const stopped = (rig) => amend(rig, (state) => (state.flowTable.stoppedBy = ['watcher']));

/** The autopilot's own Return stays under the ceiling. */
const LOW_RETURN = { px4: { parameters: { RTL_RETURN_ALT: 15 } }, ardupilot: {} };

describe.each(AUTOPILOTS)('%s', (autopilot) => {
  const isPx4 = autopilot === 'px4';
  const hovering = (contract = {}, options = {}) =>
    new BoundRig(autopilot, { ...LENIENT, ...contract }, options);

  it('reads each frame as the autopilot would, and names the rule that refuses it', () => {
    const rig = hovering({}, { headingRad: Math.PI / 2 });
    rig.bind({ ...LENIENT, prohibited_zones: [rig.zone(0, 8, 5)] });
    // No time passes, so each frame meets the same vehicle. A passed stop lifts what a refusal has barred.
    const verdicts = FRAMES.map(([name, frame]) => {
      rig.send('agent', velocity(0));
      return `${name}: ${rig.verdictOn(frame)}`;
    });
    expect(verdicts).toEqual(
      FRAMES.map(([name, , px4, ardupilot = px4]) => `${name}: ${isPx4 ? px4 : ardupilot}`),
    );
  });

  it("lets an agent land, but fly nothing, until the autopilot's speeds have been read", () => {
    const rig = hovering();
    rig.upload([[20, 0, 10]]);
    amend(rig, ({ vehicle }) => {
      for (const name of ['WPNAV_SPEED', 'MPC_XY_CRUISE']) vehicle.parameters[name] = undefined;
    });
    const passes = [velocity(1), START_MISSION, command(21)].map((frame) => rig.send('agent', frame));
    expect(passes).toEqual([false, false, true]);
  });

  it('passes a landing target only for an agent that may land or fly', () => {
    const target = message(common.LandingTarget, { frame: 12, distance: 5 });
    const rig = hovering({ allowed_actions: ['land'] });
    expect(rig.send('agent', target)).toBe(true);
    expect(rig.bind({ role: 'MONITOR', allowed_actions: [] }).send('agent', target)).toBe(false);
  });

  it('needs each action to be allowed, and lets no other permission stand in', () => {
    const rig = hovering({}, LOW_RETURN[autopilot]);
    const needs = [
      [velocity(1), 'setpoints'],
      [reposition(5, 0, 10), 'goto'],
      [STICKS, 'rc_override'],
      [rig.setMode('pilot'), 'unchecked_commands'],
      [rig.setMode('brake'), 'stop'],
      [command(20), 'rtl'],
      [command(21), 'land'],
    ];
    const all = [...needs.map(([, permission]) => permission), 'takeoff', 'missions'];
    for (const [frame, permission] of needs) {
      rig.bind({
        ...LENIENT,
        allowed_actions: all.filter((each) => each !== permission),
      });
      expect(rig.verdictOn(frame), permission).toBe(DENIED);
      expect(rig.bind({ ...LENIENT, allowed_actions: [permission] }).verdictOn(frame), permission).toBe(OK);
    }
    rig.bind({ ...LENIENT, allowed_actions: ['stop', 'land'] });
    const preparing = [
      rig.setMode('agent'),
      ARM,
      command(178, [1, 1]),
      message(common.MissionCount),
      START_MISSION,
    ];
    expect(preparing.map((frame) => rig.verdictOn(frame))).toEqual(preparing.map(() => DENIED));
  });

  it('lets no monitor, strategist or suspended agent move the vehicle, even to land it in a hold', () => {
    const rig = hovering();
    const verdicts = () =>
      [velocity(0), command(21), message(common.MissionCount)].map((frame) => rig.verdictOn(frame));
    rig.bind({ role: 'STRATEGIST' });
    expect(verdicts()).toEqual(['role', 'role', 'role']);
    rig.bind({}, { suspension: 'by an operator', revision: 1 });
    expect(verdicts()).toEqual(Array(3).fill('agent_suspended'));
    rig.bind({ role: 'MONITOR' }, { revision: 2 });
    expect(verdicts()).toEqual(['role', 'role', 'role']);
    expect(rig.verdictOn(command(512, [0]))).toBe(OK);
    rig.falseAlarm('compass', 3).untilDecision('hold');
    expect([rig.verdictOn(command(21)), rig.run(0.3).decision]).toEqual(['role', 'hold']);
  });

  it('checks a mission item by item, and starts only one that it has checked whole', () => {
    const rig = hovering();
    rig.bind({ ...LENIENT, prohibited_zones: [rig.zone(20, 0, 5)] });
    const [good, behindZone] = [
      [0, 30, 10],
      [40, 0, 10],
    ];
    expect(rig.upload([good, [70, 0, 10], good])).toEqual([OK, FAR, 'missions']);
    expect(rig.heard('agent', common.MissionAck).at(-1).type).toBe(common.MavMissionResult.DENIED);
    expect(rig.verdictOn(START_MISSION)).toBe(DENIED);
    expect(rig.upload([behindZone])).toEqual([ZONE]);
    const odd = [
      { command: 177 },
      { frame: 10 },
      { command: 178, param1: 1, param2: 9 },
      { z: 30 },
      { z: NaN },
    ];
    expect(odd.flatMap((fields) => rig.upload([[...good, fields]]))).toEqual([
      DENIED,
      DENIED,
      FAST,
      HIGH,
      DENIED,
    ]);
    expect(rig.verdictOn(message(common.MissionCount, { count: 5000 }))).toBe('missions');

    expect(rig.upload([good, behindZone, [0, 0, 0, { command: 20 }]])).toEqual([OK, OK, ZONE]);
    expect(rig.upload([good, behindZone, [40, 0, 0, { command: 21 }]])).toEqual([OK, OK, OK]);
    expect(rig.verdictOn(message(common.MissionSetCurrent, { seq: 2 }))).toBe(ZONE);
    rig.upload([[300, 0, 10]], 'operator');
    expect(rig.verdictOn(rig.setMode('mission'))).toBe(DENIED);

    rig.upload([good, [0, 0, 0, { command: 20 }]]);
    expect(rig.bind({ ...LENIENT, max_distance_from_home_m: 20 }).verdictOn(START_MISSION)).toBe(FAR);
    expect(rig.bind({ ...LENIENT, min_battery_percent: 95 }).verdictOn(START_MISSION)).toBe(
      'min_battery_percent',
    );
    expect(rig.bind({ ...LENIENT, allowed_actions: ['missions'] }).verdictOn(START_MISSION)).toBe(DENIED);
    expect(rig.bind({ ...LENIENT, allowed_actions: ['rtl'] }).verdictOn(START_MISSION)).toBe(DENIED);
    expect(rig.bind(LENIENT).verdictOn(START_MISSION)).toBe(OK);
    expect(rig.verdictOn(message(common.MissionCount, { count: 1 }))).toBe('missions');
  });

  it('checks a take-off, and keeps home and the parameters from the agent', () => {
    const rig = hovering({}, { airborne: false });
    const parameter = (paramId, paramValue = 3) =>
      message(common.ParamSet, { paramId, paramValue, paramType: 9 });
    const frames = [
      command(179, [0, 0, 0, 0, 47, 8, 400]),
      parameter('WPNAV_ACCEL'),
      parameter('MIS_TAKEOFF_ALT', 21),
      parameter('MIS_TAKEOFF_ALT'),
    ];
    expect(frames.map((frame) => rig.verdictOn(frame))).toEqual([DENIED, DENIED, HIGH, OK]);
    expect(rig.bind({ allowed_actions: ['land'] }).verdictOn(frames.at(-1))).toBe(DENIED);
    rig.bind(LENIENT);
    expect([position(0, 0, 0), rig.setMode('agent'), ARM].map((frame) => rig.verdictOn(frame))).toEqual([
      OK,
      OK,
      OK,
    ]);
    const groundM = isPx4 ? HOME_AMSL_M : 0;
    expect(rig.verdictOn(takeoff(groundM + 21))).toBe(HIGH);
    expect(rig.heard('agent', common.CommandAck).at(-1)).toMatchObject({
      command: 22,
      result: 2,
    });
    expect(rig.verdictOn(takeoff(groundM + 20))).toBe(OK);
    expect(rig.bind({ allowed_actions: ['setpoints'] }).verdictOn(takeoff(groundM + 5))).toBe(DENIED);
  });
});

describe("a link's Return or Land", () => {
  const [RETURN, LAND, HOME] = [command(20), command(21), 'guard_flies_it_home'];
  const inHold = (rig) => rig.falseAlarm('compass', 3).untilDecision('hold');

  it('is flown by the guard where PX4 would climb through the ceiling, until the link asks for a mode', () => {
    const rig = new BoundRig('px4', LENIENT);
    const frames = [RETURN, RETURN, velocity(0), rig.setMode('brake')];
    expect(frames.map((frame) => rig.verdictOn(frame))).toEqual([HOME, HOME, 'vehicle_busy', OK]);
  });

  it('passes on the ground, armed', () => {
    const rig = new BoundRig('px4', LENIENT, { airborne: false });
    rig.send('agent', takeoff(HOME_AMSL_M + 5));
    rig.send('agent', ARM);
    rig.until(() => readSnapshot(rig.kernel.snapshot()).vehicle.armed, 2);
    expect(rig.verdictOn(RETURN)).toBe(OK);
  });

  it('is refused in a hold, where the guard can fly no way home in its place', () => {
    const rig = inHold(new BoundRig('px4', LENIENT));
    const flight = flightOf({
      state: readSnapshot(rig.kernel.snapshot()),
      config: rig.config,
      timeNs: rig.nowS * 1e9,
    });
    expect(rig.verdictOn(RETURN)).toBe(HIGH);
    const { bytes } = rig.messages('/mavlink/frames').findLast(({ link }) => link === 'agent');
    const request = requestIn(parseFrame(bytes));
    const { intent, instead } = judgeUnderContract(
      flight,
      'agent',
      request,
      flight.autopilot.modeAskedBy(request),
    );
    expect([intent, instead]).toEqual([{ type: 'rtl' }, undefined]);
  });

  it('is flown by the guard just after a link with no contract has moved the vehicle', () => {
    const rig = new BoundRig('px4', LENIENT);
    amend(rig, (state) => (state.flowTable.unboundMotionS = rig.nowS));
    expect(rig.verdictOn(RETURN)).toBe(HOME);
  });

  it("is ended by no mode to fly on in, under another agent's stop", () => {
    const rig = stopped(new BoundRig('px4', LENIENT));
    expect([RETURN, rig.setMode('agent')].map((frame) => rig.verdictOn(frame))).toEqual([HOME, 'stopped_by']);
  });

  it('is refused to a suspended agent, though its contract allows it while another flies', () => {
    const rig = new BoundRig('ardupilot');
    rig.bind({ allowed_while_another_flies: ['land'] }, { suspension: 'by an operator', revision: 1 });
    expect(rig.verdictOn(LAND)).toBe('agent_suspended');
  });

  it('comes down in no zone, but for a Land in a hold', () => {
    const rig = new BoundRig('ardupilot');
    rig.bind({ ...LENIENT, prohibited_zones: [{ ...rig.zone(0, 0, 4), ceiling_above_home_m: 7 }] });
    expect([rig.verdictOn(RETURN), rig.verdictOn(LAND)]).toEqual([ZONE, ZONE]);
    inHold(rig).send('agent', LAND);
    expect(rig.run(0.3).mode).toBe('land');
  });

  it.each([
    ['a contract', () => new BoundRig('ardupilot', LENIENT)],
    ['no contract', () => new GovernedRig('ardupilot').register()],
  ])("passes another agent's stop, which bars flying, on a link with %s", (_name, build) => {
    const rig = stopped(build());
    const frames = [velocity(1), rig.setMode('agent'), RETURN, LAND];
    expect(frames.map((frame) => rig.send('agent', frame))).toEqual([false, false, true, true]);
  });
});

describe('on either autopilot', () => {
  it('lets a link with no contract write a mission while another agent has stopped the vehicle', () => {
    const rig = stopped(new GovernedRig('ardupilot').register());
    expect(rig.send('agent', message(common.MissionCount, { count: 1 }))).toBe(true);
  });

  it('lets a link that only the site binds set up a vehicle on the ground', () => {
    const rig = new GovernedRig('px4', {}, { airborne: undefined });
    rig.setSite({ prohibited_zones: [rig.zone(25, 0, 4)] });
    expect(rig.send('agent', command(241))).toBe(true);
  });

  it('refuses an estimator feed if the contract forbids it', () => {
    const rig = new BoundRig('px4', { estimator_feeds: false });
    expect([rig.verdictOn(FEED), rig.verdictOn(velocity(0))]).toEqual(['estimator_feeds', OK]);
  });

  it('withholds a position setpoint that PX4 would fly to too fast, and sends a velocity in its place', () => {
    const rig = new BoundRig('px4', { max_speed_mps: 2 });
    expect(rig.verdictOn(position(40, 0, -10))).toBe('guard_flies_it_slower');
    expect(rig.guardCommands().at(-1).vx).toBeCloseTo(2);
  });

  it('lets a vehicle with a low battery only stand still, land or return', () => {
    const rig = new BoundRig('px4', { min_battery_percent: 95 }, LOW_RETURN.px4);
    const frames = [
      velocity(1),
      local((MASK.all & ~0x38) | 7, { afx: 1 }),
      local(MASK.all, { z: -12 }),
      velocity(0),
      command(20),
    ];
    const low = 'min_battery_percent';
    expect(frames.map((frame) => rig.verdictOn(frame))).toEqual([low, low, low, OK, OK]);
  });

  it('refuses motion while it cannot tell where the vehicle is, and stops what was under way', () => {
    const rig = new BoundRig('ardupilot');
    rig.send('agent', position(50, 0, -10));
    rig.tamper = (each) => ('relativeAlt' in each ? null : each);
    const frames = [
      velocity(0),
      command(20),
      reposition(0, 0, 10),
      message(common.MissionCount),
      command(21),
    ];
    expect(rig.run(1.3).notices('contract_stop')).toHaveLength(1);
    expect(frames.map((frame) => rig.verdictOn(frame))).toEqual([
      ...Array(4).fill('guard_not_proceeding'),
      OK,
    ]);
  });

  it("keeps a link out of another agent's flight, but for what its contract allows meanwhile", () => {
    const rig = new BoundRig('ardupilot');
    rig.register(registered('survey')).propose({ type: 'move', north_m: 30 });
    expect(rig.verdictOn(velocity(0))).toBe('vehicle_busy');
    const both = (contract) => rig.bind(contract, {}, registered('survey'));
    both({ allowed_while_another_flies: ['land'] });
    expect([velocity(0), rig.setMode('brake')].map((frame) => rig.verdictOn(frame))).toEqual(
      Array(2).fill('vehicle_busy'),
    );
    expect(
      both({
        allowed_while_another_flies: ['land'],
        role: 'MONITOR',
      }).verdictOn(command(21)),
    ).toBe('role');
    expect(both({ allowed_while_another_flies: ['land'] }).verdictOn(command(21))).toBe(OK);
  });

  it('flies nothing by a speed that it has not read, but guards a flight meanwhile', () => {
    const rig = new BoundRig('px4');
    rig.tamper = (each) => (each.paramId === 'MPC_XY_VEL_MAX' ? null : undefined);
    rig.restart().run(4).bind({});
    expect([rig.notices('ready').length, rig.verdictOn(position(-50, 0, -10))]).toEqual([
      1,
      'guard_not_proceeding',
    ]);
  });

  it('does not let arming start a mission or a take-off that it has not checked', () => {
    const rig = new BoundRig('px4', {}, { airborne: false });
    rig.upload([[300, 0, 10]], 'operator');
    for (const subMode of [4, 2]) {
      rig.send('operator', command(176, [1, 4, subMode]));
      expect(rig.run(1.1).verdictOn(ARM)).toBe(DENIED);
      // PX4 may refuse this mode, and stay in the one that it has.
      expect([command(176, [1, 4, 8]), ARM].map((frame) => rig.verdictOn(frame))).toEqual([OK, DENIED]);
    }
    expect([takeoff(NaN), ARM].map((frame) => rig.verdictOn(frame))).toEqual([OK, OK]);
  });
});
