// Faults that the random flights found, each cut down to the moves that it needs.
import { describe, expect, it } from 'vitest';
import { HOME } from '../../src/sim/physics/geodesy.js';
import { verifyLog } from '../../src/verify/verify.js';
import { kindsIn, recordOf } from '../verify/flights.js';
import { AUTOPILOTS, command, position, Rig } from './rig.js';

const order = (rig, command) => rig.govern({ type: 'order', operator: 'ada', order: { command } });
const violationsOf = async (rig) => kindsIn(await verifyLog(await recordOf(rig)));
const hovering = (autopilot, options = {}) => new Rig(autopilot, { airborne: 20, ...options }).run(2);

it('takes no pilot for the Hold that follows a take-off with nothing left to climb', () => {
  const rig = Rig.cruising('px4');
  rig.setpoint = undefined;
  rig.downlink.lossShare = 1;
  rig.send('agent', command(22, [0, 0, 0, NaN, NaN, NaN, HOME.altitudeMslM + 10]));
  rig.run(0.2).downlink.lossShare = 0;
  expect([rig.run(2).mode, rig.cycle.holder]).toEqual(['brake', 'agent']);
});

it('verifies a flight in which the Hold after a landing showed before the landed state did', async () => {
  const rig = hovering('px4', { airborne: 2 });
  rig.send('agent', rig.setMode('land'));
  rig.tamper = (message) =>
    'landedState' in message && rig.vehicle.landed && rig.mode === 'land' ? null : message;
  rig.until(() => !rig.vehicle.armed, 30).run(1.5);
  expect(await violationsOf(rig)).toEqual([]);
});

it('takes no pilot for the Hold that follows a Return, before a heartbeat shows the vehicle disarmed', () => {
  const rig = hovering('px4', { airborne: 2 });
  rig.send('agent', rig.setMode('brake'));
  rig.run(0.3).send('agent', rig.setMode('return'));
  rig.until(() => rig.vehicle.landed, 90).run(1);
  rig.tamper = (message) => ('baseMode' in message && !rig.vehicle.armed ? null : message);
  rig.until(() => !rig.vehicle.armed).run(0.5);
  expect([rig.mode, rig.notices('takeover')]).toEqual(['brake', []]);
});

it('sends no more stops for a Resume that comes while it is still blind', () => {
  const rig = hovering('ardupilot');
  rig.downlink.stall(10);
  order(rig.run(4.5), 'resume');
  expect(rig.run(1).guardCommands(6.5)).toEqual([]);
});

it("lets no Resume take a failsafe's manual mode from a radio whose switches are still unread", () => {
  const rig = Rig.cruising('px4', { radio: true });
  rig.setpoint = undefined;
  rig.restart({ awayS: 1.5 }).uplink.lossShare = 1;
  order(rig.run(1.5), 'resume');
  expect([rig.run(0.3).mode, rig.decision]).toEqual(['pilot', 'yield_to_pilot']);
});

describe('verify finds no fault', () => {
  it('in a kill that takes the place of a latch', async () => {
    const rig = hovering('ardupilot');
    order(rig, 'stop');
    order(rig.run(0.5), 'kill');
    expect(await violationsOf(rig.run(0.5))).toEqual([]);
  });

  it.each(['stop', 'land'])("in an operator's %s that is obeyed before the guard is ready", async (given) => {
    const rig = new Rig('ardupilot', { airborne: 20 });
    rig.tamper = (message) => ('paramId' in message ? null : message);
    order(rig.run(2), given);
    order(rig.run(0.5), 'resume');
    expect(rig.run(0.5).modeRequests()).toContain(given === 'stop' ? 'brake' : 'land');
    expect(await violationsOf(rig)).toEqual([]);
  });

  it("in the stop that ends an operator's target after a Resume, with telemetry long lost", async () => {
    const rig = hovering('ardupilot');
    rig.send('operator', position(50, 0, -20));
    rig.run(0.5).downlink.stall(10);
    order(rig.run(6), 'resume');
    expect(rig.run(0.5).guardCommands(8).length).toBeGreaterThan(0);
    expect(await violationsOf(rig)).toEqual([]);
  });

  it('in the stop that a stalled guard sends as it wakes', async () => {
    const rig = hovering('ardupilot').stallGuard(6).run(7);
    expect(rig.messages('/actuations').map(({ reason }) => reason)).toContain('stop_while_blind');
    expect(await violationsOf(rig)).toEqual([]);
  });

  it('in a guard that leaves a landing alone while it cannot see the mode', async () => {
    const rig = hovering('ardupilot');
    rig.send('agent', rig.setMode('land'));
    rig.run(0.5).tamper = (message) => ('customMode' in message ? null : message);
    expect(rig.run(2).decision).toBe('engage_land');
    expect(await violationsOf(rig)).toEqual([]);
  });
});

