import { describe, expect, test } from 'vitest';
import { FrameWriter } from '../../../src/sim/protocol/codec.js';
import { AUTOPILOTS, GPS_LOSS } from '../rig.js';
import { codes, goto, GovernedRig, registered } from './governed.js';

describe.each(AUTOPILOTS)('flying a proposal on %s', (autopilot) => {
  test('a take-off, a route and a return close from telemetry, within the limits of speed and climb', () => {
    const rig = new GovernedRig(
      autopilot,
      { max_speed_mps: 4, max_climb_rate_mps: 1.6 },
      { airborne: undefined },
    );
    const peak = { speed: 0, climb: 0 };
    const watch = () => {
      peak.speed = Math.max(peak.speed, rig.speedMps);
      peak.climb = Math.max(peak.climb, -rig.vehicle.truth.velocityNedMps[2]);
    };
    const takeOff = rig.finish(rig.propose({ type: 'takeoff', altitude_above_home_m: 5 }), watch);
    expect(takeOff).toMatchObject({ state: 'CLOSED', reasons: [] });
    expect(rig.heightM).toBeCloseTo(5, -0.3);

    const waypoints = [goto(20, 0, 5), goto(20, 10, 7)].map((each) => ({ ...each, type: undefined }));
    const route = rig.finish(
      rig.propose({ type: 'route', waypoints: JSON.parse(JSON.stringify(waypoints)) }),
      watch,
    );
    expect(route.state).toBe('CLOSED');
    expect(route.receipt.miss_m).toBeLessThan(1);
    expect(rig.distanceFromM([20, 10])).toBeLessThan(1.5);

    expect(rig.finish(rig.propose({ type: 'rtl' }), watch).state).toBe('CLOSED');
    expect(rig.distanceFromM([0, 0])).toBeLessThan(1.5);
    expect(rig.status.vehicle.armed).toBe(false);
    expect(peak.speed).toBeGreaterThan(3);
    expect(peak.speed).toBeLessThan(4);
    expect(peak.climb).toBeLessThan(1.7);
    const sent = rig.messages('/mavlink/frames').filter(({ dfid }) => dfid === route.dfid);
    expect(sent).toHaveLength(route.receipt.frames_sent);
  });

  test('a short move is flown before it closes', () => {
    const rig = new GovernedRig(autopilot);
    expect(rig.finish(rig.propose({ type: 'move', up_m: 1 })).receipt.miss_m).toBeLessThan(0.35);
  });

  test('a newer action supersedes, and a stop stops', () => {
    const rig = new GovernedRig(autopilot);
    const first = rig.propose(goto(55));
    rig.run(5);
    expect(rig.speedMps).toBeGreaterThan(3);
    const stop = rig.propose({ type: 'stop' });
    expect(codes(rig.flow(first))).toEqual(['superseded']);
    expect(rig.finish(stop).state).toBe('CLOSED');
    expect(rig.run(3).speedMps).toBeLessThan(0.3);
    expect(rig.distanceFromM([0, 0])).toBeLessThan(30);
    expect(rig.decisionsSince(3)).toEqual(['proceed']);
  });

  test('a hold aborts the flow, refuses the next, and its target is never taken up again', () => {
    const rig = new GovernedRig(autopilot);
    const flow = rig.propose(goto(55));
    rig.run(3).falseAlarm('compass', 0.5).untilDecision('hold');
    const heldS = rig.nowS;
    expect(rig.flow(flow)).toMatchObject({ state: 'ABORTED', reasons: [{ code: 'guard_intervened' }] });
    expect(codes(rig.propose(goto(5)))).toEqual(['guard_not_proceeding']);
    rig.untilDecision('proceed').run(4);
    expect(rig.speedMps).toBeLessThan(0.5);
    expect(rig.messages('/mavlink/frames', heldS).filter(({ dfid }) => dfid)).toEqual([]);
    expect(rig.finish(rig.propose({ type: 'move', east_m: 3 })).state).toBe('CLOSED');
  });

  test('a landing is taken during a hold, and a return only with a position', () => {
    const rig = new GovernedRig(autopilot, {}, { airborne: 5 });
    rig.vehicle.inject(GPS_LOSS);
    rig.untilDecision('hold');
    expect(codes(rig.propose({ type: 'rtl' }))).toEqual(['guard_not_proceeding']);
    const landing = rig.propose({ type: 'land' });
    expect(rig.run(1).mode).toBe('land');
    expect(rig.finish(landing).state).toBe('CLOSED');
  });

  test("a pilot's takeover aborts the flow, and not even a landing is flown over the pilot", () => {
    const rig = new GovernedRig(autopilot);
    const flow = rig.propose(goto(55));
    rig.run(2).send('operator', rig.setMode('pilot'));
    const takenS = rig.nowS;
    expect(codes(rig.run(0.5).flow(flow))).toEqual(['guard_intervened']);
    expect(codes(rig.propose({ type: 'land' }))).toEqual(['guard_not_proceeding']);
    expect(rig.run(1).guardCommands(takenS + 0.01)).toEqual([]);
  });

  test("an operator's Stop holds until Resume, and Land lands", () => {
    const rig = new GovernedRig(autopilot, {}, { config: { operator_wait_s: 1 } });
    const flow = rig.propose(goto(55));
    expect(rig.run(4).order('stop').accepted).toBe(true);
    expect(codes(rig.flow(flow))).toEqual(['operator_abort']);
    expect(rig.run(6).mode).toBe('brake');
    expect(rig.speedMps).toBeLessThan(0.5);
    expect(codes(rig.propose(goto(5)))).toEqual(['guard_not_proceeding']);
    rig.order('resume');
    expect(rig.finish(rig.run(0.2).propose({ type: 'move', east_m: 2 })).state).toBe('CLOSED');
    rig.order('land');
    expect(rig.run(1).mode).toBe('land');
    expect(rig.order('stop')).toMatchObject({ accepted: false, message: expect.stringMatching(/landing/) });
  });

  test("Resume leaves a pilot's manual mode alone, and after Stop stays braked", () => {
    const rig = new GovernedRig(autopilot);
    rig.vehicle.pilotSelects('altitude');
    expect(rig.run(1).order('resume').state).toBe('refused');
    expect(rig.run(1).mode).toMatch(/^Alt/);
    rig.vehicle.pilotSelects('brake');
    rig.run(1).order('resume');
    rig.run(1).order('stop');
    rig.run(2).order('resume');
    expect(rig.run(3).mode).toBe('brake');
    expect(rig.finish(rig.propose({ type: 'move', east_m: 2 })).state).toBe('CLOSED');
  });

  test('a goto is aborted if home moves under it, and the vehicle stops', () => {
    const rig = new GovernedRig(autopilot);
    const flow = rig.propose(goto(55));
    rig.run(3).tamper = (each) => {
      if ('approachX' in each) each.latitude -= 2000;
    };
    expect(rig.finish(flow)).toMatchObject({ state: 'ABORTED', reasons: [{ code: 'execution_failed' }] });
    expect(rig.run(5).speedMps).toBeLessThan(0.5);
    expect(rig.distanceFromM([0, 0])).toBeLessThan(38);
  });

  test('a suspended agent loses its flow, and the vehicle stops', () => {
    const rig = new GovernedRig(autopilot);
    const flow = rig.propose(goto(55));
    rig.run(4).register(registered('survey', {}, { suspension: 'by hand', revision: 1 }));
    expect(codes(rig.flow(flow))).toEqual(['agent_suspended']);
    expect(rig.run(5).speedMps).toBeLessThan(0.5);
    expect(rig.distanceFromM([0, 0])).toBeLessThan(25);
  });
});

