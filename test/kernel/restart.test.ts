import { minimal } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { replayLog } from '../../src/tools/replay/replay.js';
import { verifyLog } from '../../src/verify/verify.js';
import { kindsIn, recordOf } from '../verify/flights.js';
import { goto, GovernedRig } from './flows/governed.js';
import { ARM, AUTOPILOTS, command, GPS_LOSS, KILL, position, RESUME, Rig, velocity } from './rig.js';

const tell = (rig, news) => rig.govern({ type: 'host', news });
const isSettled = (rig) => rig.kernel.isSettled(rig.nowS * 1e9);
const hovering = (autopilot, options = {}) => new Rig(autopilot, { airborne: 30, ...options }).run(2);

/** The guard is gone for a while, and a new one starts with the old one's memory. */
function restart(rig, how?) {
  rig.restart(how);
  return rig.until(() => rig.notices('ready').length > 0).run(0.5);
}

function latched(autopilot, config = {}) {
  const rig = hovering(autopilot, { config: { hold_timeout_s: 0.5, ...config } });
  rig.setpoint = velocity(0);
  rig.falseAlarm('compass', 1.5).until(() => rig.cycle.latch !== null);
  return rig.run(1);
}

async function expectSoundRecord(rig) {
  const path = await recordOf(rig);
  expect(kindsIn(await verifyLog(path))).toEqual([]);
  expect((await replayLog(path)).verdict).toBe('same');
}

describe.each(AUTOPILOTS)('a restart on %s', (autopilot) => {
  it('keeps a latch and its wait for a human, in a record that verifies and replays', async () => {
    const rig = restart(latched(autopilot, { operator_wait_s: 6 }));
    expect([rig.cycle.latch, rig.cycle.holder, rig.mode]).toEqual(['fault_persists', 'agent', 'brake']);
    expect(rig.send('agent', rig.setMode('agent'))).toBe(false);
    expect(rig.run(4.5).mode).toBe('land');
    await expectSoundRecord(rig);
  });

  it('keeps a kill on the ground until Resume, also through a new power-up', async () => {
    const rig = Rig.onGround(autopilot);
    rig.send('operator', KILL);
    expect(restart(rig.run(2)).decision).toBe('engage_kill');
    expect(rig.send('agent', ARM)).toBe(false);
    await expectSoundRecord(rig);
    expect(restart(rig, { meanwhile: () => rig.vehicle.reboot() }).decision).toBe('engage_kill');
  });
});

describe('a restart', () => {
  it('gives the vehicle back on Resume, in the mode that the last run interrupted', () => {
    const rig = restart(latched('ardupilot'));
    rig.send('operator', RESUME);
    expect([rig.run(1).mode, rig.decision]).toEqual(['agent', 'proceed']);
  });

  it('ends no latch for a Guided that it finds, and did not see chosen', () => {
    const rig = latched('ardupilot');
    restart(rig, { meanwhile: () => rig.vehicle.pilotSelects('agent') });
    expect([rig.cycle.latch, rig.send('agent', velocity(1))]).toEqual(['fault_persists', false]);
  });

  it('yields to a pilot who took over while it was away', () => {
    const rig = latched('ardupilot');
    restart(rig, { meanwhile: () => rig.vehicle.pilotSelects('position') });
    expect([rig.decision, rig.modeRequests()]).toEqual(['yield_to_pilot', []]);
  });

  it.each([
    ['long enough for another flight', { awayS: 61 }],
    ["unlike the autopilot's own count of the time", { news: { age_s: 900 } }],
  ])('keeps a latch, but commands nothing, after an absence %s', (_name, absence) => {
    const rig = restart(latched('ardupilot'), absence);
    expect([rig.cycle.latch, rig.decision]).toEqual(['fault_persists', 'yield_to_pilot']);
  });

  it('never stops the motors of a flying vehicle for a kill that it only remembers', () => {
    const rig = hovering('ardupilot');
    restart(rig, { news: { memory: { ...rig.kernel.memory(), killed: true } } });
    expect([rig.vehicle.armed, rig.cycle.latch]).toEqual([true, 'kill_interrupted']);
  });

  it("goes on guarding an agent's mission, and leaves an operator's target to the operator", async () => {
    expect(restart(hovering('ardupilot').flyMission()).cycle.holder).toBe('agent');
    const rig = hovering('ardupilot');
    rig.send('operator', position(100, 0, -30));
    expect(restart(rig.run(2)).decision).toBe('yield_to_pilot');
    await expectSoundRecord(rig);
  });

  it('stops a vehicle left coasting, and leaves alone one that hovers', () => {
    const rig = hovering('ardupilot');
    expect(restart(rig).run(2).guardCommands()).toEqual([]);
    rig.send('agent', position(500, 0, -30));
    expect(restart(rig.run(3)).run(5).mode).toBe('brake');
    expect(rig.speedMps).toBeLessThan(0.5);
  });
});