it('knows its flight again after a restart that follows a long loss of telemetry', () => {
  const rig = hovering('ardupilot');
  rig.downlink.lossShare = 1;
  rig.run(8).restart({ meanwhile: () => (rig.downlink.lossShare = 0) });
  expect([rig.run(3).notices('restarted_in_flight').length, rig.cycle.holder]).toEqual([1, 'agent']);
});

it('asks for no mode after a restart until the uplink has carried something', () => {
  const rig = hovering('ardupilot');
  rig.uplink.stall(8);
  order(rig.restart().run(2), 'stop');
  expect(rig.run(4).modeRequests()).toEqual([]);
});

it("lets no Resume take a failsafe's manual mode that a pilot has chosen since, with no radio in telemetry", () => {
  const rig = Rig.cruising('px4');
  rig.setpoint = undefined;
  rig.until(() => rig.cycle.holder === 'failsafe').vehicle.pilotSelects('position');
  order(rig.run(1), 'resume');
  expect([rig.run(0.5).mode, rig.decision]).toEqual(['pilot', 'yield_to_pilot']);
});

it('confirms no Stop by a landing that the guard did not ask for', () => {
  const rig = hovering('ardupilot');
  rig.uplink.stall(5);
  order(rig, 'stop');
  rig.run(0.2).vehicle.pilotSelects('land');
  expect(rig.run(3.5).messages('/orders').at(-1).state).toBe('not_confirmed');
});

it.each(AUTOPILOTS)("%s: ends no latch for an operator's request that telemetry cannot show", (autopilot) => {
  const rig = Rig.cruising(autopilot);
  rig.uplink.lossShare = 1;
  order(rig, 'stop');
  rig.run(0.2).send('operator', rig.setMode('agent'));
  expect(rig.run(0.3).cycle.latch).toBe('operator_stop');
});

it('asks for no mode on the answers to a backlog, when nothing newer has got through', () => {
  const rig = hovering('ardupilot');
  rig.uplink.stall(5);
  rig.run(2).uplink.lossShare = 1;
  order(rig.run(2), 'stop');
  expect(rig.run(3).modeRequests()).toEqual([]);
});

it("confirms no Land by a pilot's Return that has yet to sink", () => {
  const rig = Rig.cruising('ardupilot');
  rig.uplink.lossShare = 1;
  order(rig, 'land');
  rig.vehicle.pilotSelects('return');
  rig.run(0.5).tamper = (message) => void ('landedState' in message && (message.landedState = 4));
  expect(rig.run(1).messages('/orders').at(-1).state).toBe('pending');
});

it('ends no latch for the Guided that ArduCopter finds at boot, though nothing else shows the restart yet', () => {
  const rig = hovering('ardupilot', { airborne: 2, radio: { at: 'agent' } });
  order(rig, 'land');
  rig.until(() => !rig.vehicle.armed, 30).run(3);
  rig.tamper = (message) => ('customMode' in message ? message : null);
  rig.vehicle.reboot();
  expect([rig.run(3).mode, rig.cycle.latch]).toEqual(['agent', 'operator_land']);
});

it('knows its flight again when telemetry stalls before the new run is ready', () => {
  const rig = hovering('ardupilot');
  rig.send('agent', rig.setMode('brake'));
  rig.run(1).restart().tamper = (message) => ('paramId' in message ? null : message);
  rig.run(1).tamper = (message) => ('rollspeed' in message ? null : message);
  rig.run(8).tamper = undefined;
  expect([rig.run(3).notices('restarted_in_flight').length, rig.cycle.holder]).toEqual([1, 'agent']);
});