test('an autopilot that will not arm escalates the take-off', () => {
  const rig = new GovernedRig('ardupilot', {}, { airborne: undefined });
  const receive = rig.vehicle.receive.bind(rig.vehicle);
  // COMMAND_LONG with MAV_CMD_COMPONENT_ARM_DISARM.
  rig.vehicle.receive = (bytes) =>
    bytes[7] === 76 && bytes[38] === 0x90 && bytes[39] === 1 ? undefined : receive(bytes);
  const flow = rig.finish(rig.propose({ type: 'takeoff', altitude_above_home_m: 3 }));
  expect(flow).toMatchObject({ state: 'ESCALATED', reasons: [{ code: 'execution_failed' }] });
  rig.vehicle.receive = receive;
  expect(rig.finish(rig.rule(flow, 'OVERRIDE')).state).toBe('CLOSED');
});

test("a silent agent's vehicle does what on_silence says", () => {
  const rig = new GovernedRig('ardupilot', { on_silence: { after_s: 3, action: 'land' } });
  rig.finish(rig.propose({ type: 'move', north_m: 8 }));
  expect(rig.run(2).mode).toBe('agent');
  expect(rig.run(2).mode).toBe('land');
  expect(rig.openFlows).toMatchObject([{ source: 'silence', action: { type: 'land' } }]);
});