describe.each(AUTOPILOTS)('stopping on %s', (autopilot) => {
  it('runs the fallback of a hold first', async () => {
    const rig = hovering(autopilot);
    rig.vehicle.inject(GPS_LOSS);
    tell(rig.untilDecision('hold'), { kind: 'stopping' });
    expect(isSettled(rig)).toBe(false);
    expect(rig.until(() => isSettled(rig), 2).mode).toBe('land');
    await expectSoundRecord(rig);
  });

  it('brakes a vehicle that it flies for a proposal, and aborts the flow', async () => {
    const rig = new GovernedRig(autopilot);
    const flow = rig.propose(goto(50));
    tell(rig.run(3), { kind: 'stopping' });
    expect(rig.until(() => isSettled(rig), 2).mode).toBe('brake');
    expect(rig.flow(flow).state).toBe('ABORTED');
    await expectSoundRecord(rig);
  });

  it('fails closed into the brake, in a record that blames nothing else', async () => {
    const rig = hovering(autopilot);
    rig.send('agent', velocity(2));
    for (let count = 0; count < 5; count++) tell(rig.run(0.1), { kind: 'failed' });
    expect([rig.mode, isSettled(rig)]).toEqual(['brake', true]);
    const report = await verifyLog(await recordOf(rig));
    expect([report.verdict, kindsIn(report)]).toEqual(['inconclusive', []]);
    expect(restart(rig).cycle.latch).toBe('internal_error');
  });
});

describe('stopping', () => {
  it('commands nothing where the autopilot ends the last setpoint by itself, and shuts the gate', () => {
    const rig = hovering('ardupilot');
    rig.send('agent', velocity(3));
    tell(rig.run(2), { kind: 'stopping' });
    expect([isSettled(rig), rig.send('agent', velocity(3))]).toEqual([true, false]);
    expect(rig.run(1).guardCommands()).toEqual([]);
  });

  it('brakes an ArduCopter on its way to a far target', () => {
    const rig = hovering('ardupilot');
    rig.send('agent', position(500, 0, -30));
    tell(rig.run(3), { kind: 'stopping' });
    expect(rig.until(() => isSettled(rig), 2).mode).toBe('brake');
  });

  it("hands a descent of its own to the autopilot's Land", () => {
    const wind = { meanNedMps: [0, 5, 0], gustSigmaMps: 0 };
    const rig = hovering('ardupilot', { wind, config: { hold: 'steady' } }).run(8);
    rig.setpoint = velocity(4);
    rig.run(9).vehicle.inject(GPS_LOSS);
    tell(rig.until(() => rig.notices('descending').length > 0).run(1), { kind: 'stopping' });
    expect(isSettled(rig)).toBe(false);
    expect(rig.until(() => isSettled(rig), 2).mode).toBe('land');
  });

  it.each(['stopping', 'failed'])('sends nothing over a pilot when %s', (kind) => {
    const rig = hovering('ardupilot');
    rig.vehicle.pilotSelects('position');
    rig.vehicle.inject(GPS_LOSS);
    tell(rig.run(1.5), { kind });
    expect([isSettled(rig), rig.run(1).guardCommands()]).toEqual([true, []]);
  });

  it('fails closed into Land from a hold with no position', () => {
    const rig = hovering('ardupilot');
    rig.vehicle.inject(GPS_LOSS);
    tell(rig.untilDecision('hold'), { kind: 'failed' });
    expect(rig.run(0.5).mode).toBe('land');
  });
});

it('starts afresh with an autopilot that reboots', () => {
  const rig = Rig.onGround('ardupilot').run(5);
  rig.send('agent', command(246, [1]));
  rig.run(5);
  expect([rig.notices('ready').length, rig.decision]).toEqual([2, 'proceed']);
});

it.each(AUTOPILOTS)(
  'notices %s reboot in flight, though its new clock is heard before its heartbeat',
  (autopilot) => {
    const rig = hovering(autopilot).run(5);
    rig.tamper = (message) => (message instanceof minimal.Heartbeat ? null : undefined);
    rig.vehicle.reboot();
    rig.send('operator', command(511, [30, 100_000]));
    rig.run(1).tamper = undefined;
    expect(rig.run(4).notices('ready')).toHaveLength(2);
  },
);