it('confirms a Land in its own descent only once the vehicle plainly sinks', () => {
  const rig = hovering('ardupilot').run(10);
  rig.vehicle.inject({ gps: { kind: 'loss' } });
  order(rig.untilDecision('hold'), 'land');
  rig.until(() => rig.messages('/orders').at(-1).state !== 'pending');
  expect(rig.messages('/orders').at(-1).state).toBe('confirmed');
  expect(rig.vehicle.truth.velocityNedMps[2]).toBeGreaterThan(0.3);
});

it('leaves a pilot the remembered mode, if it is chosen again while the new run gets ready', () => {
  const rig = hovering('ardupilot', { radio: { at: 'agent' } });
  rig.vehicle.pilotSelects('brake');
  order(rig.run(2), 'resume');
  expect(rig.run(2).cycle.holder).toBe('agent');
  rig.downlink.lossShare = 1;
  rig.vehicle.pilotSelects('position');
  rig.run(0.5).restart().downlink.lossShare = 0;
  rig.tamper = (message) => ('paramId' in message ? null : message);
  rig.run(1.5).vehicle.pilotSelects('brake');
  rig.run(1.5).tamper = undefined;
  expect([rig.run(4).notices('restarted_in_flight').length, rig.cycle.holder]).toEqual([1, 'pilot']);
});

it.each(['heartbeat', 'mode'])(
  "knows the agent's arming after a silence, with the %s heard first",
  (first) => {
    const rig = new Rig('px4').run(5);
    rig.downlink.lossShare = 1;
    rig.send('agent', rig.setMode('brake'));
    rig.send('agent', command(400, [1]));
    rig.run(4).downlink.lossShare = 0;
    rig.tamper = (message) => ('mavlinkVersion' in message === (first === 'heartbeat') ? message : null);
    rig.run(1.1).tamper = undefined;
    expect([rig.run(2).vehicle.armed, rig.cycle.holder]).toEqual([true, 'agent']);
  },
);

it('asks for no mode on a heartbeat that came late, before a new run could know the delay', () => {
  const rig = Rig.cruising('ardupilot');
  rig.downlink.delayS = 0.8;
  rig.run(2).setpoint = undefined;
  let heartbeats = 0;
  const lastHeard = (message) => ('customMode' in message && ++heartbeats > 1 ? null : message);
  rig.restart({ meanwhile: () => void (rig.tamper = lastHeard) });
  const sinceS = rig.until(() => heartbeats > 0).nowS;
  rig.until(() => rig.notices('restarted_in_flight').length > 0);
  order(rig, 'stop');
  expect(rig.run(1).modeRequests(sinceS + 0.7)).toEqual([]);
  rig.tamper = undefined;
  expect(rig.run(4).mode).toBe('brake');
});

it.each(AUTOPILOTS)(
  'yields on %s to a switch that moves after Resume, before its parameters are read',
  (autopilot) => {
    const rig = hovering(autopilot, { radio: { at: 'agent' } });
    rig.send('operator', rig.setMode('brake'));
    rig.run(1).restart().tamper = (message) => (/^RC|FLTMODE/.test(message.paramId) ? null : message);
    order(rig.run(3), 'resume');
    expect(rig.run(0.5).cycle.holder).toBe('agent');
    rig.vehicle.pilotSelects('brake');
    rig.run(1).tamper = undefined;
    expect(rig.run(8).cycle.holder).toBe('pilot');
  },
);

it('verifies a Resume that answers a switch, though that bounces before it has settled', async () => {
  const rig = hovering('ardupilot', { radio: { at: 'agent' } }).run(2);
  rig.vehicle.pilotSelects('brake');
  order(rig.run(0.4), 'resume');
  rig.vehicle.pilotSelects('position');
  rig.run(0.08).vehicle.pilotSelects('brake');
  expect([rig.run(3).cycle.holder, await violationsOf(rig)]).toEqual(['agent', []]);
});

it("leaves a pilot the vehicle when PX4 ends the pilot's own landing in Hold", () => {
  const rig = hovering('px4', { airborne: 2 });
  rig.vehicle.pilotSelects('land');
  rig.until(() => rig.cycle.vehicle.landed_state === 'on_ground', 30);
  rig.vehicle.pilotSelects('brake');
  expect([rig.run(0.5).vehicle.armed, rig.mode, rig.cycle.holder]).toEqual([true, 'brake', 'pilot']);
});