test('a landing closes although PX4 shows its old mode just before it disarms', () => {
  const rig = new GovernedRig('px4', {}, { airborne: 2 });
  const landing = rig.propose({ type: 'land' });
  rig.until(() => rig.cycle.vehicle.landed_state === 'on_ground');
  rig.vehicle.receive(new FrameWriter({ systemId: 250, componentId: 25 }).encode(rig.setMode('brake')));
  expect(rig.finish(landing).state).toBe('CLOSED');
  expect(rig.notices('takeover')).toEqual([]);
});

test('a landing that a human breaks off ends its flow', () => {
  const rig = new GovernedRig('ardupilot');
  const landing = rig.propose({ type: 'land' });
  rig.run(1).send('operator', rig.setMode('agent'));
  expect(rig.run(1).flow(landing)).toMatchObject({
    state: 'ABORTED',
    reasons: [{ code: 'guard_intervened' }],
  });
});

test('a vehicle that lands and stays armed escalates its landing', () => {
  const rig = new GovernedRig('ardupilot', {}, { airborne: 1 });
  const landing = rig.propose({ type: 'land' });
  rig.tamper = (message) => void ('baseMode' in message && (message.baseMode |= 128));
  expect(rig.finish(landing, undefined, 25)).toMatchObject({
    state: 'ESCALATED',
    reasons: [{ code: 'execution_failed' }],
  });
});

test('an override does not fly again a move that failed only at its end', () => {
  const rig = new GovernedRig('px4');
  const receive = rig.vehicle.receive.bind(rig.vehicle);
  // COMMAND_LONG with MAV_CMD_DO_SET_MODE.
  rig.vehicle.receive = (bytes) => (bytes[7] === 76 && bytes[38] === 176 ? undefined : receive(bytes));
  const flow = rig.finish(rig.propose({ type: 'move', north_m: 3 }));
  expect(codes(flow)).toEqual(['execution_failed']);
  expect(rig.rule(flow, 'OVERRIDE').path.at(-1)).toEqual(flow.path.at(-1));
});

test("a landing that is proposed in a hold is the guard's own descent, and Land once GPS is back", () => {
  const rig = new GovernedRig('ardupilot', { max_altitude_above_home_m: 40 }, { airborne: 30 }).run(8);
  rig.vehicle.inject(GPS_LOSS);
  const landing = rig.untilDecision('hold').propose({ type: 'land' });
  expect([rig.run(1.5).mode, rig.decision]).toEqual(['Guided-NoGPS', 'engage_land']);
  rig.vehicle.clearFaults();
  expect([rig.run(6).mode, rig.flow(landing).state]).toEqual(['land', 'EXECUTING']);
});