it('yields to a switch that was moved while the radio was lost, before ArduCopter says that it is back', () => {
  const rig = hovering('ardupilot', { radio: { at: 'agent' } });
  rig.vehicle.loseRadio();
  rig
    .until(() => rig.mode === 'return')
    .run(1.5)
    .vehicle.pilotSelects('return');
  order(rig, 'resume');
  rig.tamper = (message) => ('onboardControlSensorsHealth' in message ? null : message);
  rig.run(0.2).vehicle.regainRadio();
  rig.run(0.1).setpoint = position(0, 0, -20);
  expect([rig.run(1).mode, rig.cycle.holder]).toEqual(['return', 'pilot']);
});

it('verifies the first stop to an unheard ArduCopter, once its landing is known to be over', async () => {
  const rig = hovering('ardupilot', { airborne: 40 });
  rig.send('agent', rig.setMode('return'));
  rig.until(() => rig.cycle.vehicle.landed_state === 'landing', 60);
  rig.tamper = () => null;
  rig.send('agent', rig.setMode('agent'));
  rig.run(8).tamper = (message) => ('landedState' in message ? void (message.landedState = 2) : null);
  expect([rig.run(2).cycle.decision.kind, await violationsOf(rig)]).toEqual(['hold', []]);
});

it('knows its flight again after a run that took a Resume, and ended before it was ready', () => {
  const rig = hovering('ardupilot');
  order(rig, 'stop');
  rig.run(2).restart({ awayS: 8, meanwhile: () => (rig.downlink.lossShare = 1) });
  order(rig, 'resume');
  rig.restart({ meanwhile: () => (rig.downlink.lossShare = 0) });
  expect([rig.run(3).notices('restarted_in_flight').length, rig.cycle.holder]).toEqual([1, 'agent']);
});

describe.each(AUTOPILOTS)("an operator's request that reaches %s after a restart", (autopilot) => {
  it.each([
    ['is the operator', false, 'operator'],
    ['may be a pilot, where there is a radio', { at: 'agent' }, 'pilot'],
  ])('%s', async (_, radio, holder) => {
    const rig = hovering(autopilot, { radio });
    rig.uplink.stall(2);
    rig.send('operator', rig.setMode('brake'));
    rig.run(0.3).restart().run(4);
    expect([rig.mode, rig.cycle.holder, await violationsOf(rig)]).toEqual(['brake', holder, []]);
  });
});

it('knows an operator\'s "fly here" that lands behind its own Land, after a restart', () => {
  const rig = hovering('px4', { radio: false });
  rig.uplink.stall(3);
  order(rig, 'land');
  rig.run(0.3).send('operator', command(192, [5, 1, 0, NaN, NaN, NaN, HOME.altitudeMslM + 15]));
  rig.run(0.3).restart().run(4);
  expect([rig.mode, rig.cycle.holder]).toEqual(['brake', 'operator']);
});

it("leaves the agent a vehicle that Resume gave back, though an operator's request was still on its way", () => {
  const rig = hovering('px4', { radio: false });
  rig.send('operator', rig.setMode('brake'));
  order(rig.run(1), 'resume');
  rig.run(1).uplink.stall(2);
  rig.send('operator', command(192, [5, 1, 0, NaN, NaN, NaN, HOME.altitudeMslM + 15]));
  order(rig.run(0.1), 'resume');
  expect(rig.run(0.2).cycle.holder).toBe('agent');
  expect(rig.restart().run(4).cycle.holder).toBe('agent');
});

it("stores nothing new for each of an operator's setpoints", () => {
  const rig = hovering('ardupilot').run(1);
  rig.uplink.stall(1);
  rig.send('operator', position(0, 0, -20));
  expect(rig.run(0.2).loop.kernel.memory().flight).toMatchObject({
    holder: 'operator',
    operator_asked: undefined,
  });
});

it.each(AUTOPILOTS)(
  'guards %s again soon after a restart, though five reads of each parameter are lost',
  (autopilot) => {
    const rig = hovering(autopilot).restart();
    const reads = {};
    rig.tamper = (message) =>
      'paramId' in message && (reads[message.paramId] = (reads[message.paramId] ?? 0) + 1) <= 5
        ? null
        : message;
    rig.until(() => rig.notices('autopilot_found').length > 0).run(2);
    expect(rig.notices('ready')).toHaveLength(1);
  },
);
